/* A Node.js addon that sends V8's GC trace to gcscope's log.
 *
 * V8 prints it through the C library's `stdout`, and JavaScript writes to the descriptor itself. So
 * replacing that one variable leaves the program's output as it was, wherever it goes. */

#include "../common/hook.h"
#include <stdlib.h>

int napi_throw_error(void *env, const char *code, const char *message);

static FILE *real_output, *real_errors;
/* What V8 begins a line with: "[PID:". */
static char prefix[16];
/* The user asked for the trace too. */
static int keeps_trace;

/* V8 prints a line in pieces, and each worker has a thread. */
static __thread char line[16384];
static __thread size_t line_length;

static ssize_t pass_on(FILE *real, const char *bytes, size_t length) {
    size_t written = fwrite(bytes, 1, length, real);
    fflush(real);
    return written;
}

static ssize_t write_output(void *unused, const char *bytes, size_t length) {
    (void)unused;
    size_t prefix_length = strlen(prefix);
    if (!length || (!line_length && (length < prefix_length || memcmp(bytes, prefix, prefix_length)))) {
        return pass_on(real_output, bytes, length);
    }
    for (size_t index = 0; index < length; index++) {
        if (line_length < sizeof line - 1 || bytes[index] == '\n') {
            line[line_length++] = bytes[index];
        }
        if (bytes[index] == '\n') {
            log_line(line, line_length);
            line_length = 0;
        }
    }
    return keeps_trace ? pass_on(real_output, bytes, length) : (ssize_t)length;
}

static ssize_t write_errors(void *unused, const char *bytes, size_t length) {
    (void)unused;
    static const char sign[] = "JavaScript heap out of memory";
    static const char note[] = "FATAL ERROR: JavaScript heap out of memory\n";
    if (memmem(bytes, length, sign, sizeof sign - 1)) {
        log_line(note, sizeof note - 1);
    }
    return pass_on(real_errors, bytes, length);
}

static int replace(const char *name, FILE **real, ssize_t (*writer)(void *, const char *, size_t)) {
    FILE **variable = dlsym(RTLD_DEFAULT, name);
    FILE *ours = fopencookie(NULL, "w", (cookie_io_functions_t){.write = writer});
    if (!variable || !ours) {
        return 0;
    }
    setvbuf(ours, NULL, _IONBF, 0);
    /* Addons ask `fileno` whether they write to a terminal. This is where glibc's ABI has it. */
    *(int *)((char *)ours + 14 * sizeof(void *)) = fileno(*variable);
    *real = *variable;
    *variable = ours;
    return 1;
}

void *napi_register_module_v1(void *env, void *exports) {
    find_log();
    snprintf(prefix, sizeof prefix, "[%d:", getpid());
    keeps_trace = getenv("GCSCOPE_KEEP_TRACE") != NULL;
    /* In other C libraries the variables are constants. */
    if (!dlsym(RTLD_DEFAULT, "gnu_get_libc_version")) {
        napi_throw_error(env, NULL, "this Node.js is not built for glibc");
    } else if (!replace("stderr", &real_errors, write_errors) || !replace("stdout", &real_output, write_output)) {
        napi_throw_error(env, NULL, "its standard output cannot be replaced");
    }
    return exports;
}

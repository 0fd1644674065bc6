/* What the hooks share: appending to the log that `gcscope record` reads. `Source::Hook` in
 * gcscope-model describes its lines. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static char log_path[PATH_MAX];

/* The log lies beside the hook. */
static void find_log(void) {
    Dl_info hook;
    const char *slash = dladdr(log_path, &hook) ? strrchr(hook.dli_fname, '/') : NULL;
    if (slash) {
        snprintf(log_path, sizeof log_path, "%.*s/log", (int)(slash - hook.dli_fname), hook.dli_fname);
    }
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* The file is opened for each line, because a program may close or reuse any descriptor. Once the
 * recording has ended, the file is gone. */
static void log_line(const char *line, size_t length) {
    int programs_errno = errno;
    long long time = now();
    int file = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        char head[40];
        struct iovec parts[] = {{head, snprintf(head, sizeof head, "%d/%lld ", getpid(), time)}, {(char *)line, length}};
        /* The report shows what is missing. */
        (void)!writev(file, parts, 2);
        close(file);
    }
    errno = programs_errno;
}

/* A program to record. Each argument is a step, and the steps run in order:
 *
 *   operands    one probe whose twelve arguments come from every kind of place
 *   names       announces texts that are gone a moment later
 *   gc          a collection with MMTk's probes, and one packet
 *   mark        the same, as an initial mark
 *   begin, end  the harness
  *   packet=N    one of gcscope-emit's packets, of cycle N
 *   enter, leave  gcscope-emit's harness
 *   threads      a hit on each of four new threads
 *   fork        a collection in a child that runs no new program
 *   load=FILE   loads this program built as a library, which collects as it is loaded
 *   burst       a hundred thousand hits
 *   wait        prints "ready PID", then waits for a line of input
 *   state       prints its user, its tracer and its semaphore
 *   crash       dies of SIGSEGV
 *   fail        exits with status 7 */
#define _SDT_HAS_SEMAPHORES 1
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEMAPHORE(provider, name)                                                                  \
  __attribute__((section(".probes"), visibility("hidden"))) volatile unsigned short                \
      provider##_##name##_semaphore
SEMAPHORE(mmtk, gc_start);
SEMAPHORE(mmtk, gc_end);
SEMAPHORE(mmtk, work);
SEMAPHORE(mmtk, work_poll);
SEMAPHORE(mmtk, concurrent_pause_determined);
SEMAPHORE(mmtk, harness_begin);
SEMAPHORE(mmtk, harness_end);
SEMAPHORE(mmtk, alloc_slow_once_start);
SEMAPHORE(gcscope, name);
SEMAPHORE(gcscope, packet);
SEMAPHORE(gcscope, harness_begin);
SEMAPHORE(gcscope, harness_end);
SEMAPHORE(test, operands);
SEMAPHORE(test, count);

#define TEN(text) text text text text text text text text text text
static const char packet[] = "mmtk::scheduler::gc_work::Long<" TEN(TEN("abc")) ">";

static void collect(int is_initial_mark) {
  if (!mmtk_gc_start_semaphore) return;
  DTRACE_PROBE(mmtk, alloc_slow_once_start);
  DTRACE_PROBE(mmtk, gc_start);
  if (is_initial_mark) DTRACE_PROBE1(mmtk, concurrent_pause_determined, 2);
  DTRACE_PROBE2(mmtk, work, (const char *)packet, sizeof packet - 1);
  DTRACE_PROBE(mmtk, work_poll);
  DTRACE_PROBE(mmtk, gc_end);
}

#ifdef LIBRARY
__attribute__((constructor)) static void on_load(void) { collect(0); }
#else
int16_t global = -300;
#ifdef SMALL
/* With little data, the semaphores share a page of the file with the segment before. */
int64_t table[2];
#define MIDDLE 1
#else
/* The middle is on a page that nothing has touched. */
int64_t table[4096] = {[2048] = -5};
#define MIDDLE 2048
#endif

__attribute__((noinline)) void operands(int8_t small, uint32_t word, int64_t *list, long index) {
  DTRACE_PROBE12(test, operands, small, (uint8_t)small, word, (int32_t)word, -1, UINT64_MAX, global,
                 list[1], list[index], table[MIDDLE], index, (uint16_t)word);
}

static void names(void) {
  char text[256];
  for (int id = 0; id < 3; id++) {
    memset(text, 'a' + id, sizeof text);
    DTRACE_PROBE3(gcscope, name, id, (char *)text, id == 2 ? 255 : id);
    __asm__ volatile("" : : "r"(text) : "memory");
  }
}

static void *count(void *times) {
  for (long number = 0; number < (long)times; number++) DTRACE_PROBE1(test, count, number);
  return NULL;
}

static void threads(void) {
  pthread_t all[4];
  for (int index = 0; index < 4; index++) pthread_create(&all[index], NULL, count, (void *)1);
  for (int index = 0; index < 4; index++) pthread_join(all[index], NULL);
}

static void state(void) {
  char line[256];
  int tracer = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status)) sscanf(line, "TracerPid: %d", &tracer);
  fclose(status);
  printf("user %d traced %d semaphore %d\n", (int)getuid(), tracer != 0, mmtk_gc_start_semaphore);
}

static int is(const char *step, const char *name) { return strcmp(step, name) == 0; }

int main(int steps, char **arguments) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int index = 1; index < steps; index++) {
    const char *step = arguments[index];
    int64_t list[] = {10, 20, 30};
    if (is(step, "operands")) operands(-2, 0xfffffff0, list, 2);
    if (is(step, "names")) names();
    if (is(step, "gc") || is(step, "mark")) collect(is(step, "mark"));
    if (is(step, "begin")) DTRACE_PROBE(mmtk, harness_begin);
    if (is(step, "end")) DTRACE_PROBE(mmtk, harness_end);
        if (strncmp(step, "packet=", 7) == 0) DTRACE_PROBE1(gcscope, packet, atol(step + 7));
    if (is(step, "enter")) DTRACE_PROBE1(gcscope, harness_begin, 0);
    if (is(step, "leave")) DTRACE_PROBE1(gcscope, harness_end, 0);
    if (is(step, "threads")) threads();
    if (is(step, "burst")) count((void *)100000);
    if (is(step, "state")) state();
    if (is(step, "crash")) raise(SIGSEGV);
    if (is(step, "fail")) return 7;
    if (strncmp(step, "load=", 5) == 0 && !dlopen(step + 5, RTLD_NOW)) return 1;
    if (is(step, "fork")) {
      if (fork() == 0) {
        collect(0);
        _exit(0);
      }
      wait(NULL);
    }
    if (is(step, "wait")) {
      printf("ready %d\n", (int)getpid());
      if (getchar() == EOF) return 1;
    }
  }
  return 0;
}
#endif

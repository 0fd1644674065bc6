/* An MMTk binding with probes of its own. Each argument is a step, and the steps run in order:
 *
 *   gc       a collection, with a probe inside its one packet and another outside
 *   begin    the harness
 *   strings  a probe with a string constant, one that is built, and an address
 *   lock     waits 5 ms in a function with the name of the slow path of Rust's Mutex */
#include <string.h>
#include <sys/sdt.h>
#include <unistd.h>

static void collect(void) {
  static const char packet[] = "binding::Sweep";
  DTRACE_PROBE(mmtk, gc_start);
  DTRACE_PROBE2(mmtk, work, (const char *)packet, sizeof packet - 1);
  DTRACE_PROBE(test, inside);
  DTRACE_PROBE(mmtk, work_poll);
  DTRACE_PROBE(test, outside);
  DTRACE_PROBE(mmtk, gc_end);
}

static void strings(void) {
  static const char constant[] = "weak table";
  char built[] = "on the stack";
  /* The second and third are as Rust passes a string. */
  DTRACE_PROBE7(test, swept, (const char *)constant, (long)constant, 4L, (char *)built, 6L,
                (char *)built, 0x7f0000001000);
  __asm__ volatile("" : : "r"(built) : "memory");
}

__attribute__((noipa)) void _ZN5Mutex14lock_contended(void *lock) {
  if (lock) usleep(5000);
}

int main(int steps, char **arguments) {
  for (int index = 1; index < steps; index++) {
    const char *step = arguments[index];
    if (strcmp(step, "gc") == 0) collect();
    if (strcmp(step, "begin") == 0) DTRACE_PROBE(mmtk, harness_begin);
    if (strcmp(step, "strings") == 0) strings();
    if (strcmp(step, "lock") == 0) _ZN5Mutex14lock_contended((void *)0xabc0);
  }
  return 0;
}

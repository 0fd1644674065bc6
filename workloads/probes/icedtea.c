/* Carries the 22 GC probes that IcedTea adds to HotSpot, with arguments of the same types.
 *
 * Usage: icedtea [MOVES]. Fires each probe once, every argument with a value of its own. Given
 * MOVES, it instead fires `move` that many times in a tight loop and prints the nanoseconds that
 * each took. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sdt.h>
#include <time.h>

/* The compiler cannot see through these, so arguments reach the probes in registers and memory. */
static volatile uintptr_t heap = 0x7f0000000000;
static volatile size_t words = 24;

static void *address(uintptr_t offset) { return (void *)(heap + offset); }

#define GENERATION(name, is_full, number, is_tlab)                                                 \
  do {                                                                                             \
    bool full = (is_full), clear_soft_references = !full, tlab = (is_tlab);                        \
    DTRACE_PROBE4(hotspot, gc__collection__##name, clear_soft_references, full, words * (number),  \
                  tlab);                                                                           \
  } while (0)

#define HEAP(name, number)                                                                         \
  DTRACE_PROBE2(hotspot, gc__collection__##name, address(0x100 * (number)), (int)(number))

static void fire_each(void) {
  GENERATION(defnew__begin, false, 1, false);
  GENERATION(defnew__end, false, 2, true);
  GENERATION(parnew__begin, false, 3, true);
  GENERATION(parnew__end, true, 4, false);
  GENERATION(tenured__begin, true, 5, false);
  GENERATION(contig__begin, true, 6, true);
  GENERATION(contig__end, true, 7, false);
  GENERATION(tenured__end, false, 8, true);
  HEAP(parscavenge__heap__begin, 1);
  HEAP(PSScavenge__begin, 2);
  HEAP(PSScavenge__end, 3);
  HEAP(parscavenge__heap__end, 4);
  HEAP(parallel__collect, 5);
  HEAP(PSMarkSweep__begin, 6);
  HEAP(PSMarkSweep__end, 7);
  HEAP(PSParallelCompact__begin, 8);
  DTRACE_PROBE2(hotspot, gc__collection__ParallelCompact__clear, address(0xa0), address(0xb0));
  DTRACE_PROBE4(hotspot, gc__collection__move, address(1), address(2), address(3), address(4));
  DTRACE_PROBE1(hotspot, gc__collection__delete, address(0xde));
  HEAP(PSParallelCompact__end, 9);
  HEAP(G1__begin, 10);
  HEAP(G1__end, 11);
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int count, char **arguments) {
  if (count < 2) {
    fire_each();
    return 0;
  }
  uintptr_t moves = strtoul(arguments[1], NULL, 10), base = heap;
  double start = nanoseconds();
  for (uintptr_t from = base; from < base + 16 * moves; from += 16) {
    DTRACE_PROBE4(hotspot, gc__collection__move, from, from + 16, from - 4096, from - 4080);
  }
  printf("%.1f\n", (nanoseconds() - start) / (double)moves);
  return 0;
}

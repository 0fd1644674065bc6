// Gives the Boehm collector telemetry through its collection-event callback.
#define GC_THREADS
#include <gc.h>
#include <stdio.h>

#include "gcscope_emit.h"

static gcscope_emitter *emitter;
static gcscope_span cycle, pause, phase;
static const gcscope_name *mark, *reclaim;

// The callback holds the allocation lock, so it must use the getter that does not take it.
static void report_heap(gcscope_status report(const gcscope_span *, uint64_t, uint64_t,
                                              const gcscope_space_usage *, size_t)) {
  struct GC_prof_stats_s stats;
  GC_get_prof_stats_unsafe(&stats, sizeof stats);
  report(&cycle, stats.heapsize_full - stats.free_bytes_full, stats.heapsize_full, NULL, 0);
}

static void on_event(GC_EventType event) {
  switch (event) {
  case GC_EVENT_START:
    gcscope_cycle_begin(&cycle, emitter, GCSCOPE_SCOPE_WHOLE, GCSCOPE_CAUSE_OTHER, false);
    report_heap(gcscope_heap_before);
    // Other threads run again after marking, but cannot take the lock to allocate until the end.
    gcscope_pause_begin(&pause, &cycle, GCSCOPE_PAUSE_FULL, NULL);
    break;
  case GC_EVENT_MARK_START: gcscope_phase_begin(&phase, &pause, mark); break;
  case GC_EVENT_RECLAIM_START: gcscope_phase_begin(&phase, &pause, reclaim); break;
  case GC_EVENT_MARK_END:
  case GC_EVENT_RECLAIM_END: gcscope_end(&phase); break;
  case GC_EVENT_END:
    report_heap(gcscope_heap_after);
    gcscope_end(&pause);
    gcscope_end(&cycle);
    break;
  default: break;
  }
}

int main(void) {
  gcscope_config config = {.size = sizeof config, .collector = "boehm"};
  if (gcscope_open(&config, &emitter) || gcscope_configure_from_env(emitter)) {
    char why[256] = "";
    gcscope_last_error(emitter, why, sizeof why);
    fprintf(stderr, "no telemetry: %s\n", why);
  }
  mark = gcscope_intern("mark");
  reclaim = gcscope_intern("reclaim");
  GC_set_on_collection_event(on_event);
  GC_INIT();

  static void *volatile kept[4096];
  for (size_t i = 0; i < 1000000; i++) kept[i % (sizeof kept / sizeof *kept)] = GC_MALLOC(64);
  printf("%lu collections\n", (unsigned long)GC_get_gc_no());
  return gcscope_close(emitter);
}

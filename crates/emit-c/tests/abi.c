// Uses and misuses every function in the header. Its one argument is an XML file to write.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gcscope_emit.h"

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                      \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)
#define OK(call) CHECK((call) == GCSCOPE_OK)
#define NUL(call) CHECK((call) == GCSCOPE_NULL)
#define INVALID(call) CHECK((call) == GCSCOPE_INVALID)
#define MISUSE(call) CHECK((call) == GCSCOPE_MISUSE)

static const uint64_t MS = 1000000, MINUTE = 60000000000;
static uint64_t now = 5000000000;
static uint64_t read_clock(void) { return now; }

struct seen {
  unsigned events[32];
  uint64_t paused, slice_paused;
  int64_t attribute;
};

static void on_event(void *context, const gcscope_event_info *event) {
  struct seen *seen = context;
  seen->events[event->kind]++;
  if (event->kind == GCSCOPE_EVENT_PAUSE_END) seen->paused += event->time - event->start;
  if (event->kind == GCSCOPE_EVENT_MMU) seen->slice_paused = event->values[1];
  if (event->kind == GCSCOPE_EVENT_PACKET) seen->attribute = event->attributes[0].integer;
}

static bool fail_to_flush(void *context) { return context == NULL; }

static void add_children(void *context, const gcscope_event_info *event, gcscope_children *to) {
  const char *attributes[] = {"enqueued", context};
  if (event->kind != GCSCOPE_EVENT_PHASE_END) return;
  INVALID(gcscope_children_add(to, "no good", attributes, 1));
  NUL(gcscope_children_add(to, "finalization", NULL, 1));
  OK(gcscope_children_add(to, "finalization", attributes, 1));
}

static void nulls(void) {
  gcscope_span span = {0};
  uint64_t number;
  uint32_t code;
  bool flag;
  char text[8];
  CHECK(!gcscope_intern(NULL) && !gcscope_name_text(NULL) && !gcscope_is_active(NULL));
  CHECK(strcmp(gcscope_status_text(-7), "unknown status") == 0);
  NUL(gcscope_open(NULL, NULL));
  NUL(gcscope_close(NULL));
  NUL(gcscope_configure(NULL, ""));
  NUL(gcscope_configure_from_env(NULL));
  NUL(gcscope_flush(NULL, 0));
  NUL(gcscope_last_error(NULL, text, sizeof text));
  NUL(gcscope_losses(NULL, NULL, NULL));
  NUL(gcscope_now(NULL, &number));
  NUL(gcscope_cycle_begin(&span, NULL, 1, 1, false));
  NUL(gcscope_cycle_id(NULL, &code));
  NUL(gcscope_cycle_abort(NULL));
  NUL(gcscope_cycle_percolate(NULL, 1));
  NUL(gcscope_pause_begin(&span, NULL, 1, NULL));
  NUL(gcscope_phase_begin(&span, NULL, NULL));
  NUL(gcscope_packet_begin(&span, NULL, 0, 0, NULL));
  NUL(gcscope_end(NULL));
  NUL(gcscope_end_with(NULL, NULL, NULL, 0));
  NUL(gcscope_heap_before(NULL, 0, 0, NULL, 0));
  NUL(gcscope_heap_after(NULL, 0, 0, NULL, 0));
  NUL(gcscope_mark(NULL, NULL, NULL, 0));
  NUL(gcscope_harness_begin(NULL));
  NUL(gcscope_harness_end(NULL));
  NUL(gcscope_marking_begin(NULL, NULL, 0, 0, NULL, 0));
  NUL(gcscope_marking_end(NULL, NULL, 1, 0));
  NUL(gcscope_attach(NULL, on_event, NULL, NULL, NULL));
  NUL(gcscope_attach_xml(NULL, NULL, 0, 0, NULL, NULL, NULL));
  NUL(gcscope_children_add(NULL, "a", NULL, 0));
  NUL(gcscope_detach(NULL, 1));
  NUL(gcscope_tracker_new(1, 2, 1, NULL));
  NUL(gcscope_tracker_free(NULL));
  NUL(gcscope_tracker_add(NULL, 0, 1));
  NUL(gcscope_tracker_paused(NULL, 0, &number));
  NUL(gcscope_tracker_delay(NULL, 0, 0, &number));
  NUL(gcscope_stats_new(NULL));
  NUL(gcscope_stats_free(NULL));
  NUL(gcscope_stats_read(NULL, NULL));
  NUL(gcscope_stats_mode(NULL, &code));
  NUL(gcscope_stats_switch_mode(NULL, 1, 2, &flag));
  NUL(gcscope_stats_set_mode_at_gc(NULL, 1));
  NUL(gcscope_stats_complete_mode(NULL, 1));
  NUL(gcscope_stats_set_kickoff_reason(NULL, 1));
  NUL(gcscope_stats_clear_kickoff_reason(NULL));
  NUL(gcscope_stats_set_cleaning_reason(NULL, 1));
  NUL(gcscope_stats_add(NULL, 1, 1));
  NUL(gcscope_stats_count(NULL, 1, &number));
  NUL(gcscope_stats_set(NULL, 1, 1));
  NUL(gcscope_stats_figure(NULL, 1, &number));
  NUL(gcscope_stats_set_overflowed(NULL, true));
  NUL(gcscope_stats_record_tax(NULL, 1, 1));
  NUL(gcscope_stats_clear_tax(NULL));
  NUL(gcscope_stats_reset(NULL));
}

static gcscope_stats *make_stats(void) {
  gcscope_stats *stats;
  gcscope_stats_state state = {.size = 8};
  uint64_t number;
  bool switched;
  OK(gcscope_stats_new(&stats));
  INVALID(gcscope_stats_read(stats, &state));
  INVALID(gcscope_stats_switch_mode(stats, GCSCOPE_MODE_OFF, 32, &switched));
  NUL(gcscope_stats_switch_mode(stats, GCSCOPE_MODE_OFF, GCSCOPE_MODE_EXHAUSTED, NULL));
  INVALID(gcscope_stats_add(stats, 0, 1));
  INVALID(gcscope_stats_figure(stats, 99, &number));
  OK(gcscope_stats_switch_mode(stats, GCSCOPE_MODE_OFF, GCSCOPE_MODE_TRACE_ONLY, &switched));
  CHECK(switched);
  OK(gcscope_stats_complete_mode(stats, GCSCOPE_MODE_ROOT_TRACING));
  OK(gcscope_stats_set_kickoff_reason(stats, GCSCOPE_KICKOFF_THRESHOLD));
  OK(gcscope_stats_set_kickoff_reason(stats, GCSCOPE_KICKOFF_LANGUAGE));
  OK(gcscope_stats_add(stats, GCSCOPE_COUNTER_HELPER_CARD_CLEANED, 30));
  OK(gcscope_stats_record_tax(stats, 100, 50));
  state.size = sizeof state;
  OK(gcscope_stats_read(stats, &state));
  CHECK(state.mode == 28 && state.completed_modes == 16 && state.kickoff_reason == 1);
  CHECK(state.helpers_traced == 30 && state.total_traced == 30 && state.tax[2] == 1);
  return stats;
}

// One concurrent cycle with a pause of 7 ms, and every way of getting its spans wrong.
static void collect(gcscope_emitter *gc, gcscope_stats *stats, gcscope_tracker *tracker) {
  gcscope_span cycle = {0}, pause = {0}, phase = {0}, late = {0}, packet = {0}, stall = {0};
  const gcscope_name *name = gcscope_intern("mark");
  gcscope_attribute attributes[9] = {{name, NULL, -3}};
  gcscope_space_usage spaces[] = {{GCSCOPE_SPACE_OLD, 900, 1000}, {77, 0, 0}};
  gcscope_work_done work = {.size = sizeof work, .kind = 99, .objects = 4};
  uint64_t number;
  CHECK(name == gcscope_intern("mark") && strcmp(gcscope_name_text(name), "mark") == 0);

  MISUSE(gcscope_end(&cycle));
  MISUSE(gcscope_pause_begin(&pause, &cycle, GCSCOPE_PAUSE_FULL, NULL));
  NUL(gcscope_cycle_begin(NULL, gc, GCSCOPE_SCOPE_OLD, GCSCOPE_CAUSE_HEURISTIC, true));
  INVALID(gcscope_cycle_begin(&cycle, gc, 0, GCSCOPE_CAUSE_HEURISTIC, true));
  OK(gcscope_cycle_begin(&cycle, gc, GCSCOPE_SCOPE_OLD, GCSCOPE_CAUSE_HEURISTIC, true));
  MISUSE(gcscope_cycle_begin(&cycle, gc, GCSCOPE_SCOPE_OLD, GCSCOPE_CAUSE_HEURISTIC, true));
  MISUSE(gcscope_pause_begin(&cycle, &cycle, GCSCOPE_PAUSE_FULL, NULL));
  gcscope_span copy = cycle;
  MISUSE(gcscope_end(&copy));
  OK(gcscope_marking_begin(&cycle, stats, 900, 1000, NULL, 0));

  OK(gcscope_packet_begin(&packet, gc, 1, 2, name));
  MISUSE(gcscope_phase_begin(&phase, &packet, name));
  INVALID(gcscope_end_with(&packet, NULL, attributes, 9));
  NUL(gcscope_end_with(&packet, NULL, attributes, 2));
  OK(gcscope_end_with(&packet, NULL, attributes, 1));

  NUL(gcscope_allocation_stall_begin(&stall, gc, NULL));
  OK(gcscope_allocation_stall_begin(&stall, gc, gcscope_intern("main")));
  now += 3 * MS;
  MISUSE(gcscope_end_with(&stall, NULL, NULL, 0));
  MISUSE(gcscope_pause_stop_requested_at(&stall, now));
  OK(gcscope_end(&stall));

  INVALID(gcscope_pause_begin(&pause, &cycle, 11, tracker));
  OK(gcscope_pause_begin(&pause, &cycle, GCSCOPE_PAUSE_FINAL_MARK, tracker));
  NUL(gcscope_pause_stop_requested_at(NULL, now));
  OK(gcscope_pause_stop_requested_at(&pause, now - 2 * MS));
  MISUSE(gcscope_tracker_paused(tracker, now, &number));
  MISUSE(gcscope_tracker_free(tracker));
  MISUSE(gcscope_close(gc));
  MISUSE(gcscope_cycle_abort(&pause));
  MISUSE(gcscope_end_with(&pause, NULL, NULL, 0));
  CHECK(gcscope_flush(gc, MS) == GCSCOPE_TIMED_OUT);
  INVALID(gcscope_marking_end(&cycle, stats, GCSCOPE_ENDING_ABORTED, 0));
  OK(gcscope_marking_end(&cycle, stats, GCSCOPE_ENDING_COMPLETED, 0));
  INVALID(gcscope_heap_before(&cycle, 900, 1000, spaces, 2));
  OK(gcscope_heap_before(&cycle, 900, 1000, spaces, 1));
  NUL(gcscope_phase_begin(&phase, &pause, NULL));
  OK(gcscope_phase_begin(&phase, &pause, name));
  now += 7 * MS;
  INVALID(gcscope_end_with(&phase, &work, NULL, 0));
  work.kind = GCSCOPE_WORK_COMPACT;
  NUL(gcscope_end_with(&phase, &work, NULL, 0));
  work.kind = GCSCOPE_WORK_MARK;
  OK(gcscope_end_with(&phase, &work, NULL, 0));
  OK(gcscope_heap_after(&cycle, 100, 1000, NULL, 0));
  OK(gcscope_phase_begin(&late, &pause, name));
  OK(gcscope_end(&pause));
  MISUSE(gcscope_end(&late));
  MISUSE(gcscope_end(&pause));
  OK(gcscope_end(&cycle));
  OK(gcscope_tracker_delay(tracker, now, 5 * MS, &number));
  CHECK(number == 90 * MS);
}

int main(int count, char **arguments) {
  gcscope_config config = {.size = 4, .clock = read_clock};
  gcscope_emitter *gc;
  gcscope_tracker *tracker;
  struct seen seen = {0}, ignored = {0};
  uint64_t dropped, failed;
  size_t id;
  char why[16];
  CHECK(count == 2);
  nulls();

  INVALID(gcscope_open(&config, &gc));
  config.size = sizeof config;
  NUL(gcscope_open(&config, &gc));
  config.collector = "in C";
  OK(gcscope_open(&config, &gc));
  NUL(gcscope_configure(gc, NULL));
  INVALID(gcscope_configure(gc, "html=x"));
  OK(gcscope_last_error(gc, why, sizeof why));
  CHECK(strcmp(why, "setting \"html=x") == 0);
  CHECK(gcscope_configure(gc, "jfr=no/such/directory") == GCSCOPE_IO);
  NUL(gcscope_attach(gc, NULL, NULL, NULL, NULL));
  INVALID(gcscope_attach_xml(gc, NULL, 2, 2, NULL, NULL, NULL));
  OK(gcscope_attach(gc, on_event, NULL, &seen, NULL));
  OK(gcscope_attach_xml(gc, arguments[1], 0, 0, add_children, "12", NULL));
  INVALID(gcscope_tracker_new(2, 1, 8, &tracker));
  OK(gcscope_tracker_new(10 * MS, 100 * MS, 8, &tracker));
  INVALID(gcscope_tracker_add(tracker, 2, 1));

  gcscope_stats *stats = make_stats();
  collect(gc, stats, tracker);
  OK(gcscope_stats_free(stats));
  OK(gcscope_tracker_free(tracker));

  OK(gcscope_attach(gc, on_event, fail_to_flush, &ignored, &id));
  CHECK(gcscope_flush(gc, MINUTE) == GCSCOPE_IO);
  OK(gcscope_detach(gc, id));
  MISUSE(gcscope_detach(gc, id));
  MISUSE(gcscope_detach(gc, 0));
  gcscope_flush(gc, MINUTE);
  OK(gcscope_close(gc));
  MISUSE(gcscope_close(gc));
  MISUSE(gcscope_harness_begin(gc));
  OK(gcscope_losses(gc, &dropped, &failed));
  CHECK(dropped == 0 && failed > 0);
  CHECK(seen.paused == 7 * MS && seen.slice_paused == 7 * MS && seen.attribute == -3);
  CHECK(seen.events[GCSCOPE_EVENT_CYCLE_BEGIN] == 1 && seen.events[GCSCOPE_EVENT_PHASE_END] == 1);
  CHECK(seen.events[GCSCOPE_EVENT_ALLOCATION_STALL] == 1);
  CHECK(seen.events[GCSCOPE_EVENT_DETACHED] == 1);
  return 0;
}

// gcscope-emit: probes, statistics, pause pacing, verbose XML and JFR for a garbage collector.
//
// Generated from the Rust source. To renew it, run
//   UPDATE_HEADER=1 cargo test -p gcscope-emit-c header
//
// A function that returns a status changes nothing unless that is GCSCOPE_OK. Null pointers,
// unknown constants and spans in the wrong state are errors; any other pointer must be valid.
// A struct with a `size` may grow: zero it, and set `size` to its sizeof.
// Times are nanoseconds, and sizes are bytes.
//
// Functions that report events never allocate, lock or write, so they are safe while other threads
// are suspended. Those that open, intern, configure, attach, detach, flush, close, make or free
// are not.

#ifndef GCSCOPE_EMIT_H
#define GCSCOPE_EMIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The part of the heap that a cycle collects.
typedef enum gcscope_scope {
  GCSCOPE_SCOPE_YOUNG = 1,
  GCSCOPE_SCOPE_MIXED,
  GCSCOPE_SCOPE_OLD,
  GCSCOPE_SCOPE_WHOLE,
} gcscope_scope;

// Why a cycle began.
typedef enum gcscope_cause {
  GCSCOPE_CAUSE_ALLOCATION = 1,
  GCSCOPE_CAUSE_HEURISTIC,
  GCSCOPE_CAUSE_PERIODIC,
  GCSCOPE_CAUSE_EXPLICIT,
  GCSCOPE_CAUSE_TOOLING,
  GCSCOPE_CAUSE_OTHER,
} gcscope_cause;

// What the collector does in a pause.
typedef enum gcscope_pause {
  GCSCOPE_PAUSE_YOUNG = 1,
  GCSCOPE_PAUSE_MIXED,
  GCSCOPE_PAUSE_FULL,
  GCSCOPE_PAUSE_DEGENERATED,
  GCSCOPE_PAUSE_INITIAL_MARK,
  GCSCOPE_PAUSE_FINAL_MARK,
  GCSCOPE_PAUSE_CLEANUP,
  GCSCOPE_PAUSE_RELOCATE,
  GCSCOPE_PAUSE_INCREMENT,
  GCSCOPE_PAUSE_OTHER,
} gcscope_pause;

// A part of the heap.
typedef enum gcscope_space {
  GCSCOPE_SPACE_YOUNG = 1,
  GCSCOPE_SPACE_EDEN,
  GCSCOPE_SPACE_SURVIVOR,
  GCSCOPE_SPACE_OLD,
  GCSCOPE_SPACE_LARGE,
} gcscope_space;

// Why a young collection became a global one.
typedef enum gcscope_percolate {
  GCSCOPE_PERCOLATE_OLD_SPACE_LOW = 1,
  GCSCOPE_PERCOLATE_PROMOTION_FAILED,
  GCSCOPE_PERCOLATE_EXPANSION_FAILED,
  GCSCOPE_PERCOLATE_SCAVENGE_ABORTED,
  GCSCOPE_PERCOLATE_MARKING_FINISHED,
  GCSCOPE_PERCOLATE_CRITICAL_REGION,
  GCSCOPE_PERCOLATE_REMEMBERED_SET_OVERFLOW,
  GCSCOPE_PERCOLATE_CLASS_UNLOADING,
  GCSCOPE_PERCOLATE_SCAVENGE_LIMIT,
  GCSCOPE_PERCOLATE_OTHER,
} gcscope_percolate;

// The standard jobs of a phase, and the fields of `gcscope_work_done` that each uses.
typedef enum gcscope_work {
  GCSCOPE_WORK_OTHER,
  // `objects` marked, and `scanned_objects` of `bytes` scanned.
  GCSCOPE_WORK_MARK,
  GCSCOPE_WORK_SWEEP,
  // `objects` of `bytes` moved, for a `reason`.
  GCSCOPE_WORK_COMPACT,
  // `reason` and `obstacle`.
  GCSCOPE_WORK_COMPACT_PREVENTED,
  // `tenure_age`, `tilt_percent`, `young` and `old`.
  GCSCOPE_WORK_SCAVENGE,
  // `objects` found, `bytes` traced and `overflows`.
  GCSCOPE_WORK_REMEMBERED_SET_SCAN,
  // `cards` cleaned, `bytes` traced and `overflows`.
  GCSCOPE_WORK_CARD_CLEANING,
  // `bytes` traced and `overflows`.
  GCSCOPE_WORK_TRACING,
} gcscope_work;

// How far concurrent marking has come. A language may give 5 to 27 meanings of its own.
typedef enum gcscope_mode {
  GCSCOPE_MODE_OFF = 1,
  GCSCOPE_MODE_INIT_RUNNING,
  GCSCOPE_MODE_INIT_COMPLETE,
  GCSCOPE_MODE_ROOT_TRACING,
  GCSCOPE_MODE_TRACE_ONLY = 28,
  GCSCOPE_MODE_CLEAN_TRACE,
  GCSCOPE_MODE_EXHAUSTED,
  GCSCOPE_MODE_FINAL_COLLECTION,
} gcscope_mode;

// Why concurrent marking began.
typedef enum gcscope_kickoff {
  GCSCOPE_KICKOFF_THRESHOLD = 1,
  GCSCOPE_KICKOFF_OLD_SPACE_LOW,
  GCSCOPE_KICKOFF_CLASS_UNLOADING,
  GCSCOPE_KICKOFF_LANGUAGE,
} gcscope_kickoff;

// Why the cleaning of cards began.
typedef enum gcscope_cleaning {
  GCSCOPE_CLEANING_TRACING_COMPLETED = 1,
  GCSCOPE_CLEANING_THRESHOLD,
} gcscope_cleaning;

// How concurrent marking ended.
typedef enum gcscope_ending {
  // It asked for its own final pause.
  GCSCOPE_ENDING_COMPLETED = 1,
  // A collection arrived, and finishes it in a pause.
  GCSCOPE_ENDING_HALTED,
  // A collection arrived, and marks again from the start.
  GCSCOPE_ENDING_ABORTED,
} gcscope_ending;

// Why the marking done so far was discarded.
typedef enum gcscope_abort {
  GCSCOPE_ABORT_INSUFFICIENT_PROGRESS = 1,
  GCSCOPE_ABORT_REMEMBERED_SET_OVERFLOW,
  GCSCOPE_ABORT_SCAVENGE_REMEMBERED_SET_OVERFLOW,
  GCSCOPE_ABORT_HEAP_WALK,
  GCSCOPE_ABORT_RESTART,
  GCSCOPE_ABORT_OTHER,
} gcscope_abort;

// What threads add to: bytes, but for the last four.
typedef enum gcscope_counter {
  GCSCOPE_COUNTER_MUTATOR_TRACED = 1,
  GCSCOPE_COUNTER_MUTATOR_CARD_CLEANED,
  GCSCOPE_COUNTER_HELPER_TRACED,
  GCSCOPE_COUNTER_HELPER_CARD_CLEANED,
  GCSCOPE_COUNTER_COMPLETE_TRACED,
  GCSCOPE_COUNTER_FINAL_TRACED,
  GCSCOPE_COUNTER_FINAL_CARD_CLEANED,
  GCSCOPE_COUNTER_REMEMBERED_SET_TRACED,
  GCSCOPE_COUNTER_REMEMBERED_SET_OBJECTS,
  GCSCOPE_COUNTER_THREADS_SCANNED,
  GCSCOPE_COUNTER_CARDS,
  GCSCOPE_COUNTER_OVERFLOWS,
} gcscope_counter;

// What the collector sets: bytes, but for the last.
typedef enum gcscope_figure {
  GCSCOPE_FIGURE_INITIAL_WORK = 1,
  GCSCOPE_FIGURE_TRACE_TARGET,
  GCSCOPE_FIGURE_KICKOFF_THRESHOLD,
  GCSCOPE_FIGURE_CARD_CLEANING_THRESHOLD,
  GCSCOPE_FIGURE_REMAINING_FREE,
  GCSCOPE_FIGURE_THREADS_TO_SCAN,
} gcscope_figure;

// The kinds of event, and what each puts in a `gcscope_event_info`. More may be added.
typedef enum gcscope_event {
  // The first event. `name`: the collector.
  GCSCOPE_EVENT_ATTACHED = 1,
  // The last event.
  GCSCOPE_EVENT_DETACHED,
  // `values`: how many packets were dropped here, and how many other events.
  GCSCOPE_EVENT_LOST,
  // `values`: scope, cause, whether it is concurrent.
  GCSCOPE_EVENT_CYCLE_BEGIN,
  // `values`: scope, cause, whether it is concurrent, whether it was aborted.
  GCSCOPE_EVENT_CYCLE_END,
  // `values`: kind.
  GCSCOPE_EVENT_PAUSE_BEGIN,
  // `values`: kind, whether the time to safepoint is known, that time.
  GCSCOPE_EVENT_PAUSE_END,
  // `name`. `values`: depth, whether it is concurrent.
  GCSCOPE_EVENT_PHASE_BEGIN,
  // `name`, `attributes`. `values`: depth, whether it is concurrent, kind of work.
  GCSCOPE_EVENT_PHASE_END,
  // `name`, `attributes`. `values`: worker.
  GCSCOPE_EVENT_PACKET,
  // `spaces`. `values`: used, capacity.
  GCSCOPE_EVENT_HEAP_BEFORE,
  // `spaces`. `values`: used, capacity.
  GCSCOPE_EVENT_HEAP_AFTER,
  // `values`: reason, trace target, threshold, remaining free.
  GCSCOPE_EVENT_MARKING_BEGIN,
  // `values`: ending, mode at GC, abort reason.
  GCSCOPE_EVENT_MARKING_END,
  // `values`: reason.
  GCSCOPE_EVENT_PERCOLATE,
  // `values`: slice, pause time in it, the most allowed.
  GCSCOPE_EVENT_MMU,
  // `name`, `attributes`.
  GCSCOPE_EVENT_MARK,
  GCSCOPE_EVENT_HARNESS_BEGIN,
  GCSCOPE_EVENT_HARNESS_END,
  // `name`: the thread.
  GCSCOPE_EVENT_ALLOCATION_STALL,
} gcscope_event;

// The stanza that a hook may add to, until it returns.
typedef struct gcscope_children gcscope_children;

// Takes the events of one collector, from any thread.
typedef struct gcscope_emitter gcscope_emitter;

// The name of a phase, packet, attribute or mark. It lasts as long as the process.
typedef struct gcscope_name gcscope_name;

// The state and statistics of concurrent marking. All uses are lock-free, from any thread.
typedef struct gcscope_stats gcscope_stats;

// Remembers recent pauses, to tell when another fits a goal. Using it while a pause or another
// thread does is an error.
typedef struct gcscope_tracker gcscope_tracker;

// GCSCOPE_OK, or what went wrong.
typedef int32_t gcscope_status;

// Describes an emitter. All but `size` and `collector` may be zero.
typedef struct gcscope_config {
  size_t size;
  // What reports call the collector.
  const char *collector;
  // The language runtime that it is part of.
  const char *runtime;
  const char *version;
  uint64_t heap_max;
  // Replaces the system's monotonic clock. It is called on any thread.
  uint64_t (*clock)(void);
  // How many events may wait for outputs.
  size_t queue_capacity;
} gcscope_config;

// Room for one cycle, pause, phase, packet or stall from its beginning to its end. Zero it before
// its first use, and do not move it while it is open. One thread uses it at a time.
typedef struct gcscope_span {
  uint64_t opaque[24];
} gcscope_span;

// What a scavenge moved into one generation, and what found no room there.
typedef struct gcscope_copied {
  uint64_t objects;
  uint64_t bytes;
  uint64_t discarded_bytes;
  uint64_t failed_objects;
  uint64_t failed_bytes;
} gcscope_copied;

// The figures of a phase.
typedef struct gcscope_work_done {
  size_t size;
  // A `gcscope_work`.
  uint32_t kind;
  uint8_t tenure_age;
  // The share of the young generation that new objects are allocated in.
  uint8_t tilt_percent;
  uint64_t objects;
  uint64_t scanned_objects;
  uint64_t cards;
  uint64_t bytes;
  // Of the work stack, since the process started.
  uint64_t overflows;
  const struct gcscope_name *reason;
  const struct gcscope_name *obstacle;
  struct gcscope_copied young;
  struct gcscope_copied old;
} gcscope_work_done;

// A named detail: `text` if that is not null, and otherwise `integer`. An event takes up to 8.
typedef struct gcscope_attribute {
  const struct gcscope_name *key;
  const struct gcscope_name *text;
  int64_t integer;
} gcscope_attribute;

// The use of one part of the heap.
typedef struct gcscope_space_usage {
  // A `gcscope_space`.
  uint32_t space;
  uint64_t used;
  uint64_t capacity;
} gcscope_space_usage;

// The state of a `gcscope_stats`, apart from its counters and figures.
typedef struct gcscope_stats_state {
  size_t size;
  uint32_t mode;
  uint32_t mode_at_gc;
  // Bit `1 << mode` is set for each mode that is complete.
  uint32_t completed_modes;
  // This and the next are 0 for none.
  uint32_t kickoff_reason;
  uint32_t cleaning_reason;
  bool overflowed;
  // Bytes traced while the program ran, from the work stack and from cards.
  uint64_t mutators_traced;
  uint64_t helpers_traced;
  uint64_t total_traced;
  // Allocations that paid none of their tax, up to 25%, 50% and 75% of it, and more.
  uint64_t tax[5];
} gcscope_stats_state;

// One event. It and its arrays last only for the call that is given it.
typedef struct gcscope_event_info {
  size_t size;
  // A `gcscope_event`.
  uint32_t kind;
  // Its cycle's id, or 0.
  uint32_t cycle;
  // When it happened or ended.
  uint64_t time;
  // When what it ends began, if that is known, and otherwise `time`.
  uint64_t start;
  const struct gcscope_name *name;
  uint64_t values[4];
  const struct gcscope_attribute *attributes;
  size_t attribute_count;
  const struct gcscope_space_usage *spaces;
  size_t space_count;
} gcscope_event_info;

// Takes the next event. A pause may be under way, so do no I/O here.
typedef void (*gcscope_on_event)(void *context, const struct gcscope_event_info *event);

// Writes what has gathered, and returns whether it could. It is never called in a pause, and is
// called once more after the last event.
typedef bool (*gcscope_on_flush)(void *context);

// Called on the emitter's thread for each `gc-op`, with the end of its phase, and for each
// `mem-info`, with its reading of the heap.
typedef void (*gcscope_xml_hook)(void *context,
                                 const struct gcscope_event_info *event,
                                 struct gcscope_children *children);

#define GCSCOPE_OK 0

// A pointer that is needed is null.
#define GCSCOPE_NULL 1

// A constant, a size, a count, a name or a setting makes no sense.
#define GCSCOPE_INVALID 2

// A span or another object is not in the state that the call needs.
#define GCSCOPE_MISUSE 3

// A file could not be created or written, or a thread could not be started.
#define GCSCOPE_IO 4

#define GCSCOPE_TIMED_OUT 5

// A bug in this library.
#define GCSCOPE_INTERNAL 6

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The name for the first 255 bytes of `text`, or null if that is null.
const struct gcscope_name *gcscope_intern(const char *text);

// The text of `name`, or null if that is null.
const char *gcscope_name_text(const struct gcscope_name *name);

// Makes an emitter, with no output yet but the probes.
gcscope_status gcscope_open(const struct gcscope_config *config, struct gcscope_emitter **emitter);

// Finishes all records, waiting up to five seconds, and fails inside a pause. Otherwise the
// emitter is closed whatever the status. It is never freed, so a late call is only an error.
gcscope_status gcscope_close(const struct gcscope_emitter *emitter);

// Switches outputs by a list of `xml=FILE|stderr|off`, `xml-rotate=FILESxCYCLES`, `jfr=FILE|off`
// and `probes=on|off`, between commas. If a file cannot be created, the rest still apply.
gcscope_status gcscope_configure(const struct gcscope_emitter *emitter, const char *settings);

// Applies the settings in the environment variable GCSCOPE_EMIT, if any.
gcscope_status gcscope_configure_from_env(const struct gcscope_emitter *emitter);

// Waits until outputs have written what was reported so far, which they do not in a pause.
gcscope_status gcscope_flush(const struct gcscope_emitter *emitter, uint64_t timeout);

// Copies what fits of the last failure to configure, attach, flush or close, with a NUL after it.
gcscope_status gcscope_last_error(const struct gcscope_emitter *emitter, char *buffer, size_t size);

// Gives the number of events that found the queue full, and of writes that failed.
gcscope_status gcscope_losses(const struct gcscope_emitter *emitter,
                              uint64_t *dropped_events,
                              uint64_t *failed_writes);

// Whether an output or a tracer may be listening. False for null.
bool gcscope_is_active(const struct gcscope_emitter *emitter);

// Gives the time on the clock that events are timed with.
gcscope_status gcscope_now(const struct gcscope_emitter *emitter, uint64_t *now);

// Begins a collection with a `gcscope_scope` and a `gcscope_cause`. It is `concurrent` if the
// program runs during it, and otherwise is done in one pause.
gcscope_status gcscope_cycle_begin(struct gcscope_span *cycle,
                                   const struct gcscope_emitter *emitter,
                                   uint32_t scope,
                                   uint32_t cause,
                                   bool concurrent);

// Gives the GC id of an open cycle.
gcscope_status gcscope_cycle_id(const struct gcscope_span *cycle, uint32_t *id);

// Begins a `gcscope_pause` as the program is stopped. One begun inside another is part of that.
// A `tracker`, which may be null, is told of the pause, and cannot be used until it ends.
gcscope_status gcscope_pause_begin(struct gcscope_span *pause,
                                   const struct gcscope_span *cycle,
                                   uint32_t kind,
                                   const struct gcscope_tracker *tracker);

// Says that threads were asked to stop for an open pause at `time`, a reading of `gcscope_now`.
// From then to the beginning of the pause is its time to safepoint.
gcscope_status gcscope_pause_stop_requested_at(struct gcscope_span *pause, uint64_t time);

// Begins a wait of the thread with this name for a concurrent collection to free memory. Stalls
// may overlap, and threads may share a name. A wait for a pause to end is no stall.
gcscope_status gcscope_allocation_stall_begin(struct gcscope_span *stall,
                                              const struct gcscope_emitter *emitter,
                                              const struct gcscope_name *thread);

// Begins a step of a pause, a part of a phase or, if `parent` is a cycle, a concurrent step.
gcscope_status gcscope_phase_begin(struct gcscope_span *phase,
                                   const struct gcscope_span *parent,
                                   const struct gcscope_name *name);

// Begins a unit of work for the cycle with this id, or for none if that is 0. The packets of one
// worker must not overlap.
gcscope_status gcscope_packet_begin(struct gcscope_span *packet,
                                    const struct gcscope_emitter *emitter,
                                    uint32_t cycle_id,
                                    uint32_t worker,
                                    const struct gcscope_name *name);

// Ends any span. A phase that has outlived its pause is discarded, and that is an error.
gcscope_status gcscope_end(struct gcscope_span *span);

// Ends a phase or a packet, and says what it did. `work` is for a phase, and may be null.
gcscope_status gcscope_end_with(struct gcscope_span *span,
                                const struct gcscope_work_done *work,
                                const struct gcscope_attribute *attributes,
                                size_t count);

// Ends a cycle as given up.
gcscope_status gcscope_cycle_abort(struct gcscope_span *cycle);

// Reports the heap, and `count` of its spaces, just before a cycle frees anything.
gcscope_status gcscope_heap_before(const struct gcscope_span *cycle,
                                   uint64_t used,
                                   uint64_t capacity,
                                   const struct gcscope_space_usage *spaces,
                                   size_t count);

// Reports the heap once a cycle has freed all that it will.
gcscope_status gcscope_heap_after(const struct gcscope_span *cycle,
                                  uint64_t used,
                                  uint64_t capacity,
                                  const struct gcscope_space_usage *spaces,
                                  size_t count);

// Reports the `gcscope_percolate` reason why a young collection has to become a global one.
gcscope_status gcscope_cycle_percolate(const struct gcscope_span *cycle, uint32_t reason);

// Puts a named instant on the timeline.
gcscope_status gcscope_mark(const struct gcscope_emitter *emitter,
                            const struct gcscope_name *name,
                            const struct gcscope_attribute *attributes,
                            size_t count);

// Marks where the measured part of a benchmark begins.
gcscope_status gcscope_harness_begin(const struct gcscope_emitter *emitter);

// Marks where the measured part of a benchmark ends.
gcscope_status gcscope_harness_end(const struct gcscope_emitter *emitter);

gcscope_status gcscope_stats_new(struct gcscope_stats **stats);

gcscope_status gcscope_stats_free(struct gcscope_stats *stats);

// Fills in all of `state` but its size.
gcscope_status gcscope_stats_read(const struct gcscope_stats *stats,
                                  struct gcscope_stats_state *state);

// Gives the `gcscope_mode` alone, for an allocation path.
gcscope_status gcscope_stats_mode(const struct gcscope_stats *stats, uint32_t *mode);

// Switches the mode if it is `from`, and gives whether it was. Of threads that race, one wins.
gcscope_status gcscope_stats_switch_mode(const struct gcscope_stats *stats,
                                         uint32_t from,
                                         uint32_t to,
                                         bool *switched);

gcscope_status gcscope_stats_set_mode_at_gc(const struct gcscope_stats *stats, uint32_t mode);

gcscope_status gcscope_stats_complete_mode(const struct gcscope_stats *stats, uint32_t mode);

// Sets the `gcscope_kickoff` reason unless one is set.
gcscope_status gcscope_stats_set_kickoff_reason(const struct gcscope_stats *stats, uint32_t reason);

gcscope_status gcscope_stats_clear_kickoff_reason(const struct gcscope_stats *stats);

// Sets the `gcscope_cleaning` reason, over any earlier one.
gcscope_status gcscope_stats_set_cleaning_reason(const struct gcscope_stats *stats,
                                                 uint32_t reason);

gcscope_status gcscope_stats_add(const struct gcscope_stats *stats,
                                 uint32_t counter,
                                 uint64_t amount);

gcscope_status gcscope_stats_count(const struct gcscope_stats *stats,
                                   uint32_t counter,
                                   uint64_t *count);

gcscope_status gcscope_stats_set(const struct gcscope_stats *stats,
                                 uint32_t figure,
                                 uint64_t value);

gcscope_status gcscope_stats_figure(const struct gcscope_stats *stats,
                                    uint32_t figure,
                                    uint64_t *value);

// Says whether an overflow of the work stack has yet to be dealt with. They are counted apart.
gcscope_status gcscope_stats_set_overflowed(const struct gcscope_stats *stats, bool overflowed);

// Counts one allocation that owed `due` bytes of tracing and did `paid`.
gcscope_status gcscope_stats_record_tax(const struct gcscope_stats *stats,
                                        uint64_t due,
                                        uint64_t paid);

gcscope_status gcscope_stats_clear_tax(const struct gcscope_stats *stats);

// Clears what belongs to one cycle: the completed modes, the cleaning reason, the threads to scan
// and every counter but that of overflows.
gcscope_status gcscope_stats_reset(const struct gcscope_stats *stats);

// Reports the decision to begin marking, with the reason, target and thresholds in `stats`.
gcscope_status gcscope_marking_begin(const struct gcscope_span *cycle,
                                     const struct gcscope_stats *stats,
                                     uint64_t used,
                                     uint64_t capacity,
                                     const struct gcscope_space_usage *spaces,
                                     size_t count);

// Reports the `gcscope_ending` of marking, before the phases of the final pause and before
// `stats` is reset. `abort_reason` is a `gcscope_abort`, and is read only for aborted marking.
gcscope_status gcscope_marking_end(struct gcscope_span *cycle,
                                   const struct gcscope_stats *stats,
                                   uint32_t ending,
                                   uint32_t abort_reason);

// Adds an output whose callbacks run on the emitter's own thread, a little after the events.
// `on_flush` and `id` may be null.
gcscope_status gcscope_attach(const struct gcscope_emitter *emitter,
                              gcscope_on_event on_event,
                              gcscope_on_flush on_flush,
                              void *context,
                              size_t *id);

// Ends an output. Its callbacks go on until a later `gcscope_flush` has succeeded.
gcscope_status gcscope_detach(const struct gcscope_emitter *emitter, size_t id);

// Describes a status in a few words. Never null.
const char *gcscope_status_text(gcscope_status status);

// Makes a tracker for a goal of at most `max` of pause in any `slice`. With more than `capacity`
// pauses in a slice its figures are too high, and never too low.
gcscope_status gcscope_tracker_new(uint64_t max,
                                   uint64_t slice,
                                   size_t capacity,
                                   struct gcscope_tracker **tracker);

gcscope_status gcscope_tracker_free(struct gcscope_tracker *tracker);

// Adds a pause that was not begun with this tracker.
gcscope_status gcscope_tracker_add(const struct gcscope_tracker *tracker,
                                   uint64_t start,
                                   uint64_t end);

// Gives the pause time in the slice that ends at `now`.
gcscope_status gcscope_tracker_paused(const struct gcscope_tracker *tracker,
                                      uint64_t now,
                                      uint64_t *paused);

// Gives how long after `now` a pause of this `length` can begin and meet the goal.
gcscope_status gcscope_tracker_delay(const struct gcscope_tracker *tracker,
                                     uint64_t now,
                                     uint64_t length,
                                     uint64_t *delay);

// Adds a verbose XML output: to standard error if `path` is null, to one file if `files` is 0, and
// otherwise to that many files of so many `cycles` each. `hook` and `id` may be null.
gcscope_status gcscope_attach_xml(const struct gcscope_emitter *emitter,
                                  const char *path,
                                  uint32_t files,
                                  uint32_t cycles,
                                  gcscope_xml_hook hook,
                                  void *context,
                                  size_t *id);

// Adds an element with `count` attributes, whose names and values alternate in `attributes`.
// Values are escaped. Names consist of ASCII letters, digits, `-` and `_`.
gcscope_status gcscope_children_add(struct gcscope_children *children,
                                    const char *name,
                                    const char *const *attributes,
                                    size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GCSCOPE_EMIT_H */

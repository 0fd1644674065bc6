//! The counters: heap use, and pause time against the goal.

use std::io;

use gcscope_analyze::goal_use_over_time;
use gcscope_model::{GcId, HeapSample, Interval, MILLISECOND, Nanos, PauseGoal, Space};
use rustc_hash::FxHashMap;

use super::canvas::Unit;
use super::pen::Pen;

/// `untimed` says where the pauses without timestamps were put, so that their readings can follow.
pub(super) fn heap(pen: &mut Pen<'_, '_>, untimed: &FxHashMap<GcId, Interval>) -> io::Result<()> {
    let heap = &pen.trace.heap;
    let placed = |sample: &HeapSample| untimed.get(&sample.cycle?);
    let start = |sample: &HeapSample| sample.start.or_else(|| Some(placed(sample)?.start));
    let end = |sample: &HeapSample| sample.end.or_else(|| Some(placed(sample)?.end));
    let point = |time: Option<Nanos>, bytes: u64| time.zip(i64::try_from(bytes).ok());
    let both = |sample: &HeapSample, before, after| {
        point(start(sample), before).into_iter().chain(point(end(sample), after))
    };

    let samples = || heap.rows().iter();
    let used = samples().flat_map(|sample| both(sample, sample.before, sample.after));
    pen.counter("Heap used", Unit::Bytes, used)?;
    let committed = samples().filter_map(|sample| point(end(sample), sample.committed?.get()));
    pen.counter("Heap committed", Unit::Bytes, committed)?;
    let live = samples().filter_map(|sample| point(end(sample), sample.live?.get()));
    pen.counter("Heap live", Unit::Bytes, live)?;
    for &space in Space::ALL {
        let used = heap.iter().flat_map(|(sample, spaces)| {
            let own = spaces.iter().filter(move |used| used.space == space);
            own.flat_map(move |used| both(sample, used.before, used.after))
        });
        pen.counter(&format!("Space used: {}", space.name()), Unit::Bytes, used)?;
    }
    Ok(())
}

pub(super) fn pause_goal(pen: &mut Pen<'_, '_>, asked: Option<PauseGoal>) -> io::Result<()> {
    let trace = pen.trace;
    let name = |goal: PauseGoal, what: &str| {
        let in_ms = |nanos: Nanos| nanos as f64 / MILLISECOND as f64;
        format!("Pause goal {}ms/{}ms: {what}", in_ms(goal.max), in_ms(goal.slice))
    };
    if let Some((goal, span)) = asked.or(trace.info.pause_goal).zip(trace.info.span) {
        let allowed = [(span.start, goal.max), (span.end, goal.max)];
        pen.counter(&name(goal, "allowed"), Unit::Nanoseconds, allowed)?;
        pen.counter(&name(goal, "used"), Unit::Nanoseconds, goal_use_over_time(trace, goal))?;
    }
    let Some(last) = trace.goal_reports.last() else { return Ok(()) };
    let reported = trace.goal_reports.iter().filter_map(|own| Some((own.time?, own.paused)));
    pen.counter(&name(last.goal, "collector's figure"), Unit::Nanoseconds, reported)
}

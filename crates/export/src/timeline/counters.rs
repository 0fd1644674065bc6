//! The counters: heap use, pause time against the goal, CPU, and the general ones.

use std::collections::BTreeMap;
use std::io;

use gcscope_analyze::goal_use_over_time;
use gcscope_model::{
    CpuUse, GcId, HeapSample, Interval, MILLISECOND, Nanos, PauseGoal, SECOND, Space, Unit, Value,
};
use rustc_hash::FxHashMap;

use super::pen::{LazyTrack, Pen};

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
    let used = samples().flat_map(|sample| both(&sample, sample.before, sample.after));
    pen.counter("Heap used", Unit::Bytes, used)?;
    let committed = samples().filter_map(|sample| point(end(&sample), sample.committed?.get()));
    pen.counter("Heap committed", Unit::Bytes, committed)?;
    let live = samples().filter_map(|sample| point(end(&sample), sample.live?.get()));
    pen.counter("Heap live", Unit::Bytes, live)?;
    let goal = samples().filter_map(|sample| point(start(&sample), sample.goal?.get()));
    pen.counter("Heap goal", Unit::Bytes, goal)?;
    for &space in Space::ALL {
        let used = heap.iter().flat_map(|(sample, spaces)| {
            let own = spaces.clone().filter(move |used| used.space == space);
            own.flat_map(move |used| both(&sample, used.before, used.after))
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

/// CPU time in each second, which is the number of busy processors in units of 1 s.
pub(super) fn cpu(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let trace = pen.trace;
    let mut draw = |name, part: fn(&CpuUse) -> Option<Nanos>| {
        let rate = |used: CpuUse| {
            let per_second = (i128::from(part(&used)?) * i128::from(SECOND))
                .checked_div(used.interval.length().into())?;
            Some((used.interval.start, per_second.try_into().ok()?))
        };
        pen.counter(name, Unit::Nanoseconds, trace.cpu.iter().filter_map(rate))
    };
    draw("CPU time per second: GC", |used| used.gc)?;
    draw("CPU time per second: assists", |used| used.assists)?;
    draw("CPU time per second: process", |used| used.process)
}

/// A track for each counter of numbers, and an instant for each sample of words.
pub(super) fn general(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let (trace, mut states) = (pen.trace, LazyTrack::new("States"));
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for sample in &trace.counters {
        let (counter, Some(time)) = (sample.counter, sample.time) else { continue };
        if let Value::Integer(value) = sample.value {
            let owner = sample.owner.label().map(|owner| trace.text(owner));
            let key = (owner, trace.text(counter.name), counter.unit);
            series.entry(key).or_default().push((time, value));
        } else if let Value::Text(words) = sample.value {
            let name = pen.name(counter.name);
            pen.cycle(sample.owner.cycle()).named("of", sample.owner.label());
            states.instant(pen.named("value", Some(words)), time, name)?;
        }
    }
    series.into_iter().try_for_each(|((owner, name, unit), points)| {
        let name = owner.map_or(name.to_owned(), |owner| format!("{owner}: {name}"));
        pen.counter(&name, unit, points)
    })
}

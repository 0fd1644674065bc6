//! The tracks of things that last: the run, its pauses, cycles, safepoints and stalls.

use std::io;

use gcscope_model::{ConcurrentPhase, Extent, GcId, Interval, MAX_TIME, Phase, StallKind};
use rustc_hash::FxHashMap;

use super::canvas::Track;
use super::lanes::{Nesting, extent_of, spread};
use super::pen::{LazyTrack, Pen};
use super::phases::Arrangement;

/// One slice that says what ran, and below it the time that the input has lost.
pub(super) fn run(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let (trace, info) = (pen.trace, &pen.trace.info);
    if let Some(span) = info.span {
        let (track, name) = (pen.track("Run")?, pen.label(info.collector.name()));
        let date = trace.anchor_at(span.start).filter(|anchor| anchor.utc_offset.is_some());
        pen.text("format", Some(info.format.name))
            .text("runtime", info.runtime.as_deref())
            .text("version", info.version.as_deref())
            .integer("pid", info.pid)
            .text("clock", info.clock.map(|clock| clock.name()))
            .integer("start_ns", Some(span.start))
            .integer("start_unix_ns", date.map(|anchor| anchor.unix_at(span.start)))
            .slice(track, span, name)?;
    }
    let gaps = trace.gaps.iter().map(|&gap| (extent_of(gap), Nesting::default(), ()));
    spread(pen, "Lost time", gaps, |pen, track, at, ()| {
        let name = pen.label("Collections may be missing");
        pen.slice(track, at, name)
    })
}

/// Returns where it put each cycle whose pauses have no timestamps.
pub(super) fn pauses(pen: &mut Pen<'_, '_>) -> io::Result<FxHashMap<GcId, Interval>> {
    let mut untimed = FxHashMap::default();
    let (mut arrangement, mut strays) = (Arrangement::default(), Vec::new());
    let rows = pen.trace.pauses.iter().map(|row| (row.0.extent, Nesting::default(), row));
    spread(pen, "Pauses", rows, |pen, track, at, (pause, phases)| {
        if let Some(cycle) = pause.cycle.filter(|_| pause.extent.start.is_none()) {
            untimed.entry(cycle).and_modify(|all: &mut Interval| *all = all.hull(at)).or_insert(at);
        }
        let name = pen.name(pause.label);
        pen.text("kind", Some(pause.kind.name()))
            .cause(pause.cause)
            .cycle(pause.cycle)
            .integer("user_cpu_ns", pause.cpu.map(|cpu| cpu.user))
            .integer("system_cpu_ns", pause.cpu.map(|cpu| cpu.system))
            .position(pause.position)
            .slice(track, at, name)?;
        let phases = Vec::from_iter(phases);
        arrangement.arrange(&phases, at);
        strays.extend(arrangement.strays.iter().map(|&index| {
            let stray = phases[index];
            let start = stray.extent.start.or(Some(at.start));
            let nesting = Nesting { cycle: pause.cycle, depth: stray.depth };
            (Extent::starting_at(start, stray.extent.duration), nesting, stray)
        }));
        arrangement.inside.iter().try_for_each(|&(at, index)| phase(pen, track, at, phases[index]))
    })?;
    spread(pen, "Other phases of pauses", strays, phase)?;
    Ok(untimed)
}

fn phase(pen: &mut Pen<'_, '_>, track: Track, at: Interval, phase: Phase) -> io::Result<()> {
    let (name, duration) = (pen.name(phase.name), phase.extent.duration);
    pen.text("start", phase.extent.start.is_none().then_some("not recorded"))
        .integer("recorded_duration_ns", (at.length() != duration).then_some(duration))
        .slice(track, at, name)
}

/// The cycles that are more than one pause, which is drawn already.
pub(super) fn cycles(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let mut pauses = FxHashMap::<_, u64>::default();
    for pause in pen.trace.pauses.rows() {
        *pauses.entry(pause.cycle).or_default() += 1;
    }
    let cycles = pen.trace.cycles.iter().filter(|cycle| {
        let pauses = pauses.get(&cycle.id).copied().unwrap_or(0);
        cycle.concurrent || pauses == 0 || pauses > 1 && cycle.id.is_some()
    });
    let rows = cycles.filter_map(|cycle| {
        let known = cycle.start.or(cycle.end)?;
        let at = Interval::new(known, cycle.end.unwrap_or(known));
        Some((extent_of(at), Nesting::default(), cycle))
    });
    spread(pen, "Cycles", rows, |pen, track, at, cycle| {
        let name = pen.name(cycle.label);
        pen.cycle(cycle.id)
            .text("scope", Some(cycle.scope.name()))
            .cause(cycle.cause)
            .text("outcome", Some(cycle.outcome.name()))
            .text("start", cycle.start.is_none().then_some("not recorded"))
            .text("end", cycle.end.is_none().then_some("not recorded"))
            .position(cycle.position)
            .slice(track, at, name)
    })
}

/// Rounded times would make a cycle's steps seem to overlap, so they are fitted as a pause's are.
pub(super) fn concurrent_phases(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let row =
        |own: ConcurrentPhase| (own.extent, Nesting { cycle: own.cycle, depth: own.depth }, own);
    let mut rows: Vec<_> = pen.trace.concurrent_phases.iter().map(row).collect();
    let group = |(extent, nesting, _): &(Extent, Nesting, _)| extent.start.map(|_| nesting.cycle);
    rows.sort_by_key(group);
    let (mut arrangement, mut phases) = (Arrangement::default(), Vec::new());
    for cycle in rows.chunk_by_mut(|first, second| group(first) == group(second)) {
        let Some(start) = cycle.iter().filter_map(|(extent, ..)| extent.start).min() else {
            continue;
        };
        phases.clear();
        phases
            .extend(cycle.iter().map(|(extent, _, own)| Phase::new(*extent, own.name, own.depth)));
        arrangement.arrange(&phases, Interval::new(start, MAX_TIME));
        arrangement.inside.iter().for_each(|&(at, index)| cycle[index].0 = extent_of(at));
    }
    spread(pen, "Concurrent phases", rows, |pen, track, at, own| {
        pen.cycle(own.cycle).position(own.position);
        phase(pen, track, at, Phase::new(own.extent, own.name, own.depth))
    })
}

pub(super) fn safepoints(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let rows = pen.trace.safepoints.iter().map(|stop| (stop.extent, Nesting::default(), stop));
    spread(pen, "Safepoints", rows, |pen, track, at, stop| {
        let name = pen.label(stop.operation.map_or("Safepoint", |name| pen.trace.text(name)));
        pen.integer("for_gc", Some(stop.for_gc)).position(stop.position).slice(track, at, name)?;
        let Some(wait) = stop.time_to_safepoint.filter(|&wait| wait > 0) else { return Ok(()) };
        let name = pen.label("Time to safepoint");
        pen.slice(track, Interval::new(at.start, at.start + wait.min(at.length())), name)
    })
}

pub(super) fn stalls(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let stalls = pen.trace.stalls.iter();
    let waits = stalls.clone().filter(|stall| !stall.kind.is_summed());
    let rows = waits.map(|stall| (stall.extent, Nesting::default(), stall));
    spread(pen, "Stalls", rows, |pen, track, at, stall| {
        let relocation = stall.kind == StallKind::Relocation;
        let name = pen.label(if relocation { "Relocation stall" } else { "Allocation stall" });
        pen.named("thread", stall.thread).position(stall.position).slice(track, at, name)
    })?;
    // A sum of many delays was never one stretch of time.
    let (mut pacing, mut marking) =
        (LazyTrack::new("Pacing"), LazyTrack::new("Marking by the program"));
    for stall in stalls.filter(|stall| stall.kind.is_summed()) {
        let Some(time) = stall.extent.end() else { continue };
        let (track, name) = match stall.kind {
            StallKind::Assist => (&mut marking, "Assists"),
            StallKind::MarkingSteps => (&mut marking, "Marking steps"),
            _ => (&mut pacing, "Pacing delays"),
        };
        let name = pen.label(name);
        pen.named("thread", stall.thread).integer("total_ns", Some(stall.extent.duration));
        track.instant(pen.position(stall.position), time, name)?;
    }
    Ok(())
}

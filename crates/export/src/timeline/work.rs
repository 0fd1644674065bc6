//! A track for each worker's packets, with the stages they belong to and the runtime's marks.

use std::collections::BTreeMap;
use std::io;

use gcscope_analyze::{WorkerStates, critical_steps, short_type};
use gcscope_model::{Attribute, Extent, Interval, Mark, Name, Nanos, Packet};
use rustc_hash::FxHashMap;

use super::canvas::{Label, Track};
use super::lanes::{Nesting, extent_of, spread};
use super::pen::{LazyTrack, Pen};
use super::states;
use crate::mmtk_log::wrap_up_duration;

pub(super) fn draw(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    requests(pen)?;
    stages(pen)?;
    steps(pen)?;
    critical_path(pen)?;
    let mut states = states::Tracks::default();
    let workers = packets(pen, &mut states)?;
    states.draw(pen)?;
    let mut others = LazyTrack::new("Marks");
    for (mark, attributes) in pen.trace.marks.iter() {
        if mark.opens_stage
            || mark.pause_delay.is_some()
            || wrap_up_duration(pen.trace, mark, attributes).is_some()
        {
            continue;
        }
        let name = pen.name(mark.name);
        pen.cycle(mark.cycle).attributes(attributes);
        match mark.thread.and_then(|thread| workers.get(&thread)) {
            Some(&track) => pen.instant(track, mark.time, name)?,
            None => others.instant(pen.integer("thread", mark.thread), mark.time, name)?,
        }
    }
    Ok(())
}

fn mark_as_slice(
    pen: &mut Pen<'_, '_>,
    track: Track,
    at: Interval,
    (mark, attributes): (&Mark, &[Attribute]),
) -> io::Result<()> {
    let name = pen.name(mark.name);
    pen.cycle(mark.cycle).integer("thread", mark.thread).attributes(attributes);
    pen.slice(track, at, name)
}

/// From each request for a pause to its start.
fn requests(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let rows = pen.trace.marks.iter().filter_map(|row @ (mark, _)| {
        let at = Interval::new(mark.time, mark.time.saturating_add(mark.pause_delay?));
        Some((extent_of(at), Nesting::default(), row))
    });
    spread(pen, "Pause requests", rows, mark_as_slice)
}

/// MMTk marks the last step of a pause as it ends, with its length.
fn steps(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let trace = pen.trace;
    let rows = trace.marks.iter().filter_map(|row @ (mark, attributes)| {
        let extent = Extent::ending_at(Some(mark.time), wrap_up_duration(trace, mark, attributes)?);
        Some((extent, Nesting::default(), row))
    });
    spread(pen, "Serial steps", rows, mark_as_slice)
}

/// A stage lasts until the next one opens or its pause ends. Outside a pause, its end is unknown.
fn stages(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let mut stages: Vec<_> = pen.trace.marks.iter().filter(|(mark, _)| mark.opens_stage).collect();
    if stages.is_empty() {
        return Ok(());
    }
    stages.sort_by_key(|(mark, _)| mark.time);
    let pauses = pen.trace.pauses.rows().iter();
    let mut pauses: Vec<Interval> = pauses.filter_map(|pause| pause.extent.interval()).collect();
    pauses.sort_unstable();
    let rows = stages.iter().enumerate().map(|(index, &row @ (mark, _))| {
        let begun = &pauses[..pauses.partition_point(|pause| pause.start <= mark.time)];
        let next = stages.get(index + 1).map_or(Nanos::MAX, |(next, _)| next.time);
        let end = begun.last().map_or(mark.time, |pause| pause.end.min(next));
        (extent_of(Interval::new(mark.time, end)), Nesting::default(), row)
    });
    spread(pen, "Stages", rows, mark_as_slice)
}

/// Its slices have names of their own, so that a query for a type of packet finds each packet once.
fn critical_path(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let (steps, mut names) = (critical_steps(pen.trace), FxHashMap::default());
    let rows = steps.iter().map(|step| (extent_of(step.interval), Nesting::default(), step));
    spread(pen, "Critical path", rows, |pen, track, at, step| {
        let name = *names.entry(step.packet_type).or_insert_with(|| {
            pen.label(&format!("critical: {}", short_type(pen.trace.text(step.packet_type))))
        });
        pen.integer("worker", Some(step.worker)).slice(track, at, name)
    })
}

/// Follows one worker's packets to see whether they can be drawn as they come.
#[derive(Default)]
struct Order {
    /// The packets that may still be open, the outermost first.
    open: Vec<Packet>,
    broken: bool,
}

impl Order {
    fn follow(&mut self, packet: Packet) {
        let Interval { start, end, .. } = packet.interval;
        self.broken |= self.open.last().is_some_and(|last| start < last.interval.start);
        while self.open.pop_if(|open| self.broken || open.interval.end <= start).is_some() {}
        self.broken |= (self.open.last())
            .is_some_and(|parent| end > parent.interval.end || parent.depth >= packet.depth);
        self.open.push(packet);
    }
}

/// Returns the track of each worker. Packets come by the million, so only a worker whose packets
/// are out of order has them gathered and sorted.
fn packets(
    pen: &mut Pen<'_, '_>,
    states: &mut states::Tracks,
) -> io::Result<FxHashMap<u32, Track>> {
    let packets = &pen.trace.packets;
    let mut orders = BTreeMap::<u32, Order>::new();
    packets.iter().for_each(|(packet, _)| orders.entry(packet.worker).or_default().follow(packet));
    let track_name = |worker: u32| format!("Worker {worker}");
    let mut tracks = FxHashMap::default();
    for (&worker, _) in orders.iter().filter(|(_, order)| !order.broken) {
        tracks.insert(worker, pen.track(&track_name(worker))?);
        states.add(pen, worker)?;
    }

    let splits = WorkerStates::of(pen.trace);
    let mut short_names = FxHashMap::<Name, Label>::default();
    let mut draw = |pen: &mut Pen<'_, '_>, track, at, (packet, attributes): (Packet, _)| {
        let short = *short_names
            .entry(packet.name)
            .or_insert_with(|| pen.label(short_type(pen.trace.text(packet.name))));
        pen.named("type", Some(packet.name)).cycle(packet.cycle).attributes(attributes);
        if let Some(split) = splits.during(packet) {
            let any = |time: Nanos| Some(time).filter(|&time| time > 0);
            pen.integer("running_ns", Some(split.running))
                .integer("blocked_ns", any(split.blocked));
            pen.integer("waiting_for_cpu_ns", any(split.without_cpu()));
            pen.integer("throttled_ns", any(split.throttled));
        }
        pen.slice(track, at, short)
    };
    let mut unordered = BTreeMap::<u32, Vec<_>>::new();
    for row @ (packet, _) in packets.iter() {
        match tracks.get(&packet.worker) {
            Some(&track) => draw(pen, track, packet.interval, row)?,
            None => {
                let nesting = Nesting { cycle: None, depth: packet.depth };
                let rows = unordered.entry(packet.worker).or_default();
                rows.push((extent_of(packet.interval), nesting, row));
            }
        }
    }
    for (worker, rows) in unordered {
        spread(pen, &track_name(worker), rows, |pen, track, at, row| {
            tracks.entry(worker).or_insert(track);
            draw(pen, track, at, row)
        })?;
        states.add(pen, worker)?;
    }
    Ok(tracks)
}

//! The instants at which the collector reports a decision or trouble, or the input is damaged.

use std::io;

use gcscope_model::{MarkingEnd, Nanos, Position};

use super::pen::{LazyTrack, Pen};

pub(super) fn draw(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let (trace, mut track) = (pen.trace, LazyTrack::new("Events"));
    let mut event = |name: &str,
                     time: Option<Nanos>,
                     position: Position,
                     describe: &dyn Fn(&mut Pen<'_, '_>)| {
        let Some(time) = time else { return Ok(()) };
        let name = pen.label(name);
        describe(pen);
        track.instant(pen.position(position), time, name)
    };
    for incident in &trace.incidents {
        event(incident.kind.name(), incident.time, incident.position, &|pen| {
            pen.cycle(incident.cycle);
        })?;
    }
    for marking in &trace.markings {
        if let Some(kickoff) = marking.kickoff {
            event("marking-kickoff", marking.start, marking.position, &|pen| {
                pen.cycle(marking.cycle)
                    .named("reason", Some(kickoff.reason.label))
                    .integer("free_bytes", kickoff.free);
            })?;
        }
        let (name, reason) = match marking.ending {
            Some(MarkingEnd::Halted(reason)) => ("marking-halted", reason.label),
            Some(MarkingEnd::Aborted(reason)) => ("marking-aborted", reason.label),
            _ => continue,
        };
        event(name, marking.end, marking.position, &|pen| {
            pen.cycle(marking.cycle).named("reason", Some(reason));
        })?;
    }
    for percolation in &trace.percolations {
        event("percolation", percolation.time, percolation.position, &|pen| {
            pen.named("reason", Some(percolation.reason.label));
        })?;
    }
    for compaction in &trace.compactions {
        event("compaction", compaction.time, compaction.position, &|pen| {
            pen.named("reason", compaction.reason).integer("moved_bytes", compaction.moved);
        })?;
    }
    for batch in &trace.pause_batches {
        event("pauses-in-sum", batch.time, batch.position, &|pen| {
            pen.integer("count", Some(batch.count))
                .integer("mean_ns", Some(batch.mean))
                .integer("max_ns", Some(batch.max));
        })?;
    }
    for damage in trace.damage.iter().filter(|damage| damage.kind.affects_figures()) {
        // Damage of unknown time must still be seen.
        let time = damage.time.or(trace.info.span.map(|span| span.start)).or(Some(0));
        event(damage.kind.name(), time, damage.position, &|pen| {
            pen.integer("count", Some(damage.count))
                .text("time", damage.time.is_none().then_some("not recorded"));
        })?;
    }
    Ok(())
}

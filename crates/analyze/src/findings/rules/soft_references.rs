//! Soft references keep the heap full until a last collection clears them.

use gcscope_model::figures::{bytes, times};
use gcscope_model::{Remedy, Signal, Trait};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies};
use crate::findings::longest::Longest;
use crate::findings::{Severity, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::SoftReferences))?;
    run.require(Signal::Heap)?;
    let is_certain = !run.occupancy.freed_on_retry.is_empty();
    let freed_on_retry =
        if is_certain { &run.occupancy.freed_on_retry } else { &run.occupancy.freed_after_cycles };
    let Some((_, last)) = freed_on_retry.last().filter(|_| is_certain || freed_on_retry.len() >= 3)
    else {
        return Ok(None);
    };
    let freed: Longest<_> = freed_on_retry
        .iter()
        .map(|it| (it.1.before.saturating_sub(it.1.after).cast_signed(), it))
        .collect();
    let evidence = freed.examples().map(cite::full_collection).collect();
    let (times, left) = (times(freed.count), bytes(last.after));
    let summary = match is_certain {
        true => format!(
            "The heap filled up {times}, and came back down to {left} only when the collector \
             cleared all soft references. This is a cache with no limit of its own, not a leak."
        ),
        false => format!(
            "The heap filled up {times} with data that concurrent cycles found alive, and that a \
             full collection then freed, leaving {left}. That is how a cache of soft references behaves."
        ),
    };
    // They should go long before the heap has filled again.
    let time_to_fill = run.length() / (freed.count.cast_signed() + 1);
    Ok(Some(DraftFinding {
        remedies: vec![
            Remedy::ExpireSoftReferences(time_to_fill / 10),
            Remedy::ByHand("Give the cache a size limit, in place of soft references"),
        ],
        ..DraftFinding::new(Severity::Warning, summary, evidence)
    }))
}

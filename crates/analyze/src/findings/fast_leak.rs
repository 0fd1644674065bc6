//! A heap that filled too fast for its growth to be judged: a leak fits as well as a heap too small.

use gcscope_model::{HeapSample, Nanos, SECOND};

use super::ceiling::Ceiling;
use super::context::Context;
use super::growth::{Growth, MIN_GROWTH};
use super::occupancy::{Reading, cite_use, held};
use super::{Check, Finding};

/// A level that held for this long, and for a fifth of the run, is no leak.
const SETTLING: Nanos = 5 * SECOND;

/// Says so in the finding that would otherwise blame the heap's size alone. Returns which that is.
pub(super) fn mention(run: &Context<'_>, findings: &mut [Finding]) -> Option<Check> {
    let blames_size = |found: &&mut Finding| match found.id {
        _ if found.cause.is_some() => false,
        Check::HeapExhausted => run.occupancy.exhausted,
        // A collector at its limit collects all the time, so a leak would have shown.
        id => {
            id == Check::CrowdedHeap
                && !run.occupancy.ceiling.is_some_and(Ceiling::is_pressed_against)
        }
    };
    let finding = findings.iter_mut().find(blames_size)?;
    let rise = last_rise(run)?;
    finding.summary +=
        &format!(" The data in use grew {}, so this may also be a fast leak.", rise.describe());
    finding.evidence.push(cite_use(rise.first));
    Some(finding.id)
}

/// The rise that ended in exhaustion, or that the input ends too soon after.
fn last_rise(run: &Context<'_>) -> Option<Growth> {
    let (occupancy, ceiling) = (&run.occupancy, run.occupancy.ceiling?);
    let top: &Reading = occupancy.first_at_top(ceiling.bytes).or(occupancy.readings.last())?;
    let settling = SETTLING.max(run.length() / 5);
    let is_recent = |sample: &HeapSample| {
        top.sample.end.zip(sample.end).is_none_or(|(top, time)| top - time <= settling)
    };
    let all = run.view.samples();
    let before = all.take_while(|&sample| sample != top.sample);
    let lowest = before.filter(is_recent).min_by_key(|&sample| held(sample))?;
    let rise = Growth { first: lowest, middle: lowest, last: top.sample };
    (ceiling.share(rise.bytes()) >= MIN_GROWTH).then_some(rise)
}

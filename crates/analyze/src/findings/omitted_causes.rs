//! Keeps checks from passing on an input that shows collections, but not what went wrong in them.

use gcscope_model::Trait;

use super::Check;
use super::context::Context;
use super::draft::{Assessment, Skip};

/// Turns a pass for want of evidence into a skip.
pub(super) fn qualify(check: Check, run: &Context<'_>, found: Assessment) -> Assessment {
    let Some(remedy) = run.info.causes_omitted else { return found };
    let missing = match found {
        Ok(None) => missing(check, run),
        Err(Skip::Lacks(missing, _)) => Some(missing),
        _ => None,
    };
    missing.map_or(found, |missing| Err(Skip::Lacks(missing, Some(remedy))))
}

/// What would be a warning in itself, and could have happened unseen.
pub(super) fn doubt(run: &Context<'_>) -> Option<String> {
    run.info.causes_omitted?;
    let check = match () {
        () if run.has(Trait::EvacuationCanFail) => Check::EvacuationFailure,
        () if run.has(Trait::PacesAndDegenerates) => Check::AllocationPacing,
        () => return None,
    };
    missing(check, run).map(|missing| format!("{missing} are not recorded"))
}

fn missing(check: Check, run: &Context<'_>) -> Option<&'static str> {
    const CAUSES: &str = "the causes of collections";
    let has_cycles = run.cycles().any(|cycle| cycle.concurrent);
    let has_collected = run.report.pauses.as_ref().is_none_or(|pauses| pauses.count > 0);
    match check {
        _ if !has_collected => None,
        Check::EvacuationFailure => (!had_room_to_copy(run)).then_some("evacuation failures"),
        Check::AllocationPacing => Some("pacing delays"),
        Check::WorkStackOverflow => has_cycles.then_some("the steps of marking"),
        Check::HumongousAllocation | Check::GcLocker => Some(CAUSES),
        Check::ExplicitGc | Check::CodeCachePressure => has_cycles.then_some(CAUSES),
        Check::MetaspacePressure => {
            (has_cycles && !run.has(Trait::FlexibleGenerations)).then_some(CAUSES)
        }
        _ => None,
    }
}

/// A collection that fails has filled all that was free, so at least that much is in use after it.
fn had_room_to_copy(run: &Context<'_>) -> bool {
    let needs = run.view.samples().map(|sample| sample.before.saturating_add(sample.after));
    needs.max().zip(run.info.heap_max).is_some_and(|(need, max)| need < max - max / 10)
}

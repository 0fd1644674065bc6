//! Keeps checks from passing on an input that shows collections, but not what went wrong in them.

use super::Check;
use super::case::{Assessment, Case, Skip};
use super::family::Family;
use super::occupancy::samples;

/// Turns a pass for want of evidence into a skip.
pub(super) fn qualify<'a>(check: Check, case: &Case<'_>, found: Assessment<'a>) -> Assessment<'a> {
    let Some(remedy) = case.info.causes_omitted else { return found };
    let missing = match found {
        Ok(None) => missing(check, case),
        Err(Skip::Lacks(missing, _)) => Some(missing),
        _ => None,
    };
    missing.map_or(found, |missing| Err(Skip::Lacks(missing, Some(remedy))))
}

/// What would be a warning in itself, and could have happened unseen.
pub(super) fn doubt(case: &Case<'_>) -> Option<String> {
    case.info.causes_omitted?;
    let check = match case.family {
        Family::G1 => Check::EvacuationFailure,
        Family::Shenandoah => Check::DegeneratedCycle,
        _ => return None,
    };
    missing(check, case).map(|missing| format!("{missing} are not recorded"))
}

fn missing(check: Check, case: &Case<'_>) -> Option<&'static str> {
    const CAUSES: &str = "the causes of collections";
    let has_cycles = case.cycles().any(|cycle| cycle.concurrent);
    let has_collected = case.report.pauses.as_ref().is_none_or(|pauses| pauses.count > 0);
    match check {
        _ if !has_collected => None,
        Check::EvacuationFailure => (!had_room_to_copy(case)).then_some("evacuation failures"),
        Check::DegeneratedCycle => Some("pacing delays"),
        Check::WorkStackOverflow => has_cycles.then_some("the steps of marking"),
        Check::HumongousAllocation | Check::GcLocker => Some(CAUSES),
        Check::ExplicitGc => has_cycles.then_some(CAUSES),
        Check::MetaspacePressure => (has_cycles && case.family != Family::G1).then_some(CAUSES),
        _ => None,
    }
}

/// A collection that fails has filled all that was free, so at least that much is in use after it.
fn had_room_to_copy(case: &Case<'_>) -> bool {
    let needs = samples(case.view).map(|(sample, _)| sample.before.saturating_add(sample.after));
    needs.max().zip(case.info.heap_max).is_some_and(|(need, max)| need < max - max / 10)
}

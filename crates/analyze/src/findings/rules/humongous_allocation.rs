//! Objects too large for a region force collections, or fill the heap.

use gcscope_model::figures::{bytes, count, counted, whole_percent};
use gcscope_model::{
    CauseKind, IncidentKind, PauseKind, Remedy, SECOND, Signal, Space, SpaceUse, Trait,
};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::EXAMPLES;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::HumongousObjects))?;
    run.require(Signal::Pauses)?;
    let all = run.total_of(&[PauseKind::Young, PauseKind::Mixed, PauseKind::Full]).0;
    let (_, pauses) = run.caused_by(&[CauseKind::HumongousAllocation]);
    let caused = pauses.len() as u64;
    let is_common = caused >= 3 && caused > all / 10;
    let peak = run.space(Space::Humongous).map(|found| found.peak);
    let half =
        peak.zip(run.occupancy.ceiling).filter(|&(peak, ceiling)| ceiling.share(peak) >= 0.5);

    let (mut sentences, mut evidence) = (Vec::new(), Vec::new());
    if is_common {
        let size =
            run.info.region_size.map_or("half a region".to_owned(), |region| bytes(region / 2));
        sentences.push(format!(
            "Objects of {size} or more set off {} of {}.",
            count(caused),
            counted(all.max(caused), "collection")
        ));
        evidence = cite::pauses(run, &pauses);
    }
    if let Some((peak, ceiling)) = half {
        sentences.push(format!(
            "Humongous objects took up to {} of {}.",
            whole_percent(ceiling.share(peak)),
            ceiling.describe()
        ));
        let at_peak = |found: SpaceUse| {
            found.space == Space::Humongous && found.before.max(found.after) == peak
        };
        let sample = run.view.heap().find(|(_, spaces)| spaces.clone().any(at_peak));
        evidence.truncate(EXAMPLES - 1);
        evidence.extend(sample.map(|(sample, _)| {
            cite::instant(
                format!("{} in humongous regions", bytes(peak)),
                sample.position,
                sample.start,
            )
        }));
    }
    // Most are reclaimed cheaply, but each collection that they set off also starts marking.
    let drives_collector = caused >= 10.max(all / 3) && run.recurs_every(2 * SECOND, caused);
    let crowds_out =
        half.is_some() && run.incidents(IncidentKind::EvacuationFailure).next().is_some();
    let harm = run.weigh_pauses(&pauses, AVOIDABLE);
    if evidence.is_empty() || harm.is_negligible && !drives_collector && !crowds_out {
        return Ok(None);
    }
    let severity = harm.severity.max(warning_if(drives_collector || crowds_out));
    let reuse = Remedy::ByHand("Split the large arrays and buffers, or reuse them");
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: larger_regions(run).into_iter().chain([reuse]).collect(),
        ..DraftFinding::new(severity, sentences.join(" "), evidence)
    }))
}

/// Up to eight times the size, while the heap keeps sixteen regions or more.
fn larger_regions(run: &Context<'_>) -> Option<Remedy> {
    let heap = run.info.heap_max.or(run.report.heap.as_ref()?.committed_peak)?;
    // Left to itself, the collector makes about 2,048 of them.
    let now = run.info.region_size.unwrap_or((heap / 2048).max(1 << 20));
    let larger = 1 << now.saturating_mul(8).min(heap / 16).checked_ilog2()?;
    (larger > now).then_some(Remedy::LargerRegions(larger))
}

//! Objects too large for G1's young generation force collections, or fill the heap.

use gcscope_model::{CauseKind, IncidentKind, PauseKind, SECOND, Signal, Space, SpaceUse};

use crate::figures::{bytes, count, counted, percent};
use crate::findings::advice::{MEBIBYTE, size};
use crate::findings::case::{Assessment, Case, Draft, applies, warning_if};
use crate::findings::cite;
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::occupancy::samples;
use crate::findings::tally::EXAMPLES;

/// Larger regions need JDK 18.
const LARGEST_REGION: u64 = 32 * MEBIBYTE;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    applies(case.family == Family::G1)?;
    case.require(Signal::Pauses)?;
    let all = case.total_of(&[PauseKind::Young, PauseKind::Mixed, PauseKind::Full]).0;
    let (_, caused) = case.caused_by(|cause| cause.kind == CauseKind::HumongousAllocation);
    let is_common = caused.count >= 3 && caused.count > all / 10;
    let mut spaces = case.report.heap.iter().flat_map(|heap| &heap.spaces);
    let peak = spaces.find(|found| found.space == Space::Humongous).map(|found| found.peak);
    let half =
        peak.zip(case.occupancy.ceiling).filter(|&(peak, ceiling)| ceiling.share(peak) >= 0.5);

    let (mut sentences, mut evidence) = (Vec::new(), Vec::new());
    if is_common {
        let size =
            case.info.region_size.map_or("half a region".to_owned(), |region| bytes(region / 2));
        sentences.push(format!(
            "Objects of {size} or more set off {} of {}.",
            count(caused.count),
            counted(all.max(caused.count), "collection")
        ));
        evidence = cite::pauses(case, &caused);
    }
    if let Some((peak, ceiling)) = half {
        sentences.push(format!(
            "Humongous objects took up to {} of {}.",
            percent(ceiling.share(peak)),
            ceiling.describe()
        ));
        let at_peak = |found: &SpaceUse| {
            found.space == Space::Humongous && found.before.max(found.after) == peak
        };
        let sample = samples(case.view).find(|(_, spaces)| spaces.iter().any(at_peak));
        evidence.truncate(EXAMPLES - 1);
        evidence.extend(sample.map(|(sample, _)| {
            cite::instant(
                format!("{} in humongous regions", bytes(peak)),
                sample.position,
                sample.start,
            )
        }));
    }
    if evidence.is_empty() {
        return Ok(None);
    }
    // G1 reclaims most of them cheaply, but each collection that they set off also starts marking.
    let drives_collector =
        caused.count >= 5.max(all / 3) && case.recurs_every(2 * SECOND, caused.count);
    let crowds_out =
        half.is_some() && case.incidents(IncidentKind::EvacuationFailure).next().is_some();
    let region = larger_region(case);
    let step = format!(
        "Regions can be made larger, so that objects under {} are ordinary",
        bytes(region.unwrap_or(0) / 2)
    );
    Ok(Some(Draft {
        severity: warning_if(
            is_common && case.is_costly(&caused) || drives_collector || crowds_out,
        ),
        cost: (caused.count > 0).then_some(caused.total),
        summary: sentences.join(" "),
        evidence,
        advice: case
            .advice()
            .say("Split or reuse the large arrays and buffers")
            .offer_at(&step, Flag::RegionSize, region.map(size))
            .say_if(case.info.region_size.is_none(), "Larger regions make fewer objects humongous"),
        blamed: Vec::new(),
    }))
}

/// Up to eight times the size, while the heap keeps sixteen regions or more.
fn larger_region(case: &Case<'_>) -> Option<u64> {
    let now = case.info.region_size?;
    let heap = case.info.heap_max.or(case.report.heap.as_ref()?.committed_peak)?;
    let limit =
        if *case.info.releases.start() >= 18 { 16 * LARGEST_REGION } else { LARGEST_REGION };
    let larger = 1 << now.saturating_mul(8).min(heap / 16).min(limit).checked_ilog2()?;
    (larger > now).then_some(larger)
}

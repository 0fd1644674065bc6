//! The heap ran out, or full collections no longer free anything.

use gcscope_model::figures::{bytes, counted, whole_percent};
use gcscope_model::{CauseKind, IncidentKind, Remedy, Signal};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding};
use crate::findings::longest::by_duration;
use crate::findings::{Check, Severity, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let occupancy = &run.occupancy;
    let errors = run.incidents(IncidentKind::OutOfMemory);
    let errors = errors.filter(|found| found.space.is_none() && occupancy.has_error);
    let excessive = run.incidents(IncidentKind::ExcessiveGc);
    let causes =
        run.report.pauses.iter().flat_map(|pauses| &pauses.by_cause).filter_map(|it| it.key);
    let is_emergency =
        |cause: gcscope_model::Cause| cause.last_resort && cause.kind == CauseKind::Allocation;
    let mut emergencies = Vec::new();
    if causes.into_iter().any(is_emergency) {
        emergencies = run.caused_by(&[CauseKind::Allocation]).1;
        emergencies.retain(|pause| pause.cause.is_some_and(is_emergency));
    }

    let (mut sentences, mut evidence) = (Vec::new(), Vec::new());
    if let count @ 1.. = errors.clone().count() as u64 {
        sentences.push(format!("The program got {}.", counted(count, "out-of-memory error")));
        evidence.extend(cite::incidents("out of memory", errors.take(1)));
    }
    if let (Some(last @ (_, sample)), Some(ceiling)) = (occupancy.futile.last(), occupancy.ceiling)
    {
        sentences.push(format!(
            "{} in a row freed almost nothing, and the data still filled {} of {}.",
            counted(occupancy.futile.len() as u64, run.terms.full_collection),
            whole_percent(ceiling.share(sample.after)),
            ceiling.describe()
        ));
        evidence.push(cite::full_collection(last));
    }
    let retried = occupancy
        .retried
        .filter(|_| occupancy.futile.is_empty() && occupancy.freed_on_retry.is_empty());
    if let Some((pause, sample)) = retried {
        sentences.push(format!(
            "A full collection was repeated at once with only {} in use. One allocation was too \
             large for the room left, and probably ended in an out-of-memory error.",
            bytes(sample.after)
        ));
        evidence.push(cite::pause_as("the last try before an error".to_owned(), pause));
    }
    if excessive.clone().next().is_some() {
        let warning =
            "The collector warned that it takes nearly all the time and frees almost nothing.";
        sentences.push(warning.to_owned());
        evidence.extend(cite::incidents("excessive GC activity", excessive.take(1)));
    }
    if !emergencies.is_empty() {
        sentences.push(format!(
            "{} followed one that freed too little.",
            counted(emergencies.len() as u64, "emergency collection")
        ));
        evidence.extend(cite::pauses(run, &emergencies).into_iter().take(1));
    }
    if evidence.is_empty() {
        return run.require(Signal::Heap).map(|()| None);
    }
    let wasted =
        by_duration(occupancy.futile.iter().map(|&(pause, _)| pause).chain(emergencies)).total;
    let was_locked_out =
        occupancy.futile.is_empty() && run.incidents(IncidentKind::GcLockerGaveUp).next().is_some();
    let next = match retried {
        Some(_) => Remedy::ByHand("Look for one very large array or buffer"),
        None => Remedy::FindHeapContents,
    };
    let severity = if occupancy.exhausted { Severity::Critical } else { Severity::Warning };
    Ok(Some(DraftFinding {
        cost: (wasted > 0).then_some(wasted),
        remedies: [run.more_room(), vec![next]].concat(),
        gain: Some("That should cure it, unless the data keeps growing.".to_owned()),
        blamed: was_locked_out.then_some(Check::GcLocker).into_iter().collect(),
        ..DraftFinding::new(severity, sentences.join(" "), evidence)
    }))
}

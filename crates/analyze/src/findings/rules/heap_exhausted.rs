//! The heap ran out, or full collections no longer free anything.

use gcscope_model::{CauseKind, IncidentKind, Signal};

use crate::figures::{bytes, counted, percent};
use crate::findings::case::{Assessment, Case, Draft, by_duration, critical_if};
use crate::findings::flags::Flag;
use crate::findings::{Check, cite};

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let errors = case.incidents(IncidentKind::OutOfMemory).filter(|found| found.space.is_none());
    let excessive = case.incidents(IncidentKind::ExcessiveGc);
    let (_, emergencies) =
        case.caused_by(|cause| cause.last_resort && cause.kind == CauseKind::Allocation);
    let futile = &case.occupancy.futile;

    let (mut sentences, mut evidence) = (Vec::new(), Vec::new());
    if let count @ 1.. = errors.clone().count() as u64 {
        sentences.push(format!("{} failed for lack of memory.", counted(count, "allocation")));
        evidence.extend(cite::incidents("out of memory", errors.take(1)));
    }
    if let (Some((pause, sample)), Some(ceiling)) = (futile.last(), case.occupancy.ceiling) {
        sentences.push(format!(
            "{} in a row each freed under 5%, and left {} of {} in use.",
            counted(futile.len() as u64, "full collection"),
            percent(ceiling.share(sample.after)),
            ceiling.describe()
        ));
        let text = format!(
            "a full collection went from {} to {}",
            bytes(sample.before),
            bytes(sample.after)
        );
        evidence.push(cite::pause_as(text, pause));
    }
    let retried = case.occupancy.retried.filter(|_| futile.is_empty());
    if let Some((pause, sample)) = retried {
        sentences.push(format!(
            "A full collection was repeated at once with only {} in use: one allocation was too \
             large for the heap, and probably ended in an OutOfMemoryError.",
            bytes(sample.after)
        ));
        evidence.push(cite::pause_as("the last try before an error".to_owned(), pause));
    }
    if excessive.clone().next().is_some() {
        sentences.push(
            "The collector warned that it takes nearly all the time and frees almost nothing."
                .to_owned(),
        );
        evidence.extend(cite::incidents("excessive GC activity", excessive.take(1)));
    }
    if emergencies.count > 0 {
        sentences.push(format!(
            "{} followed one that freed too little.",
            counted(emergencies.count, "emergency collection")
        ));
        evidence.extend(cite::pauses(case, &emergencies).into_iter().take(1));
    }
    if evidence.is_empty() {
        return case.require(Signal::Heap).map(|()| None);
    }
    let wasted =
        by_duration(futile.iter().map(|&(pause, _)| pause)).total.saturating_add(emergencies.total);
    let was_locked_out =
        futile.is_empty() && case.incidents(IncidentKind::GcLockerGaveUp).next().is_some();
    Ok(Some(Draft {
        severity: critical_if(case.occupancy.exhausted),
        cost: (wasted > 0).then_some(wasted),
        summary: sentences.join(" "),
        evidence,
        advice: case
            .advice()
            .say_if(retried.is_some(), "Look for one very large array or buffer")
            .say_with("Take a heap dump to see what fills the heap", Flag::HeapDump, Some(""))
            .larger_heap("If the program needs all of it, enlarge the heap"),
        blamed: was_locked_out.then_some(Check::GcLocker).into_iter().collect(),
    }))
}

//! Marking ran out of room to note what it had still to visit.

use gcscope_model::{Coverage, IncidentKind, Signal, Vm};

use crate::figures::counted;
use crate::findings::case::{Assessment, Case, Draft, Skip, applies, warning_if};
use crate::findings::cite;
use crate::findings::family::Family;
use crate::findings::flags::{Flag, is_set};

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let overflows = case.incidents(IncidentKind::MarkStackOverflow);
    let times = overflows.clone().count() as u64;
    let cycles = case.report.concurrent.as_ref().map_or(0, |concurrent| concurrent.cycles);
    if times == 0 {
        use Family::{Balanced, G1, Gencon, Metronome, Optavgpause, Optthruput};
        applies(matches!(
            case.family,
            G1 | Gencon | Optavgpause | Optthruput | Balanced | Metronome
        ))?;
        // G1 logs them at the same level of detail as its regions.
        if let (G1, 1.., Coverage::Absent(remedy)) =
            (case.family, cycles, case.info.coverage.get(Signal::Spaces))
        {
            return Err(Skip::Lacks("the steps of marking", Some(remedy)));
        }
        return case.require(Signal::Pauses).map(|()| None);
    }

    let is_capped =
        is_set("-XX:MarkStackSizeMax={}", case.info) || is_set("-XX:MarkStackSize={}", case.info);
    Ok(Some(Draft {
        severity: warning_if(times >= 3.max(cycles / 10)),
        cost: None,
        summary: format!(
            "Marking had to repeat work after {} of its stack.",
            counted(times, "overflow")
        ),
        evidence: cite::incidents("the mark stack overflowed", overflows),
        advice: case
            .advice()
            .offer_at("Start with a larger stack", Flag::MarkStack, (!is_capped).then_some("16m"))
            .say_if(is_capped, "Raise or remove the options that size the mark stack")
            .say_if(
                case.info.vm == Vm::OpenJ9,
                "Give the collector more work packets, with -Xgcworkpackets",
            )
            .say(
                "Very large arrays of references and very wide object graphs are the usual reason",
            ),
        blamed: Vec::new(),
    }))
}

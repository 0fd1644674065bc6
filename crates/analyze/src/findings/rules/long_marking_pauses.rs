//! The pauses that begin or end concurrent marking are long.

use gcscope_model::{PauseKind, Remedy, Signal};

use crate::findings::blame::{blame, blame_references, is_on_one_thread};
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::by_duration;
use crate::findings::{Check, cite};

const MARKING: &[PauseKind] = &[PauseKind::InitialMark, PauseKind::FinalMark];

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.total_of(MARKING).0 > 0)?;
    run.require(Signal::Pauses)?;
    let is_long = |pause: &gcscope_model::Pause| {
        MARKING.contains(&pause.kind) && pause.extent.duration >= run.long_stop()
    };
    let long = run.pauses_from(run.long_stop()).map(|(pause, _)| pause);
    let long: Vec<_> = long.filter(|pause| is_long(pause)).collect();
    if long.is_empty() {
        return Ok(None);
    }
    let [initial, remarks] = [PauseKind::InitialMark, PauseKind::FinalMark]
        .map(|kind| by_duration(long.iter().copied().filter(|pause| pause.kind == kind)));
    let summary = paragraph([
        (remarks.count > 0).then(|| {
            format!(
                "The end of concurrent marking stopped the program for {}.",
                remarks.describe(run.terms.final_mark)
            )
        }),
        (initial.count > 0).then(|| {
            format!(
                "The start of concurrent marking stopped the program for {}.",
                initial.describe(run.terms.initial_mark)
            )
        }),
    ]);
    let serial = remarks.examples().all(|pause| is_on_one_thread(&pause));
    let mut remedies = [
        (remarks.total, Remedy::ShorterRemark { serial }),
        (initial.total, Remedy::ShorterInitialMark),
    ];
    remedies.sort_by_key(|&(total, _)| -total);
    let remedies = remedies.into_iter().filter(|&(total, _)| total > 0).map(|(_, remedy)| remedy);
    let harm = run.weigh_pauses(&long, AVOIDABLE);
    let mut blamed = blame(run, long.iter().copied());
    blamed.retain(|check| matches!(check, Check::StarvedCollector | Check::KernelHeavyPauses));
    blamed.extend(blame_references(run, harm.total, is_long));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: remedies.chain([Remedy::FindSlowMarking]).collect(),
        blamed,
        ..DraftFinding::new(harm.severity, summary, cite::pauses(run, &long))
    }))
}

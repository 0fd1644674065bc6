//! Scavenges became global collections because the old generation lacked room.

use gcscope_model::figures::{count, counted};
use gcscope_model::{PauseKind, Percolation, PercolationKind, Remedy, Signal, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::EXAMPLES;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let forced = run.view.trace.percolations.iter().filter(|found| {
        found.reason.kind == PercolationKind::OldSpaceLow && run.view.holds(found.time)
    });
    let times = forced.clone().count() as u64;
    if times == 0 {
        applies(run.has(Trait::Percolates))?;
        return run.require(Signal::Marking).map(|()| None);
    }
    let scavenges = run.total_of(&[PauseKind::Young]).0 + times;
    let cite = |found: &Percolation| {
        let text = format!("a scavenge became global ({})", run.text(found.reason.label));
        cite::instant(text, found.position, found.time)
    };
    let summary = format!(
        "{} of {} (scavenges) turned into a collection of the whole heap, because the old \
         generation had no room for the survivors.",
        count(times),
        counted(scavenges, "young collection")
    );
    let harm = run.weigh_pauses(&run.pauses_at(forced.clone().map(|found| found.time)), AVOIDABLE);
    let severity = harm.severity.max(warning_if(times >= 2.max(scavenges / 20)));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: [vec![Remedy::EarlierCycles(60)], run.more_room()].concat(),
        ..DraftFinding::new(severity, summary, forced.take(EXAMPLES).map(cite).collect())
    }))
}

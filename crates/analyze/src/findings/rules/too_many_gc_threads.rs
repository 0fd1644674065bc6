//! The collector has far more threads than there are CPUs to run them.

use gcscope_model::figures::counted;
use gcscope_model::{Remedy, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip, applies, warning_if};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::Safepoints) && !run.has(Trait::SingleThreaded))?;
    let counts = run.info.parallel_workers.zip(run.info.cpus).filter(|&(_, cpus)| cpus > 0);
    let (threads, cpus) =
        counts.ok_or(Skip::Lacks("the numbers of GC threads and of CPUs", None))?;
    let Some(pauses) = run.report.pauses.as_ref().filter(|pauses| pauses.count > 0) else {
        return Ok(None);
    };
    if threads / 2 < cpus || threads < cpus.saturating_add(4) {
        return Ok(None);
    }
    let summary = format!(
        "The collector has {} for {}. They get in each other's way, and every pause waits for the last.",
        counted(threads.into(), "thread"),
        counted(cpus.into(), "CPU")
    );
    let matters = threads / 4 >= cpus
        && run.overhead.is_some_and(|it| it.share(it.paused) >= it.tolerated / 2.0);
    let evidence = cite::pauses(run, &pauses.longest);
    Ok(Some(DraftFinding {
        remedies: vec![Remedy::FewerThreads(cpus)],
        gain: Some("That should shorten every pause.".to_owned()),
        ..DraftFinding::new(warning_if(matters), summary, evidence)
    }))
}

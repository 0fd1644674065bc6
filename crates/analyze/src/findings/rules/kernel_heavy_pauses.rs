//! Pauses spent much of their time in the kernel.

use gcscope_model::figures::{MINUTE, counted};
use gcscope_model::{Extent, MILLISECOND, Nanos, Remedy};

use crate::findings::blame::in_kernel;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, paragraph};
use crate::findings::longest::Longest;
use crate::findings::{Severity, cite};

const TOLERATED: f64 = 0.05;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    run.require_cpu()?;
    let all = run.pauses_from(25 * MILLISECOND).filter_map(|(pause, _)| {
        Some(((in_kernel(&pause)? * pause.extent.duration as f64) as Nanos, (pause, pause.cpu?)))
    });
    let heavy: Longest<_> = all.clone().collect();
    let stops = all.map(|(time, (pause, _))| Extent::starting_at(pause.extent.start, time));
    let harm = run.weigh(stops.clone(), TOLERATED);
    if harm.is_negligible || heavy.count < 3 && heavy.longest() < run.long_stop() {
        return Ok(None);
    }
    // The kernel supplies each page as it is first touched.
    let first_minute = run.info.span.filter(|_| run.info.started).map(|span| span.start + MINUTE);
    let is_first_touch =
        stops.clone().all(|stop| !run.is_steady(stop.start) || stop.start < first_minute);
    let summary = paragraph([
        Some(format!(
            "In {}, a third or more of the CPU time went to the kernel and not to the collector.",
            counted(heavy.count, "pause")
        )),
        is_first_touch.then(|| "All came at start-up, when the heap is first touched.".to_owned()),
    ]);
    let check = Remedy::ByHand(
        "Check the machine for swapping and memory pressure, and set transparent huge pages to \
         madvise or never",
    );
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: if is_first_touch {
            vec![Remedy::PreTouchHeap]
        } else {
            vec![check, Remedy::PreTouchHeap]
        },
        forbids_more_memory: !is_first_touch,
        ..DraftFinding::new(
            if is_first_touch { Severity::Note } else { harm.severity },
            summary,
            cite::cpu_times(&heavy),
        )
    }))
}

//! The CPU time of a collector that works on the program's threads, which the kernel cannot tell apart.

use gcscope_model::{Coverage, Interval, MachineUse, Nanos, Signal, Trait};

use super::{rows_in, scaled};
use crate::durations::total;
use crate::range::View;

/// Sums over the stretches in which the program's threads were followed.
#[derive(Clone, Copy)]
pub(crate) struct Shared {
    pub(crate) elapsed: Nanos,
    pub(crate) process: Nanos,
    /// The CPU time of any threads that only collect.
    pub(crate) helpers: Nanos,
    /// The share of the time that threads were ready in which they ran.
    pub(crate) run_share: f64,
    /// The collector's CPU time in pauses, if each is the work of one thread.
    pub(crate) in_pauses: Option<Nanos>,
}

fn run_share(rows: &[MachineUse]) -> f64 {
    let threads = rows.iter().filter_map(|row| row.threads);
    let running = total(threads.clone().map(|it| it.running)) as f64;
    let waiting = total(threads.map(|it| it.waiting)) as f64;
    if waiting > 0.0 { running / (running + waiting) } else { 1.0 }
}

impl Shared {
    pub(crate) fn within(view: &View<'_>, span: Interval) -> Option<Self> {
        let (trace, info) = (view.trace, &view.trace.info);
        let rows = rows_in(trace, span);
        let shared = rows.iter().filter(|row| crate::cpu::is_inside(trace, row.interval, span));
        let shared = shared.filter_map(|row| {
            Some((row.interval, row.process?, row.threads.filter(|it| !it.are_dedicated)?))
        });
        let covered = shared.clone().map(|it| it.0).reduce(Interval::hull)?;
        let is_plain = info.vm.traits(info).contains(&Trait::SingleThreaded)
            && info.coverage.get(Signal::Pauses) == Coverage::Complete;
        let pauses = trace.pauses.rows().iter();
        let pauses = pauses.filter_map(|pause| pause.extent.interval()?.intersection(covered));
        let each = pauses.map(|pause| scaled(pause.length(), run_share(rows_in(trace, pause))));
        Some(Self {
            elapsed: total(shared.clone().map(|it| it.0.length())),
            process: total(shared.clone().map(|it| it.1)),
            helpers: total(shared.map(|it| it.2.helpers)),
            run_share: run_share(rows),
            in_pauses: is_plain.then(|| total(each)),
        })
    }
}

//! Budgets on the collector's CPU time.

use gcscope_model::Signal;

use super::evidence::Evidence;
use super::{Budget, Doubt, Figure, Judgement};

pub(super) fn share(evidence: &Evidence<'_>, budget: Budget, limit: f64) -> Judgement {
    let cpu = evidence.report.cpu.unwrap_or_default();
    let lacking = match (cpu.gc, cpu.program) {
        (None, _) => Some(Doubt::GcCpu),
        (_, None) => Some(Doubt::ProgramCpu),
        _ => None,
    };
    // The share in a small part of the run could lie on either side of the whole's.
    let breach = lacking.is_none() && cpu.gc_share > Some(limit);
    let doubt = lacking.or_else(|| evidence.doubt_of(Signal::Timestamps));
    Judgement::new(budget, cpu.gc_share.map(Figure::Share), breach, doubt)
}

pub(super) fn cores(evidence: &Evidence<'_>, budget: Budget, limit: f64) -> Judgement {
    let cpu = evidence.report.cpu.unwrap_or_default();
    let Some(span) = evidence.report.span.filter(|span| span.length() > 0) else {
        return Judgement::new(budget, None, false, Some(Doubt::Incomplete(Signal::Timestamps)));
    };
    // A part of the collector's time that breaks the budget alone does so for certain.
    let measured = cpu.gc_cores.zip(cpu.measured).map(|(cores, time)| cores * time as f64);
    let known = measured.into_iter().chain(cpu.in_pauses.map(|time| time as f64)).reduce(f64::max);
    let least = known.map(|time| time / span.length() as f64);
    let (cores, doubt) = match cpu.gc {
        Some(_) => (cpu.gc_cores, evidence.doubt_of(Signal::Timestamps)),
        None => (least, Some(Doubt::GcCpu)),
    };
    Judgement {
        approximate: cpu.gc.is_none() && cores.is_some(),
        ..Judgement::new(budget, cores.map(Figure::Cores), cores > Some(limit), doubt)
    }
}

//! The cache of compiled code sets off collections, which are how unused code is found.

use gcscope_model::figures::counted;
use gcscope_model::{CauseKind, Remedy, SECOND, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let (cycles, pauses) = run.caused_by(&[CauseKind::CodeCache]);
    let count = cycles.len() as u64;
    if count == 0 {
        applies(run.has(Trait::CodeCache))?;
        return run.require_collections().map(|()| None);
    }
    // Every program pays for one or two as it warms up.
    let harm = run.weigh_pauses(&pauses, if count >= 3 { AVOIDABLE } else { 0.1 });
    let is_constant = count >= 10 && run.recurs_every(10 * SECOND, count);
    let summary = format!(
        "The code cache, which holds compiled code, filled up and set off {}. A larger heap does \
         not help.",
        counted(count, "collection")
    );
    let severity = harm.severity.max(warning_if(is_constant));
    Ok((is_constant || !harm.is_negligible).then(|| DraftFinding {
        cost: harm.cost(),
        remedies: vec![Remedy::LargerCodeCache],
        ..DraftFinding::new(severity, summary, cite::collections(run, &cycles, &pauses))
    }))
}

//! The container used up its CPU quota, and the kernel stopped the collector with the rest of it.

use gcscope_model::Remedy;
use gcscope_model::figures::{cpus, whole_percent};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip};
use crate::findings::machine::{self, Loss};

const RAISE: Remedy = Remedy::ByHand(
    "Raise or remove the container's CPU limit. It is resources.limits.cpu in Kubernetes, --cpus in \
     Docker, and CPUQuota in systemd",
);

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let found = machine::require(run)?;
    if found.quota.is_none() && found.others_share.is_none() {
        return Err(Skip::Lacks("the container's CPU limit", None));
    }
    let throughout = found.throughout.throttled;
    let loss = Loss { of_pause: |lost| lost.throttling, throughout, doing: "throttled" };
    let Some((draft, quota)) = machine::weigh(run, found, &loss).zip(found.quota) else {
        return Ok(None);
    };
    let summary = format!(
        "{} The container may use {}, and used that up in {} of the kernel's periods (usually 100 ms each).",
        draft.summary,
        cpus(quota.millicpus),
        whole_percent((quota.throttled_periods as f64 / quota.periods.max(1) as f64).min(1.0))
    );
    // Many threads at once use the quota up early in each period.
    let allowed = u32::try_from(quota.millicpus.div_ceil(1000)).unwrap_or(u32::MAX).max(1);
    let has_too_many = run.info.parallel_workers > Some(allowed);
    let fewer = has_too_many.then_some(Remedy::FewerThreads(allowed));
    Ok(Some(DraftFinding {
        summary,
        remedies: [RAISE].into_iter().chain(fewer).collect(),
        ..draft
    }))
}

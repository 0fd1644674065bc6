//! Other processes had the CPUs that the collector was waiting for.

use gcscope_model::Remedy;
use gcscope_model::figures::{counted, whole_percent};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip};
use crate::findings::machine::{self, Loss};

const MAKE_ROOM: Remedy = Remedy::ByHand(
    "Move other work off these CPUs, or give this container a larger share of them. That is \
     resources.requests.cpu in Kubernetes, --cpu-shares in Docker, and CPUWeight in systemd",
);

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let found = machine::require(run)?;
    let (share, cpus) = (found.others_share.zip(found.cpus))
        .ok_or(Skip::Lacks("the CPU time of other processes", None))?;
    let throughout = found.crowded_out;
    let loss = Loss { of_pause: |lost| lost.crowding, throughout, doing: "waiting for a CPU" };
    Ok(machine::weigh(run, found, &loss).map(|draft| DraftFinding {
        summary: format!(
            "{} Other processes used {} of the {} that this one may run on.",
            draft.summary,
            whole_percent(share),
            counted(cpus.into(), "CPU")
        ),
        remedies: vec![MAKE_ROOM],
        ..draft
    }))
}

//! Pauses waited for pages that the kernel had taken out of memory.

use gcscope_model::Remedy;
use gcscope_model::figures::{bytes, counted};

use crate::findings::Check;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip, paragraph};
use crate::findings::machine::{self, Loss};

const NO_SWAP: Remedy = Remedy::ByHand(
    "Keep the process out of swap, by freeing memory on the machine or with memory.swap.max. A larger \
     heap would make it worse",
);

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let found = machine::require(run)?;
    let faults = found.major_faults.ok_or(Skip::Lacks("page faults", None))?;
    let doing = "waiting for memory to be read back in";
    let loss = Loss { of_pause: |lost| lost.paging, throughout: 0, doing };
    let Some(mut draft) = machine::weigh(run, found, &loss) else { return Ok(None) };
    if !draft.explains.is_empty() {
        draft.explains.push(Check::KernelHeavyPauses);
    }
    let swapped = found.swapped.filter(|&swapped| swapped > 0);
    let summary = paragraph([
        Some(draft.summary),
        Some(format!("Pauses had {}.", counted(faults, "major page fault"))),
        swapped.map(|swapped| format!("Up to {} of the process was in swap.", bytes(swapped))),
        (found.swapped == Some(0)).then(|| {
            "Nothing was in swap, so these were pages of mapped files or of code.".to_owned()
        }),
        run.info
            .memory_limit
            .map(|limit| format!("Its machine or container has {}.", bytes(limit))),
    ]);
    let remedies = [Remedy::MoreMemory].into_iter().chain(swapped.map(|_| NO_SWAP)).collect();
    Ok(Some(DraftFinding { summary, remedies, forbids_more_memory: true, ..draft }))
}

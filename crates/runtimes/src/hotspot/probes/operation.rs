//! What the name of a VM operation says about the pauses inside it.

use gcscope_model::{CauseKind, Collector, PauseKind, Scope};

/// A pause that is one step of a concurrent cycle, or that takes one over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) kind: PauseKind,
    /// As in the collector's log.
    pub(super) label: &'static str,
    /// The generation that ZGC says it works on.
    pub(super) generation: Option<Scope>,
    /// No pause of its cycle comes after it.
    pub(super) is_last: bool,
}

/// Why an operation that collects the heap in one go was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trigger {
    Allocation,
    /// G1 has one operation for young collections of any cause, but only a want of memory makes
    /// it go on to a full one.
    AllocationIfFull,
    /// `System.gc()` or a tool. The GC locker's young collections come this way too.
    Request,
    Stated(CauseKind, &'static str),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Step(Step),
    /// G1 before JDK 17 has one operation for its remark and its cleanup.
    RemarkOrCleanup,
    /// Fires the memory-pool probes around each collection. It may find that it cannot collect.
    Collects(Trigger),
    Other,
}

pub(super) const REMARK: Step = step(PauseKind::FinalMark, "Pause Remark");
pub(super) const CLEANUP: Step = last(PauseKind::Cleanup, "Pause Cleanup");
pub(super) const REMARK_OR_CLEANUP: Step = step(PauseKind::Other, "Pause Remark or Cleanup");
pub(super) const UNKNOWN_STEP: Step = step(PauseKind::Other, "Pause");

const fn step(kind: PauseKind, label: &'static str) -> Step {
    Step { kind, label, generation: None, is_last: false }
}

const fn last(kind: PauseKind, label: &'static str) -> Step {
    Step { is_last: true, ..step(kind, label) }
}

pub(super) fn role(name: &str) -> Role {
    let stated = Trigger::Stated;
    Role::Collects(match name {
        "GenCollectForAllocation"
        | "SerialCollectForAllocation"
        | "ParallelGCFailedAllocation"
        | "ParallelCollectForAllocation" => Trigger::Allocation,
        "G1CollectForAllocation" => Trigger::AllocationIfFull,
        "GenCollectFull" | "SerialGCCollect" | "ParallelGCSystemGC" | "ParallelGCCollect"
        | "G1CollectFull" => Trigger::Request,
        "CollectForMetadataAllocation" => stated(CauseKind::Metaspace, "Metadata GC Threshold"),
        "HeapDumper" => stated(CauseKind::Tooling, "Heap Dump Initiated GC"),
        "GC_HeapInspection" => stated(CauseKind::Tooling, "Heap Inspection Initiated GC"),
        "G1IncCollectionPause" | "G1TryInitiateConcMark" | "GenCollectFullConcurrent" => {
            Trigger::Unknown
        }
        "CGC_Operation" | "G1Concurrent" => return Role::RemarkOrCleanup,
        _ => return step_of(name).map_or(Role::Other, Role::Step),
    })
}

fn step_of(name: &str) -> Option<Step> {
    if let Some(rest) = name.strip_prefix("Shenandoah") {
        return shenandoah_step(rest.trim_start());
    }
    if let Some(rest) = name.strip_prefix(['Z', 'X']) {
        return zgc_step(rest);
    }
    match name {
        "G1PauseRemark" | "CMS_Final_Remark" => Some(REMARK),
        "G1PauseCleanup" => Some(CLEANUP),
        "CMS_Initial_Mark" => Some(step(PauseKind::InitialMark, "Pause Initial Mark")),
        _ => None,
    }
}

fn zgc_step(name: &str) -> Option<Step> {
    const STEPS: [(&str, Step); 3] = [
        ("MarkStart", step(PauseKind::InitialMark, "Pause Mark Start")),
        ("MarkEnd", step(PauseKind::FinalMark, "Pause Mark End")),
        ("RelocateStart", last(PauseKind::Relocate, "Pause Relocate Start")),
    ];
    let (rest, step) =
        STEPS.iter().find_map(|(prefix, step)| Some((name.strip_prefix(prefix)?, *step)))?;
    Some(Step { generation: (rest == "Young").then_some(Scope::Young), ..step })
}

/// Operations give a name in words, or else that of their class.
fn shenandoah_step(name: &str) -> Option<Step> {
    Some(match name {
        "Init Marking" | "InitMark" => step(PauseKind::InitialMark, "Pause Init Mark"),
        "Final Mark and Start Evacuation" | "FinalMarkStartEvac" => {
            step(PauseKind::FinalMark, "Pause Final Mark")
        }
        "Init Update References" | "InitUpdateRefs" => {
            step(PauseKind::Relocate, "Pause Init Update Refs")
        }
        "Final Update References" | "FinalUpdateRefs" => {
            last(PauseKind::Relocate, "Pause Final Update Refs")
        }
        "Final Evacuation" | "FinalEvac" => last(PauseKind::Relocate, "Pause Final Evac"),
        "Final Roots" | "FinalRoots" => last(PauseKind::Cleanup, "Pause Final Roots"),
        "Degenerated GC" | "DegeneratedGC" => last(PauseKind::Degenerated, "Pause Degenerated GC"),
        "Full GC" | "FullGC" => last(PauseKind::Full, "Pause Full"),
        _ => return None,
    })
}

impl Trigger {
    /// The cause of a pause in an operation that `ends_in_full` collection or not.
    pub(super) fn cause(
        self,
        kind: PauseKind,
        ends_in_full: bool,
    ) -> Option<(CauseKind, &'static str)> {
        const ALLOCATION: (CauseKind, &str) = (CauseKind::Allocation, "Allocation Failure");
        match self {
            Self::Allocation => Some(ALLOCATION),
            Self::AllocationIfFull => (kind == PauseKind::Full).then_some(ALLOCATION),
            Self::Request => ends_in_full.then_some((CauseKind::Explicit, "System.gc() or a tool")),
            Self::Stated(kind, label) => Some((kind, label)),
            Self::Unknown => None,
        }
    }
}

/// The collector that a JVM's options ask for, which serves until it has collected. Whether ZGC or
/// Shenandoah is generational depends on more than this.
pub(super) fn collector_in(options: &[String]) -> Option<Collector> {
    options.iter().rev().find_map(|option| match option.as_str() {
        "-XX:+UseSerialGC" => Some(Collector::Serial),
        "-XX:+UseParallelGC" | "-XX:+UseParallelOldGC" => Some(Collector::Parallel),
        "-XX:+UseConcMarkSweepGC" => Some(Collector::Cms),
        "-XX:+UseG1GC" => Some(Collector::G1),
        _ => None,
    })
}

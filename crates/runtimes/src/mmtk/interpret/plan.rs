//! Which of MMTk's plans ran. No probe says so, but the types of some packets do.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plan {
    pub(super) name: &'static str,
    pub(super) always_full_heap: bool,
}

const fn plan(name: &'static str, always_full_heap: bool) -> Plan {
    Plan { name, always_full_heap }
}

const CONCURRENT_IMMIX: Plan = plan("concurrentimmix", false);

/// Packets whose type parameter is the running plan's own, with short enough names that bpftrace's
/// 63 bytes reach into it.
const TELLING_PACKETS: &[&str] = &["Prepare", "Release", "StopMutators"];

/// By the start of the plan's module path.
const PLANS: &[(&str, Plan)] = &[
    ("generational::imm", plan("genimmix", false)),
    ("generational::cop", plan("gencopy", false)),
    ("sticky::immi", plan("stickyimmix", false)),
    ("concurrent::immix", CONCURRENT_IMMIX),
    ("immix::", plan("immix", true)),
    ("marksweep::", plan("marksweep", true)),
    ("markcompact:", plan("markcompact", true)),
    ("semispace::", plan("semispace", true)),
    ("compressor::", plan("compressor", true)),
    ("pageprotect:", plan("pageprotect", true)),
];

#[derive(Debug, Default)]
pub(super) struct PlanClues {
    found: Option<Plan>,
    /// One capture can follow several processes.
    conflicting: bool,
    concurrent: bool,
}

impl PlanClues {
    pub(super) fn saw_type(&mut self, name: &[u8]) {
        if let Some(plan) = plan_of(name) {
            self.add(plan);
        }
    }

    /// No other plan has the probe.
    pub(super) fn saw_concurrent_pause(&mut self) {
        self.concurrent = true;
        self.add(CONCURRENT_IMMIX);
    }

    fn add(&mut self, plan: Plan) {
        self.conflicting |= *self.found.get_or_insert(plan) != plan;
    }

    pub(super) fn plan(&self) -> Option<Plan> {
        self.found.filter(|_| !self.conflicting)
    }

    pub(super) fn is_concurrent(&self) -> bool {
        self.concurrent
    }
}

fn plan_of(type_name: &[u8]) -> Option<Plan> {
    let packet = type_name.strip_prefix(b"mmtk::scheduler::gc_work::")?;
    let module = TELLING_PACKETS
        .iter()
        .find_map(|name| packet.strip_prefix(name.as_bytes())?.strip_prefix(b"<mmtk::plan::"))?;
    PLANS.iter().find(|(start, _)| module.starts_with(start.as_bytes())).map(|(_, plan)| *plan)
}

//! What the machine did.

use std::cmp::Reverse;

use gcscope_analyze as analyze;

use super::object::{Position, Resolve, if_any, ms, objects};

const MAX_LONGEST: usize = 10;

objects! {
    pub(super) struct Scheduling(found: analyze::Scheduling, trace) {
        #[serde(flatten)] states: States = found.in_pauses.resolve(trace),
        major_faults: Option<u64> = found.major_faults,
        pauses: usize = found.pauses.len(),
        paused_ms: f64 = ms(found.paused),
        dedicated_threads: Option<bool> = found.are_dedicated,
        #[serde(flatten)] lost: Lost = found.in_pauses.map(|_| found.lost).resolve(trace),
        cpus: Option<u32> = found.cpus,
        other_processes_share: Option<f64> = found.others_share,
        cpu_quota: Option<f64> = found.quota.map(|quota| quota.millicpus as f64 / 1000.0),
        quota_periods: Option<u64> = found.quota.map(|quota| quota.periods),
        throttled_periods: Option<u64> = found.quota.map(|quota| quota.throttled_periods),
        memory_limit_bytes: Option<u64> = trace.info.memory_limit,
        swapped_bytes: Option<u64> = found.swapped,
        longest: Vec<Pause> = longest(found).resolve(trace),
        packets: Option<Vec<Packets>> = if_any(found.packets.resolve(trace)),
    }

    struct States(found: Option<analyze::States>) {
        running_ms: Option<f64> = found.map(|it| ms(it.running)),
        waiting_for_cpu_ms: Option<f64> = found.map(|it| ms(it.without_cpu())),
        blocked_ms: Option<f64> = found.map(|it| ms(it.blocked)),
        throttled_ms: Option<f64> = found.map(|it| ms(it.throttled)),
    }

    struct Lost(found: Option<analyze::Lost>) {
        lost_to_throttling_ms: Option<f64> = found.map(|it| ms(it.throttling)),
        lost_to_other_processes_ms: Option<f64> = found.map(|it| ms(it.crowding)),
        lost_to_paging_ms: Option<f64> = found.map(|it| ms(it.paging)),
    }

    struct Pause(split: analyze::SplitPause, trace) {
        start_ms: Option<f64> = split.pause.extent.start.map(ms),
        duration_ms: f64 = ms(split.pause.extent.duration),
        #[serde(flatten)] states: States = Some(split.threads).resolve(trace),
        major_faults: Option<u64> = split.major_faults,
        position: Position = split.pause.position.resolve(trace),
    }

    struct Packets(found: (String, analyze::States), trace) {
        r#type: String = found.0.clone(),
        #[serde(flatten)] states: States = Some(found.1).resolve(trace),
    }
}

fn longest(found: &analyze::Scheduling) -> Vec<analyze::SplitPause> {
    let mut all = Vec::from_iter(&found.pauses);
    all.sort_by_key(|split| Reverse(split.pause.extent.duration));
    all.into_iter().take(MAX_LONGEST).copied().collect()
}

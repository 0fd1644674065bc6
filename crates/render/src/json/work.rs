//! Work packets, and how well they kept the workers busy.

use gcscope_analyze::{
    Breakdown, Group, PacketSizes, Parallelism, PauseWork, SerialStretch, SerialWork, StageTime,
    Work, WorkerTime,
};
use gcscope_model::{Name, Trace};
use serde_json::{Value, json};

use super::pauses::{histogram, pause};
use super::{groups, merge, ms, percentiles, position, text, totals};

pub(super) fn work(trace: &Trace, work: &Work) -> Value {
    json!({
        "packets": work.packets,
        "workers": work.workers,
        "collections": work.cycles,
        "collections_without_packets": work.cycles_without_packets,
        "request_to_pause": work.pause_delays.as_ref().map(totals),
        "total_ms": ms(work.total),
        "by_type": types(trace, &work.by_type),
        "sizes": work.sizes.as_ref().map(sizes),
        "between_pauses": work.between_pauses.as_ref().map(totals),
        "parallelism": work.parallelism.as_ref().map(|found| parallelism(trace, found)),
    })
}

fn types(trace: &Trace, by_type: &[Group<Name>]) -> Value {
    groups(by_type, |name| json!({"type": trace.text(name)}))
}

fn sizes(sizes: &PacketSizes) -> Value {
    merge(percentiles(Some(sizes.percentiles)), json!({"histogram": histogram(&sizes.histogram)}))
}

fn parallelism(trace: &Trace, found: &Parallelism) -> Value {
    let counts = json!({"pauses": found.pauses.len(), "damaged_pauses": found.damaged_pauses, "workers": found.workers});
    let by_pause: Value = found.pauses.iter().map(|work| pause_work(trace, work)).collect();
    let mut fields =
        merge(merge(counts, time(&found.time)), breakdown(trace, Some(&found.breakdown)));
    fields["by_pause"] = by_pause;
    fields
}

fn pause_work(trace: &Trace, work: &PauseWork) -> Value {
    let counts = json!({"workers": work.workers, "packets": work.packets});
    let packets = json!({
        "longest_serial_ms": work.longest_serial.map_or(0.0, |stretch| ms(stretch.busy)),
        "by_type": work.by_type.as_ref().map(|by_type| types(trace, by_type)),
        "sizes": work.sizes.as_deref().map(sizes),
    });
    let details = breakdown(trace, work.breakdown.as_deref());
    [counts, time(&work.time), packets, details].into_iter().fold(pause(trace, &work.pause), merge)
}

fn time(time: &WorkerTime) -> Value {
    json!({
        "efficiency": time.efficiency(),
        "elapsed_ms": ms(time.elapsed),
        "busy_ms": ms(time.busy),
        "idle_ms": ms(time.idle()),
        "waiting_ms": ms(time.waiting),
        "serial_ms": ms(time.serial),
        "unattended_ms": ms(time.unattended),
    })
}

fn breakdown(trace: &Trace, breakdown: Option<&Breakdown>) -> Value {
    let stage =
        |found: &StageTime| merge(json!({"stage": text(trace, found.stage)}), time(&found.time));
    let worker = |&(worker, busy): &(u32, _)| json!({"worker": worker, "busy_ms": ms(busy)});
    let alone = |work: &SerialWork| json!({"stage": text(trace, work.stage), "type": trace.text(work.packet_type), "total_ms": ms(work.time)});
    let stretch = |found| stretch(trace, found);
    json!({
        "by_stage": breakdown.map(|all| all.by_stage.iter().map(stage).collect::<Value>()),
        "by_worker": breakdown.map(|all| all.by_worker.iter().map(worker).collect::<Value>()),
        "serial_by_type": breakdown.map(|all| all.serial_by_type.iter().map(alone).collect::<Value>()),
        "serial_stretches": breakdown.map(|all| all.longest_serial.iter().map(stretch).collect::<Value>()),
    })
}

fn stretch(trace: &Trace, stretch: &SerialStretch) -> Value {
    json!({
        "start_ms": ms(stretch.interval.start),
        "duration_ms": ms(stretch.interval.length()),
        "busy_ms": ms(stretch.busy),
        "packets": stretch.packets,
        "type": trace.text(stretch.packet_type),
        "worker": stretch.worker,
        "stage": text(trace, stretch.stage),
        "gc_id": stretch.cycle.map(|id| id.0),
        "position": position(trace, stretch.position),
    })
}

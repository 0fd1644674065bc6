//! Work packets, how well they kept the workers busy, and the other probes.

use gcscope_analyze as analyze;
use gcscope_model::{Name, Nanos, Trace};

use super::costs::NameCount;
use super::object::{Group, Key, Percentiles, Position, Resolve, group, groups, ms, objects};
use super::pauses::{Bucket, Pause};

objects! {
    pub(super) struct Work(work: analyze::Work, trace) {
        packets: u64 = work.packets,
        workers: u64 = work.workers,
        collections: u64 = work.cycles,
        collections_without_packets: u64 = work.cycles_without_packets,
        request_to_pause: Option<Group<()>> = work.pause_delays.map(|all| group(&all, ())),
        total_ms: f64 = ms(work.total),
        by_type: Vec<Group> = types(&work.by_type, trace),
        sizes: Option<Sizes> = work.sizes.resolve(trace),
        attributes: Vec<Attribute> = work.attributes.resolve(trace),
        between_pauses: Option<Group<()>> = work.between_pauses.map(|all| group(&all, ())),
        parallelism: Option<Parallelism> = work.parallelism.resolve(trace),
    }

    struct Attribute(found: analyze::AttributeSummary, trace) {
        r#type: String = found.packet_type.clone(),
        attribute: String = found.attribute.resolve(trace),
        packets: u64 = found.packets,
        time_ms: f64 = ms(found.time),
        total: i64 = found.total,
        per_second: Option<f64> = found.per_second(),
        min: i64 = found.percentiles.min,
        p50: i64 = found.percentiles.p50,
        p90: i64 = found.percentiles.p90,
        p99: i64 = found.percentiles.p99,
        max: i64 = found.percentiles.max,
        histogram: Vec<Values> = found.histogram.resolve(trace),
    }

    struct Values(bucket: analyze::Bucket) {
        from: i64 = bucket.from,
        to: i64 = bucket.to,
        count: u64 = bucket.count,
    }

    struct Sizes(sizes: analyze::PacketSizes, trace) {
        #[serde(flatten)] percentiles: Percentiles = Some(sizes.percentiles).resolve(trace),
        histogram: Vec<Bucket> = sizes.histogram.resolve(trace),
    }

    struct Parallelism(found: analyze::Parallelism, trace) {
        pauses: usize = found.pauses.len(),
        damaged_pauses: u64 = found.damaged_pauses,
        workers: u64 = found.workers,
        #[serde(flatten)] time: WorkerTime = found.time.resolve(trace),
        #[serde(flatten)] breakdown: Breakdown = Some(&found.breakdown).resolve(trace),
        by_pause: Vec<PauseWork> = found.pauses.resolve(trace),
    }

    struct PauseWork(work: analyze::PauseWork, trace) {
        #[serde(flatten)] pause: Pause = work.pause.resolve(trace),
        workers: u64 = work.workers,
        packets: u64 = work.packets,
        #[serde(flatten)] time: WorkerTime = work.time.resolve(trace),
        longest_serial_ms: f64 = work.longest_serial.map_or(0.0, |stretch| ms(stretch.busy)),
        by_type: Option<Vec<Group>> = work.by_type.as_ref().map(|all| types(all, trace)),
        sizes: Option<Sizes> = work.sizes.as_ref().map(|sizes| sizes.resolve(trace)),
        #[serde(flatten)] breakdown: Breakdown = work.breakdown.as_deref().resolve(trace),
        critical_steps: Option<Vec<Step>> =
            work.critical_steps.as_ref().map(|all| all.iter().map(|it| it.resolve(trace)).collect()),
    }

    struct WorkerTime(time: analyze::WorkerTime) {
        efficiency: f64 = time.efficiency(),
        elapsed_ms: f64 = ms(time.elapsed),
        busy_ms: f64 = ms(time.busy),
        idle_ms: f64 = ms(time.idle()),
        waiting_ms: f64 = ms(time.waiting),
        serial_ms: f64 = ms(time.serial),
        unattended_ms: f64 = ms(time.unattended),
    }

    struct Breakdown(found: Option<&analyze::Breakdown>, trace) {
        by_stage: Option<Vec<Stage>> = found.map(|all| all.by_stage.resolve(trace)),
        by_worker: Option<Vec<Worker>> = found.map(|all| all.by_worker.resolve(trace)),
        serial_by_type: Option<Vec<Serial>> = found.map(|all| all.serial_by_type.resolve(trace)),
        serial_stretches: Option<Vec<Stretch>> = found.map(|all| all.longest_serial.resolve(trace)),
        critical_path_ms: Option<f64> = found.map(|all| ms(all.critical_time())),
        critical_path: Option<Vec<Critical>> = found.map(|all| all.critical_path.resolve(trace)),
    }

    struct Critical(work: analyze::CriticalWork, trace) {
        stage: Option<String> = work.stage.resolve(trace),
        r#type: String = work.packet_type.resolve(trace),
        steps: u64 = work.steps,
        total_ms: f64 = ms(work.time),
    }

    struct Step(step: analyze::CriticalStep, trace) {
        start_ms: f64 = ms(step.interval.start),
        duration_ms: f64 = ms(step.interval.length()),
        worker: u32 = step.worker,
        stage: Option<String> = step.stage.resolve(trace),
        r#type: String = analyze::short_type(trace.text(step.packet_type)).to_owned(),
    }

    struct Stage(found: analyze::StageTime, trace) {
        stage: Option<String> = found.stage.resolve(trace),
        #[serde(flatten)] time: WorkerTime = found.time.resolve(trace),
    }

    struct Worker(pair: (u32, Nanos)) {
        worker: u32 = pair.0,
        busy_ms: f64 = ms(pair.1),
    }

    struct Serial(work: analyze::SerialWork, trace) {
        stage: Option<String> = work.stage.resolve(trace),
        r#type: String = work.packet_type.resolve(trace),
        total_ms: f64 = ms(work.time),
    }

    struct Stretch(stretch: analyze::SerialStretch, trace) {
        start_ms: f64 = ms(stretch.interval.start),
        duration_ms: f64 = ms(stretch.interval.length()),
        busy_ms: f64 = ms(stretch.busy),
        packets: u64 = stretch.packets,
        r#type: String = stretch.packet_type.resolve(trace),
        worker: Option<u32> = stretch.worker,
        stage: Option<String> = stretch.stage.resolve(trace),
        gc_id: Option<u32> = stretch.cycle.map(|id| id.0),
        position: Position = stretch.position.resolve(trace),
    }

    pub(super) struct Probes(probes: analyze::Probes, trace) {
        hits: Vec<NameCount> = probes.hits.resolve(trace),
        spans: Vec<Spans> = probes.spans.resolve(trace),
        locks: Vec<Lock> = probes.locks.resolve(trace),
    }

    struct Lock(found: analyze::LockSummary, trace) {
        lock: String = found.lock.resolve(trace),
        waits: u64 = found.waits,
        threads: u64 = found.threads,
        total_ms: f64 = ms(found.total),
        in_pauses_ms: Option<f64> = found.in_pauses.map(ms),
        #[serde(flatten)] percentiles: Percentiles = Some(found.percentiles).resolve(trace),
    }

    struct Spans(spans: analyze::SpanSummary, trace) {
        name: String = spans.name.resolve(trace),
        count: u64 = spans.count,
        total_ms: f64 = ms(spans.total),
        #[serde(flatten)] percentiles: Percentiles = Some(spans.percentiles).resolve(trace),
    }
}

fn types(by_type: &[analyze::Group<Name>], trace: &Trace) -> Vec<Group> {
    groups(by_type, |name| Key::Type(name.resolve(trace)))
}

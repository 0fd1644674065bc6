//! The time and memory that analysing ten million work packets takes, beside building them.

use std::time::Instant;

use gcscope_analyze::{Options, analyze};
use gcscope_model::{
    Attribute, Coverage, Extent, Format, GcId, Interval, Nanos, Packet, Pause, PauseKind, Position,
    Record, RunInfo, Signal, Sink, Trace, TraceBuilder, Value,
};

const PACKETS: u32 = 10_000_000;
const WORKERS: usize = 16;

/// The arguments are the number of pauses, and `attributes` to give each packet one.
fn main() {
    let pauses = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(2000);
    let began = Instant::now();
    let trace = trace(pauses, std::env::args().any(|argument| argument == "attributes"));
    println!("built in {:.2?}; peak memory {}", began.elapsed(), peak_memory());

    let began = Instant::now();
    let report = analyze(&trace, &Options::default()).expect("there are no bounds");
    println!("analysed in {:.2?}; peak memory {}", began.elapsed(), peak_memory());
    let found = report.work.and_then(|work| work.parallelism).expect("every pause has packets");
    println!("{} pauses, efficiency {:.3}", found.pauses.len(), found.time.efficiency());
}

fn trace(pauses: u32, has_attributes: bool) -> Trace {
    let mut info = RunInfo::new(Format::CAPTURE);
    info.coverage.set(Signal::Pauses, Coverage::Complete);
    info.coverage.set(Signal::Work, Coverage::Complete);
    let mut builder = TraceBuilder::default();
    let names =
        Vec::from_iter((0..20).map(|kind| builder.intern(format!("Kind{kind}").as_bytes())));
    let run = builder.begin_run(&info);
    let mut start = 0;
    for id in 0..pauses {
        let mut free_at = [start; WORKERS];
        for index in 0..PACKETS / pauses {
            let scrambled = (index ^ id).wrapping_mul(2_654_435_761) >> 16;
            let worker = index as usize % WORKERS;
            let begins = free_at[worker] + Nanos::from(scrambled % 9973);
            free_at[worker] = begins + Nanos::from(scrambled);
            let (interval, name) =
                (Interval::new(begins, free_at[worker]), names[scrambled as usize % names.len()]);
            let slots = Value::Integer((scrambled % 4097).into());
            let attributes = has_attributes.then(|| Attribute::new(names[0], slots));
            builder.push(
                run,
                Record::Packet(
                    Packet::new(interval, worker as u32, name, Some(GcId(id))),
                    attributes.as_slice(),
                ),
            );
        }
        let length = free_at.into_iter().fold(start, Nanos::max) - start;
        let (extent, position) =
            (Extent::starting_at(Some(start), length), Position::line(names[0], 1));
        builder
            .push(run, Record::Pause(Pause::new(extent, PauseKind::Full, names[0], position), &[]));
        start += 10 * length;
    }
    info.span = Some(Interval::new(0, start));
    builder.push(run, Record::Info(&info));
    builder.finish().remove(0)
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap_or("unknown")
        .trim()
        .to_owned()
}

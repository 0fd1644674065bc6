//! What an event costs the thread that reports it, with nothing listening and with an output.

use std::hint::black_box;
use std::time::{Duration, Instant};

use gcscope_emit::{
    Cause, Emitter, Event, Heap, MarkingStats, Name, Output, PauseKind, Scope, Work,
};

struct Discard;

impl Output for Discard {
    fn event(&mut self, _: &Event) {}
}

/// The least time that a call took over many rounds, loop included, in nanoseconds.
fn measure(emitter: &Emitter, mut call: impl FnMut()) -> f64 {
    // Few enough to fit the queue, so that no event is dropped.
    const CALLS: u32 = 2000;
    let round = |_| {
        emitter.flush(Duration::from_secs(60)).unwrap();
        let start = Instant::now();
        (0..CALLS).for_each(|_| call());
        start.elapsed()
    };
    (0..200).map(round).min().unwrap().as_secs_f64() * 1e9 / f64::from(CALLS)
}

/// The cost of each kind of event. A beginning and an end are two.
fn costs(emitter: &Emitter) -> [(&'static str, f64); 7] {
    let (name, stats) = (Name::new("name"), MarkingStats::new());
    let cycle = emitter.concurrent_cycle(Scope::Whole, Cause::Heuristic);
    let (opaque, cycle) = (|| black_box(emitter), || black_box(&cycle));
    let reading = Heap::new(1, 2);
    let heap = || black_box(&reading);
    [
        ("cycle", measure(emitter, || opaque().cycle(Scope::Young, Cause::Allocation).end()) / 2.0),
        ("pause", measure(emitter, || cycle().pause(PauseKind::Young).end()) / 2.0),
        (
            "phase",
            measure(emitter, || cycle().concurrent_phase(name).end_with(&Work::Sweep, &[])) / 2.0,
        ),
        (
            "packet",
            measure(emitter, || opaque().packet(1, 0, name).end_with(&[(name, 1.into())])) / 2.0,
        ),
        ("heap", measure(emitter, || cycle().heap_before(heap()))),
        ("kickoff", measure(emitter, || cycle().kickoff(&stats, heap()))),
        ("mark", measure(emitter, || opaque().mark(name, &[]))),
    ]
}

fn main() {
    let emitter = Emitter::builder("benchmark").queue_capacity(1 << 15).build();
    let idle = costs(&emitter);
    emitter.attach(Discard).unwrap();
    println!("{:10}{:>10}{:>16}", "ns/event", "idle", "with an output");
    for ((kind, idle), (_, attached)) in idle.into_iter().zip(costs(&emitter)) {
        println!("{kind:10}{idle:10.2}{attached:16.0}");
    }
    assert_eq!(emitter.losses().dropped_events, 0);
}

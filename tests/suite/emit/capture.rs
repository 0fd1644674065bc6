//! Captures of the probes that lack hits, or hold nonsense.

use gcscope_capture::{
    Argument, Attached, Encoder, End, EndReason, Header, Hit, Loss, Probe, Process, Record,
};
use gcscope_model::{DamageKind, Trace};
use proptest::prelude::*;

use crate::support::{damage, decode, only, seeded};

const PROBES: [&str; 21] = [
    "pause_begin",
    "pause_end",
    "collector",
    "probes_off",
    "cycle_begin",
    "cycle_end",
    "phase_work",
    "phase_end",
    "attribute",
    "packet",
    "heap_space",
    "heap",
    "marking_tax",
    "marking_room",
    "marking_begin",
    "marking_work",
    "marking_end",
    "mmu",
    "mark",
    "safepoint",
    "allocation_stall",
];

fn hit(time: u64, probe: usize, arguments: [u64; 6]) -> Record {
    Record::Hit(Hit::new(time, 1, 1, probe as u32, &arguments))
}

fn begin(start: u64) -> Record {
    hit(start, 0, [1, 3, 1, start, 0, 0])
}

fn end(start: u64, end: u64) -> Record {
    hit(end, 1, [1, 3, start, end, u64::MAX, u64::MAX])
}

fn read(records: &[Record]) -> Trace {
    let mut encoder = Encoder::new(&Header::default());
    for (name, id) in PROBES.into_iter().zip(0..) {
        encoder.push(&Record::Probe(Probe::new(
            id,
            "gcscope",
            name,
            vec![Argument::integer(8, false); 6],
        )));
    }
    encoder.push(&Record::Process(Process::new(0, 1)));
    encoder.push(&Record::Attached(Attached::new(0, 1, (0..PROBES.len() as u32).collect())));
    records.iter().for_each(|record| encoder.push(record));
    let hits = records.iter().filter(|record| matches!(record, Record::Hit(_))).count();
    encoder.push(&Record::End(End::new(1000, EndReason::Stopped, hits as u64)));
    only(decode(encoder.bytes()))
}

fn lengths(trace: &Trace) -> Vec<i64> {
    trace.pauses.rows().iter().map(|pause| pause.extent.duration).collect()
}

#[test]
fn a_lost_end_and_a_lost_beginning_do_not_make_one_long_pause() {
    let loss = Record::Loss(Loss::new(110, 305, Some(1), 2));
    let trace = read(&[begin(100), loss, end(300, 320), begin(500), end(500, 530)]);
    assert_eq!(lengths(&trace), [20, 30]);
    assert_eq!(damage(&trace), [DamageKind::LostEvents, DamageKind::UnfinishedPause]);
    assert!(trace.gaps.iter().any(|gap| (gap.start, gap.end) == (110, 305)));
}

#[test]
fn pauses_that_the_capture_cuts_are_damage() {
    let trace = read(&[end(10, 50), begin(500), end(500, 530), begin(900)]);
    assert_eq!((lengths(&trace), damage(&trace)), (vec![30], vec![DamageKind::UnfinishedPause; 2]));
}

#[test]
fn a_wait_for_threads_belongs_to_its_own_pause_alone() {
    let wait = |start| hit(start + 1, 19, [1, 40, start, 0, 0, 0]);
    let loss = Record::Loss(Loss::new(110, 305, Some(1), 2));
    let trace =
        read(&[begin(100), wait(100), loss, end(300, 320), begin(500), wait(500), end(500, 530)]);
    let found =
        trace.safepoints.iter().map(|it| (it.extent.start, it.time_to_safepoint, it.paused));
    assert_eq!(Vec::from_iter(found), [(Some(460), Some(40), 30)]);
}

#[test]
fn a_stall_is_read_from_its_end_alone_unless_the_clock_ran_backwards() {
    let stall = |start, end| hit(end, 20, [9, start, end, 0, 0, 0]);
    let trace = read(&[stall(100, 400), stall(600, 500)]);
    let stalls = trace.stalls.iter().map(|stall| (stall.extent.start, stall.extent.duration));
    assert_eq!(Vec::from_iter(stalls), [(Some(100), 300)]);
    assert_eq!(damage(&trace), [DamageKind::MissingName, DamageKind::UnreadableRecord]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_arguments_can_be_analysed(
        hits in prop::collection::vec(
            (0..PROBES.len(), prop::array::uniform6(prop_oneof![4 => 0..8_u64, 1 => any::<u64>(), 1 => Just(u64::MAX)])),
            0..60,
        ),
    ) {
        let records: Vec<_> = hits.into_iter().zip(1..).map(|((probe, values), time)| hit(time, probe, values)).collect();
        let trace = read(&records);
        prop_assert!(lengths(&trace).iter().all(|&length| length >= 0));
        prop_assert!(gcscope_analyze::analyze(&trace, &Default::default()).is_ok());
    }
}

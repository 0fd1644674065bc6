use std::collections::{BTreeMap, BTreeSet};

use gcscope_model::{
    Damage, DamageKind, Extent, Format, Interval, Mark, Pause, PauseKind, Phase, Position, Record,
    RunInfo, SECOND, Sink, TraceBuilder,
};
use proptest::prelude::*;

use super::*;
use crate::testing::{SPAN, intervals, seeded};
use crate::{Options, analyze};

const TYPES: [&str; 3] = ["scan", "copy", "sweep"];

/// A packet's start, length, worker, type and depth, and whether it is a wait.
pub(super) type Row = (Nanos, Nanos, u32, usize, u8, bool);

pub(super) fn trace(pauses: &[Interval], rows: &[Row], openings: &[(Nanos, usize)]) -> Trace {
    let mut info = RunInfo::new(Format::CAPTURE);
    info.span = Some(Interval::new(0, SPAN));
    info.coverage.set(Signal::Pauses, Coverage::Complete);
    info.coverage.set(Signal::Work, Coverage::Complete);
    let mut builder = TraceBuilder::default();
    let names = TYPES.map(|name| builder.intern(name.as_bytes()));
    let run = builder.begin_run(&info);
    for pause in pauses {
        let extent = Extent::starting_at(Some(pause.start), pause.length());
        let pause = Pause::new(extent, PauseKind::Full, names[0], Position::line(names[0], 1));
        builder.push(run, Record::Pause(pause, &[]));
    }
    for &(start, length, worker, name, depth, waiting) in rows {
        let mut packet =
            Packet::new(Interval::new(start, start + length), worker, names[name], None);
        (packet.depth, packet.waiting) = (depth, waiting);
        builder.push(run, Record::Packet(packet, &[]));
    }
    for &(time, name) in openings {
        let mut mark = Mark::new(time, names[name], None, None);
        mark.opens_stage = true;
        builder.push(run, Record::Mark(mark, &[]));
    }
    builder.finish().remove(0)
}

pub(super) fn work(trace: &Trace) -> Work {
    analyze(trace, &Options::default()).unwrap().work.unwrap()
}

/// The packet that each busy worker runs at `time`, and how many workers wait.
pub(super) fn state_at(packets: &[Packet], time: Nanos) -> (Vec<Packet>, usize) {
    let running = || {
        packets.iter().filter(|packet| (packet.interval.start..packet.interval.end).contains(&time))
    };
    let waiting: BTreeSet<_> =
        running().filter(|packet| packet.waiting).map(|packet| packet.worker).collect();
    let mut busy: Vec<Packet> = running()
        .filter(|packet| packet.depth == 0 && !waiting.contains(&packet.worker))
        .copied()
        .collect();
    busy.sort_by_key(|packet| packet.interval.start);
    let latest: BTreeMap<_, _> = busy.into_iter().map(|packet| (packet.worker, packet)).collect();
    (latest.into_values().collect(), waiting.len())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_figure_agrees_with_looking_at_each_instant(
        pauses in intervals(),
        rows in prop::collection::vec((0..SPAN, 0..12_i64, 0..4_u32, 0..3_usize, 0..2_u8, prop::bool::weighted(0.15)), 0..90),
        openings in prop::collection::btree_map(0..SPAN, 0..3_usize, 0..20),
    ) {
        let trace = trace(&pauses, &rows, &Vec::from_iter(openings));
        let packets: Vec<_> = trace.packets.iter().map(|(packet, _)| packet).collect();
        let telling = || packets.iter().filter(|packet| packet.depth == 0 || packet.waiting);
        let begins_in = |packet: &Packet, pause: &Interval| (pause.start..pause.end).contains(&packet.interval.start);
        let mut measured: Vec<_> = pauses.iter().filter(|pause| telling().any(|packet| begins_in(packet, pause))).collect();
        measured.sort();
        let pool: BTreeSet<_> = telling().filter(|packet| pauses.iter().any(|pause| begins_in(packet, pause))).map(|packet| packet.worker).collect();
        let found = work(&trace).parallelism;
        prop_assert_eq!(found.as_ref().map_or(0, |found| found.pauses.len()), measured.len());

        let mut overall = WorkerTime::default();
        for (pause, found) in measured.into_iter().zip(found.iter().flat_map(|found| &found.pauses)) {
            let present = telling().filter(|packet| begins_in(packet, pause) || packet.interval.intersection(*pause).is_some());
            let workers = present.map(|packet| packet.worker).collect::<BTreeSet<_>>().len().max(pool.len()) as Nanos;
            let (mut by_stage, mut by_worker, mut alone) = (BTreeMap::<_, WorkerTime>::new(), BTreeMap::new(), BTreeMap::new());
            let (mut stage, mut stretches) = (None, vec![0]);
            for time in pause.start..pause.end {
                let (busy, waiting) = state_at(&packets, time);
                let opening = trace.marks.rows().iter().find(|mark| mark.time == time);
                stage = opening.map(|mark| mark.name).or(stage);
                if opening.is_some() || busy.len() > 1 {
                    stretches.push(0);
                }
                if let [only] = busy[..] {
                    *alone.entry((stage, only.name)).or_insert(0) += 1;
                    *stretches.last_mut().unwrap() += 1;
                }
                busy.iter().for_each(|packet| *by_worker.entry(packet.worker).or_insert(0) += 1);
                let (busy, waiting) = (busy.len() as Nanos, waiting as Nanos);
                let instant = WorkerTime { elapsed: 1, capacity: workers, busy, waiting, serial: (busy == 1).into(), unattended: (busy == 0).into() };
                by_stage.entry(stage).or_default().add(&instant);
                overall.add(&instant);
            }
            stretches.retain(|&busy| busy > 0);
            stretches.sort_by_key(|&busy| Reverse(busy));
            let breakdown = found.breakdown.as_ref().unwrap();
            prop_assert_eq!(by_stage, breakdown.by_stage.iter().map(|found| (found.stage, found.time)).collect());
            prop_assert_eq!(by_worker, breakdown.by_worker.iter().copied().filter(|&(_, busy)| busy > 0).collect());
            prop_assert_eq!(alone, breakdown.serial_by_type.iter().map(|found| ((found.stage, found.packet_type), found.time)).collect());
            prop_assert_eq!(stretches, breakdown.longest_serial.iter().map(|found| found.busy).collect::<Vec<_>>());
        }
        prop_assert_eq!(found.map(|found| found.time).unwrap_or_default(), overall);
    }
}

#[test]
fn a_chain_of_packets_is_one_stretch_named_for_its_main_type() {
    let chain = [(10, 4, 0, 1, 0, false), (15, 5, 0, 0, 0, false), (21, 4, 1, 1, 0, false)];
    let trace = trace(&[Interval::new(8, 30)], &chain, &[]);
    let [stretch] = work(&trace).parallelism.unwrap().breakdown.longest_serial[..] else {
        panic!()
    };
    assert_eq!((stretch.interval, stretch.busy), (Interval::new(10, 25), 13));
    assert_eq!(
        (stretch.packets, stretch.worker, trace.text(stretch.packet_type)),
        (3, None, "copy")
    );
}

#[test]
fn workers_without_a_packet_count_unless_the_collector_left_them_out() {
    let pauses = [Interval::new(0, 10), Interval::new(20, 30)];
    let rows = [(0, 10, 0, 0, 0, false), (20, 10, 0, 0, 0, false), (20, 10, 1, 0, 0, false)];
    let mut trace = trace(&pauses, &rows, &[(1, 0), (2, 1)]);
    let efficiency = |trace: &Trace| work(trace).parallelism.unwrap().time.efficiency();
    assert_eq!(efficiency(&trace), 0.75);

    let mut opening = trace.marks.rows()[0];
    for thread in [1, 7] {
        opening.thread = Some(thread);
        trace.marks.push(opening, &[]);
    }
    assert_eq!(efficiency(&trace), 0.5);
    trace.info.parallel_workers = Some(6);
    assert_eq!(efficiency(&trace), 0.25);
    trace.info.workers_vary = true;
    assert_eq!(efficiency(&trace), 1.0);
}

#[test]
fn pauses_without_all_their_packets_are_not_measured() {
    let pauses = [Interval::new(0, 10), Interval::new(20, 30), Interval::new(40, 50)];
    let rows = [(0, 8, 0, 0, 0, false), (12, 3, 0, 0, 0, false), (41, 1, 0, 0, 0, false)];
    let mut trace = trace(&pauses, &rows, &[]);
    let position = trace.pauses.rows().at(0).position;
    trace.damage.push(Damage::new(DamageKind::LostEvents, 9, Some(45), position));
    let found = work(&trace);
    let parallelism = found.parallelism.unwrap();
    assert_eq!((parallelism.pauses.len(), parallelism.damaged_pauses), (1, 1));
    assert_eq!(parallelism.time.efficiency(), 0.8);
    assert_eq!(found.between_pauses.map(|group| (group.count, group.total)), Some((1, 3)));

    trace.info.short_packets_omitted = true;
    assert_eq!(work(&trace).parallelism, None);
}

#[test]
fn phases_stand_in_for_stages() {
    let mut trace = trace(&[Interval::new(50, 60)], &[(0, 10, 0, 1, 0, false)], &[]);
    let mut pause = trace.pauses.rows().at(0);
    pause.extent.start = Some(0);
    trace.pauses.push(pause, &[Phase::new(Extent::starting_at(Some(2), 7), pause.label, 0)]);
    let stages = work(&trace).parallelism.unwrap().breakdown.by_stage;
    let stages: Vec<_> = stages.iter().map(|found| (found.stage, found.time.elapsed)).collect();
    assert_eq!(stages, [(Some(pause.label), 7), (None, 3)]);
}

#[test]
fn sizes_are_exact_on_both_sides_of_four_seconds() {
    let sorted = [0, 7, 900, 4 * SECOND, 5 * SECOND, 60 * SECOND];
    let sizes = PacketSizes::of(sorted.into_iter().rev()).unwrap();
    assert_eq!(Some(sizes.percentiles), durations::Percentiles::of_sorted(&sorted));
    assert_eq!(sizes.histogram, durations::histogram_of_sorted(&sorted));
}

#[test]
fn a_type_is_shortened_to_its_own_name() {
    assert_eq!(short_type("a::b::Scan<c::D<e::F>>"), "Scan");
    assert_eq!(short_type("a::b::Scan<c:…"), "Scan");
    assert_eq!(short_type("a::b::Sc…"), "Sc…");
    for whole in ["a::long_modu…", "a::b::…", "Object Copy", "Roots <all>"] {
        assert_eq!(short_type(whole), whole);
    }
}

#[test]
fn types_that_differ_only_in_their_parameters_are_shown_as_one() {
    let mut trace = trace(&[Interval::new(0, 30)], &[(0, 12, 0, 0, 0, false)], &[]);
    for (start, name) in [(12, "a::Copy<A>"), (20, "a::Copy<B>")] {
        let name = std::sync::Arc::make_mut(&mut trace.names).intern(name.as_bytes());
        trace.packets.push(Packet::new(Interval::new(start, start + 8), 0, name, None), &[]);
    }
    let all = work(&trace).parallelism.unwrap().breakdown;
    let critical = all.critical_by_short_type(&trace).into_iter().map(|it| (it.steps, it.time));
    assert_eq!(Vec::from_iter(critical), [(2, 16), (1, 12)]);
    assert!(all.serial_by_short_type(&trace).iter().map(|it| it.time).eq([16, 12]));
}

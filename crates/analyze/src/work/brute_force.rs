//! The critical path and the rates, held against slow and plain ways of finding them.

use std::collections::BTreeMap;

use gcscope_model::{Attribute, Interval, Nanos, Packet, Value};
use proptest::prelude::*;

use super::critical::HANDOVER;
use super::tests::{Row, state_at, trace, work};
use super::{CriticalStep, critical_steps};
use crate::testing::{SPAN, seeded};

/// Generated times are whole ticks, so that each can be looked at.
const TICK: Nanos = HANDOVER / 2;

/// Packets that follow each other on each of four workers, some with a wait inside.
fn rows() -> impl Strategy<Value = Vec<Row>> {
    let wait = prop::option::weighted(0.2, (0..14_i64, 1..5_i64));
    let packet = (0..4_u32, 0..9_i64, 1..14_i64, 0..3_usize, wait);
    prop::collection::vec(packet, 1..40).prop_map(|packets| {
        let (mut free_at, mut rows) = ([0; 4], Vec::new());
        for (worker, gap, length, name, wait) in packets {
            let start = free_at[worker as usize] + gap;
            free_at[worker as usize] = start + length;
            rows.push((start * TICK, length * TICK, worker, name, 0, false));
            if let Some((after, waited)) = wait.filter(|&(after, waited)| after + waited <= length)
            {
                rows.push(((start + after) * TICK, waited * TICK, worker, name, 1, true));
            }
        }
        rows
    })
}

/// Follows the rule as docs/metrics.md words it, a tick at a time.
fn path_by_ticks(packets: &[Packet], pause: Interval) -> Vec<(Interval, Packet)> {
    let busy_before = |time: Nanos| match time > pause.start {
        true => state_at(packets, time - TICK).0,
        false => Vec::new(),
    };
    let since = |packet: Packet, mut time: Nanos| {
        while busy_before(time).contains(&packet) {
            time -= TICK;
        }
        time
    };
    let (mut path, mut time) = (Vec::<(Interval, Packet)>::new(), pause.end);
    loop {
        let earlier = || (0..).map(|ticks| time - ticks * TICK).take_while(|&at| at > pause.start);
        let own = earlier().take_while(|at| time - at <= HANDOVER).find_map(|at| {
            let worker = path.last()?.1.worker;
            Some((at, busy_before(at).into_iter().find(|packet| packet.worker == worker)?))
        });
        let any = earlier().find_map(|at| {
            let first = busy_before(at).into_iter().min_by_key(|&it| (since(it, at), it.worker));
            Some((at, first?))
        });
        let Some((end, packet)) = own.or(any) else { break };
        time = since(packet, end);
        path.push((Interval::new(time, end), packet));
    }
    path.reverse();
    path
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..seeded() })]

    #[test]
    fn the_critical_path_is_that_found_a_tick_at_a_time(
        rows in rows(),
        edges in prop::collection::btree_set(0..SPAN, 2..6),
        openings in prop::collection::btree_map((0..SPAN).prop_map(|at| at * TICK), 0..3_usize, 0..6),
    ) {
        let edges = Vec::from_iter(edges);
        let pauses = Vec::from_iter(edges.chunks_exact(2).map(|it| Interval::new(it[0] * TICK, it[1] * TICK)));
        let mut trace = trace(&pauses, &rows, &Vec::from_iter(openings));
        trace.info.span = Some(Interval::new(0, 10 * SPAN * TICK));
        let packets: Vec<_> = trace.packets.iter().map(|(packet, _)| packet).collect();
        let (found, mut all, mut sums) = (work(&trace).parallelism, Vec::new(), BTreeMap::new());
        for own in found.iter().flat_map(|found| &found.pauses) {
            let pause = own.pause.extent.interval().unwrap();
            let step = |(interval, packet): (Interval, Packet)| {
                let mut marks = trace.marks.rows().iter();
                let opened = marks.rfind(|mark| (pause.start..=interval.start).contains(&mark.time));
                let (worker, packet_type, stage) = (packet.worker, packet.name, opened.map(|mark| mark.name));
                CriticalStep { interval, worker, packet_type, stage }
            };
            let expected = Vec::from_iter(path_by_ticks(&packets, pause).into_iter().map(step));
            prop_assert_eq!(own.critical_steps.as_deref(), Some(&expected[..]));
            for step in &expected {
                let (steps, time) = sums.entry((step.stage, step.packet_type)).or_insert((0, 0));
                (*steps, *time) = (*steps + 1, *time + step.interval.length());
            }
            all.extend(expected);
        }
        let summed = found.iter().flat_map(|found| &found.breakdown.critical_path);
        prop_assert_eq!(sums, summed.map(|it| ((it.stage, it.packet_type), (it.steps, it.time))).collect());
        prop_assert_eq!(all, critical_steps(&trace));
    }

    #[test]
    fn rates_and_histograms_are_those_of_the_values_listed(
        rows in rows(),
        values in prop::collection::vec(prop::option::of(prop_oneof![8 => 0..70_i64, 1 => -3..0_i64, 1 => 0..1_i64 << 50]), 80),
    ) {
        let mut trace = trace(&[], &rows, &[]);
        let (plain, mut listed) = (std::mem::take(&mut trace.packets), BTreeMap::<_, Vec<_>>::new());
        let key = plain.names()[0];
        for ((packet, _), value) in plain.iter().zip(values) {
            trace.packets.push(packet, value.map(|it| Attribute::new(key, Value::Integer(it))).as_slice());
            if let Some(value) = value.filter(|_| packet.depth == 0) {
                listed.entry(trace.text(packet.name).to_owned()).or_default().push((value, packet.interval.length()));
            }
        }
        let summaries = work(&trace).attributes;
        prop_assert_eq!(summaries.len(), listed.len());
        for found in summaries {
            let (mut values, times): (Vec<i64>, Vec<Nanos>) = listed[&found.packet_type].iter().copied().unzip();
            values.sort_unstable();
            let (total, time) = (values.iter().sum::<i64>(), times.iter().sum::<Nanos>());
            prop_assert_eq!((found.packets, found.total, found.time), (values.len() as u64, total, time));
            prop_assert_eq!(found.per_second(), (values[0] >= 0).then(|| total as f64 * 1e9 / time as f64));
            prop_assert_eq!(found.percentiles.p50, values[(values.len() - 1) / 2]);
            for bucket in &found.histogram {
                let inside = values.iter().filter(|value| (bucket.from..bucket.to).contains(value));
                prop_assert_eq!(bucket.count, inside.count() as u64);
                prop_assert!(bucket.from < 0 || bucket.to == (2 * bucket.from).max(1));
            }
            prop_assert_eq!(found.histogram.iter().map(|bucket| bucket.count).sum::<u64>(), found.packets);
        }
    }
}

#[test]
fn the_path_runs_through_a_straggler_and_the_packet_that_woke_its_worker() {
    let rows = [(0, 30, 0, 0), (10, 80, 1, 1), (31, 9, 0, 0), (95, 5, 0, 2)];
    let rows =
        rows.map(|(at, length, worker, name)| (at * TICK, length * TICK, worker, name, 0, false));
    let trace = trace(&[Interval::new(0, 100 * TICK)], &rows, &[]);
    let steps = critical_steps(&trace).into_iter();
    let steps = steps.map(|it| (trace.text(it.packet_type), it.interval.length() / TICK));
    assert_eq!(Vec::from_iter(steps), [("scan", 10), ("copy", 80), ("sweep", 5)]);
}

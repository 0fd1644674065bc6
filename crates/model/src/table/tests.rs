use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row {
    time: i64,
    size: Option<u64>,
    flag: bool,
}

fields!(Row { time, size, flag });

/// Multiples of a step above a base, with a few values that break the pattern.
fn column(length: usize) -> impl Strategy<Value = Vec<i64>> {
    let extreme = prop_oneof![Just(0), Just(i64::MIN), Just(i64::MAX), any::<i64>()];
    let step = prop_oneof![Just(0), Just(1), Just(1_000_000), Just(1 << 20), any::<i64>()];
    let outliers = prop::collection::vec((0..length, extreme.clone()), 0..3);
    (extreme, step, 0..64u32, outliers).prop_map(move |(base, step, bits, outliers)| {
        let steps = |index: u64| (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> bits) as i64;
        let value = |index| base.wrapping_add(steps(index).wrapping_mul(step));
        let mut values: Vec<i64> = (0..length as u64).map(value).collect();
        outliers.into_iter().for_each(|(index, value)| values[index] = value);
        values
    })
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let length = prop_oneof![Just(BLOCK_ROWS), 1..3 * BLOCK_ROWS];
    length.prop_flat_map(|length| (column(length), column(length))).prop_map(|(times, sizes)| {
        let row = |(time, size): (i64, i64)| Row {
            time,
            size: (size % 7 != 3).then_some(size as u64),
            flag: time % 3 == 0,
        };
        times.into_iter().zip(sizes).map(row).collect()
    })
}

#[test]
fn a_counter_keeps_every_kind_of_owner_and_value() {
    use crate::{Counter, CounterSample, GcId, Names, Owner, Unit, Value};
    let (name, id) = (Names::default().intern(b"cards"), Some(GcId(0)));
    let owners = [
        Owner::Run,
        Owner::Cycle(None),
        Owner::Cycle(id),
        Owner::Phase(id, name),
        Owner::Thread(name),
    ];
    let values = [Value::Integer(-1), Value::Text(name), Value::Address(u64::MAX)];
    let counter = Counter::gauge(name, Unit::Bytes);
    let samples = (0..=BLOCK_ROWS).map(|index| CounterSample {
        counter,
        owner: owners[index % 5],
        time: None,
        value: values[index % 3],
    });
    assert!(Table::from_iter(samples.clone()).iter().eq(samples));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_row_comes_back(rows in rows()) {
        let table: Table<Row> = rows.iter().copied().collect();
        prop_assert!(table.iter().eq(rows.iter().copied()));
        prop_assert!(table.iter().rev().eq(rows.iter().rev().copied()));
        let sorted: Table<usize> = (0..rows.len()).collect();
        prop_assert_eq!(sorted.partition_point(|it| it < rows.len() / 3), rows.len() / 3);
        prop_assert_eq!((table.last(), table.get(rows.len())), (rows.last().copied(), None));
    }

    #[test]
    fn rows_keep_their_parts_when_tables_are_joined(rows in rows(), cut in any::<prop::sample::Index>()) {
        let parts = |row: &Row| vec![row.time; row.time as usize % 4];
        let (first, second) = rows.split_at(cut.index(rows.len()));
        let [mut joined, mut later] = [first, second].map(|rows| {
            let mut table = TableWithParts::default();
            rows.iter().for_each(|row| table.push(*row, &parts(row)));
            table
        });
        later.move_to(&mut joined);
        prop_assert!(later == TableWithParts::default());
        let found = joined.iter().map(|(row, parts)| (row, Vec::from_iter(parts)));
        prop_assert!(found.eq(rows.iter().map(|row| (*row, parts(row)))));
    }
}

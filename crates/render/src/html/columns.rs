//! Long lists of integers in few bytes. `script/columns.js` reads them.

use std::collections::BTreeMap;
use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;

/// Shorter columns gain too little to be worth a compressor.
const MIN_PACKED: usize = 400;

/// A unit that divides all values, whether they are given as differences, and the values. Those at
/// the end that repeat the last are left out.
#[derive(Serialize)]
pub(super) struct Column(i64, bool, Values);

#[derive(Serialize)]
#[serde(untagged)]
enum Values {
    Plain(Vec<i64>),
    /// Zigzag LEB128, deflated, in base 64.
    Packed(String),
}

impl Default for Column {
    fn default() -> Self {
        Self(1, false, Values::Plain(Vec::new()))
    }
}

impl FromIterator<i64> for Column {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        let mut values: Vec<i64> = values.into_iter().collect();
        while let [.., before, last] = *values
            && before == last
        {
            values.pop();
        }
        let unit = common_divisor(&values);
        values.iter_mut().for_each(|value| *value /= unit);

        let before = std::iter::once(&0).chain(&values);
        let steps = values.iter().zip(before).map(|(value, before)| value.saturating_sub(*before));
        let steps: Vec<i64> = steps.collect();
        // Values that only scatter, such as durations, have fewer distinct values than differences.
        let as_steps = bits(&steps) < bits(&values) / 4 * 3;
        let values = if as_steps { steps } else { values };
        let is_short = values.len() < MIN_PACKED;
        Self(unit, as_steps, if is_short { Values::Plain(values) } else { pack(&values) })
    }
}

fn common_divisor(values: &[i64]) -> i64 {
    let mut unit = 0;
    for value in values {
        let mut other = value.unsigned_abs();
        while other != 0 && unit != 1 {
            (unit, other) = (other, unit % other);
        }
    }
    unit.clamp(1, i64::MAX as u64) as i64
}

fn bits(values: &[i64]) -> u64 {
    values.iter().map(|value| u64::from(u64::BITS - value.unsigned_abs().leading_zeros())).sum()
}

fn pack(values: &[i64]) -> Values {
    let mut bytes = Vec::with_capacity(2 * values.len());
    for value in values {
        let mut rest = ((value << 1) ^ (value >> 63)) as u64;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(4));
    let deflated = encoder.write_all(&bytes).and_then(|()| encoder.finish());
    let deflated = deflated.expect("writing to memory cannot fail");
    Values::Packed(base64::engine::general_purpose::STANDARD.encode(deflated))
}

/// Named columns of one length.
#[derive(Serialize)]
pub(super) struct Columns {
    count: usize,
    columns: BTreeMap<&'static str, Column>,
}

impl Columns {
    pub(super) fn of<const N: usize>(
        names: [&'static str; N],
        rows: impl Iterator<Item = [i64; N]>,
    ) -> Self {
        let rows: Vec<[i64; N]> = rows.collect();
        let column = |index: usize| rows.iter().map(|row| row[index]).collect();
        Self { count: rows.len(), columns: names.into_iter().zip((0..N).map(column)).collect() }
    }
}

/// A size as a column holds it.
pub(super) fn signed(bytes: u64) -> i64 {
    i64::try_from(bytes).unwrap_or(i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::html::text::embedded;

    #[test]
    fn a_column_holds_values_or_their_differences_in_a_common_unit() {
        let json = |values: &[i64]| embedded(&values.iter().copied().collect::<Column>());
        assert_eq!(json(&[3000, 3000, 9000, 4500, 4500, 4500]), "[1500,false,[2,2,6,3]]");
        assert_eq!(json(&[700, 701, 703, 702]), "[1,true,[700,1,2,-1]]");
        assert_eq!(json(&[0, 0]), "[1,false,[0]]");
        assert!(json(&Vec::from_iter(0..100_000)).len() < 1000);
    }
}

//! Packs rows by what their fields have in common.
//!
//! Within a block, a field is stored as a number of steps above its least value, in as few bits as
//! the greatest needs. Times in whole milliseconds and sizes in whole regions have large steps, and
//! a field that never changes takes no room.

// A closure can have an attribute only where it is an argument.
use std::convert::identity;

use super::Fields;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Block {
    columns: Box<[Column]>,
    row_bits: usize,
    /// The rows, end to end, and enough spare words that any field can be read as two.
    words: Box<[u64]>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Column {
    least: i64,
    step: u64,
    mask: u64,
    /// The bit at which it begins in a row.
    offset: usize,
}

impl Block {
    /// `rows` must not be empty.
    pub(super) fn of<Row: Fields>(rows: &[Row]) -> Self {
        let mut spreads = Vec::with_capacity(Row::COUNT);
        rows[0].split(&mut |value| spreads.push(Spread::of(value)));
        let spreads = &mut spreads[..Row::COUNT];
        for row in rows {
            each_field(
                row,
                #[inline(always)]
                |index, value| spreads[index].add(value),
            );
        }

        let mut row_bits = 0;
        let column = |spread: &Spread| {
            let most_steps = spread.step.divide(spread.greatest.abs_diff(spread.least));
            let mask = u64::MAX.checked_shr(most_steps.leading_zeros()).unwrap_or(0);
            let offset = row_bits;
            row_bits += mask.count_ones() as usize;
            Column { least: spread.least, step: spread.step.value, mask, offset }
        };
        let columns: Box<[Column]> = spreads.iter().map(column).collect();

        let mut words = vec![0; rows.len() * row_bits / 64 + 2].into_boxed_slice();
        let varying = &columns[..Row::COUNT];
        for (number, row) in rows.iter().enumerate() {
            each_field(
                row,
                #[inline(always)]
                |index, value| {
                    let Column { least, mask, offset, .. } = varying[index];
                    if mask != 0 {
                        let steps = spreads[index].step.divide(value.wrapping_sub(least) as u64);
                        let bit = number * row_bits + offset;
                        words[bit / 64] |= steps << (bit % 64);
                        words[bit / 64 + 1] = steps >> 1 >> (63 - bit % 64);
                    }
                },
            );
        }
        Self { columns, row_bits, words }
    }

    #[inline(always)]
    pub(super) fn row<Row: Fields>(&self, number: usize) -> Row {
        let Some(columns) = self.columns.get(..Row::COUNT) else { return Row::join(&mut || 0) };
        let mut index = 0;
        Row::join(&mut identity(
            #[inline(always)]
            || {
                let Column { least, step, mask, offset } =
                    columns.get(index).copied().unwrap_or_default();
                index += 1;
                let bit = number * self.row_bits + offset;
                let both = match self.words.get(bit / 64..bit / 64 + 2) {
                    Some(&[low, high]) => u128::from(high) << 64 | u128::from(low),
                    _ => 0,
                };
                least.wrapping_add(((both >> (bit % 64)) as u64 & mask).wrapping_mul(step) as i64)
            },
        ))
    }
}

#[inline(always)]
fn each_field(row: &impl Fields, mut visit: impl FnMut(usize, i64)) {
    let mut index = 0;
    row.split(&mut identity(
        #[inline(always)]
        |value| {
            visit(index, value);
            index += 1;
        },
    ));
}

/// The values of one field.
struct Spread {
    least: i64,
    greatest: i64,
    /// Divides the difference between any two.
    step: Step,
}

impl Spread {
    fn of(value: i64) -> Self {
        Self { least: value, greatest: value, step: Step::NONE }
    }

    #[inline(always)]
    fn add(&mut self, value: i64) {
        if value != self.least {
            let difference = value.abs_diff(self.least);
            if self.step.divide(difference) > self.step.max_quotient {
                self.step = self.step.common_with(difference);
            }
            (self.least, self.greatest) = (self.least.min(value), self.greatest.max(value));
        }
    }
}

/// A divisor, in a form that divides its multiples with one multiplication.
#[derive(Clone, Copy)]
struct Step {
    value: u64,
    /// Of its odd part, modulo 2⁶⁴.
    inverse: u64,
    twos: u32,
    max_quotient: u64,
}

impl Step {
    /// Zero, whose only multiple is zero.
    const NONE: Self = Self { value: 0, inverse: 1, twos: 0, max_quotient: 0 };

    /// The result is over `max_quotient` unless `number` is a multiple.
    #[inline(always)]
    fn divide(self, number: u64) -> u64 {
        number.wrapping_mul(self.inverse).rotate_right(self.twos)
    }

    /// The greatest common divisor with a positive `number`.
    #[cold]
    fn common_with(self, number: u64) -> Self {
        let (mut value, mut rest) = (number, self.value);
        while rest != 0 {
            (value, rest) = (rest, value % rest);
        }
        let twos = value.trailing_zeros();
        let odd = value >> twos;
        // Newton's method. An odd number is its own inverse in three bits, and each round doubles them.
        let refine = |guess: u64, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)));
        Self { value, inverse: (0..5).fold(odd, refine), twos, max_quotient: u64::MAX / value }
    }
}

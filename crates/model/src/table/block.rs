//! Packs rows by what their fields have in common.
//!
//! Within a block, a field is stored as a number of steps above its least value, in as few bits as
//! the greatest needs. Times in whole milliseconds and sizes in whole regions have large steps, and
//! a field that never changes takes no room.

// A closure can have an attribute only where it is an argument.
use std::convert::identity;

use super::Fields;

/// Any field can be read as eight bytes from an offset of one byte, with no check of bounds.
type Window = [u8; 256 + 8];

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Block {
    columns: Box<[Column]>,
    row_bytes: usize,
    /// The rows, end to end, and then a [`Window`] to spare.
    bytes: Box<[u8]>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Column {
    least: i64,
    step: u64,
    mask: u64,
    /// Where it begins in a row. It ends within eight bytes.
    byte: u8,
    bit: u8,
}

impl Block {
    /// `rows` must not be empty.
    pub(super) fn of<Row: Fields>(rows: &[Row]) -> Self {
        const { assert!(Row::COUNT * 8 < 256) };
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
        let (columns, row_bytes) = lay_out(spreads);

        let mut bytes = vec![0; rows.len() * row_bytes + size_of::<Window>()].into_boxed_slice();
        let own = &columns[..Row::COUNT];
        for (number, row) in rows.iter().enumerate() {
            let window = &mut bytes[number * row_bytes..][..size_of::<Window>()];
            let (mut word, mut word_start) = (0_u64, 0);
            each_field(
                row,
                #[inline(always)]
                |index, value| {
                    let Column { least, mask, byte, bit, .. } = own[index];
                    if mask != 0 {
                        let steps = spreads[index].step.divide(value.wrapping_sub(least) as u64);
                        word = word.unbounded_shr(8 * u32::from(byte - word_start)) | steps << bit;
                        word_start = byte;
                        window[byte.into()..][..8].copy_from_slice(&word.to_le_bytes());
                    }
                },
            );
        }
        Self { columns, row_bytes, bytes }
    }

    #[inline(always)]
    pub(super) fn row<Row: Fields>(&self, number: usize) -> Option<Row> {
        let mut columns = self.columns.get(..Row::COUNT)?.iter();
        let window: &Window = self.bytes.get(number * self.row_bytes..)?.first_chunk()?;
        Some(Row::join(&mut identity(
            #[inline(always)]
            || {
                let Column { least, step, mask, byte, bit } =
                    columns.next().copied().unwrap_or_default();
                let word =
                    window[byte.into()..].first_chunk().map_or(0, |&it| u64::from_le_bytes(it));
                least.wrapping_add((word >> bit & mask).wrapping_mul(step) as i64)
            },
        )))
    }
}

/// A column for each field, and the bytes that a row takes.
fn lay_out(spreads: &[Spread]) -> (Box<[Column]>, usize) {
    let mut end = 0_u32;
    let column = |spread: &Spread| {
        let most_steps = spread.step.divide(spread.greatest.abs_diff(spread.least));
        let mask = u64::MAX.unbounded_shr(most_steps.leading_zeros());
        let start = if end % 8 + mask.count_ones() > 64 { end.next_multiple_of(8) } else { end };
        end = start + mask.count_ones();
        let (byte, bit) = ((start / 8) as u8, (start % 8) as u8);
        Column { least: spread.least, step: spread.step.value, mask, byte, bit }
    };
    (spreads.iter().map(column).collect(), end.div_ceil(8) as usize)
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

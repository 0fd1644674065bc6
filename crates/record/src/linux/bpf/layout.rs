//! A hit as the kernel's program writes it: four words, one for each argument, and copied text.

use crate::operand::Operand;
use gcscope_model::launch::{Role, TextArgument};

pub(super) const TIME: i16 = 0;
pub(super) const TID: i16 = 8;
pub(super) const PID: i16 = 12;
pub(super) const SITE: i16 = 16;
pub(super) const FLAGS: i16 = 20;
pub(super) const ADDRESS: i16 = 24;
const ARGUMENTS: usize = 32;

/// The flags have a bit for each argument that could not be read, and from here one for each
/// argument whose text could not be copied.
pub(super) const TEXT_FLAGS: usize = 12;
/// The ids are those of the initial pid namespace, which is not the recorder's.
pub(super) const FOREIGN: i32 = 1 << 30;

/// Sites with the same shape share their instructions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) operands: Vec<Operand>,
    pub(crate) texts: Vec<TextArgument>,
    pub(crate) role: Role,
}

impl Shape {
    pub(super) fn argument_offset(index: usize) -> usize {
        ARGUMENTS + 8 * index
    }

    /// Where the copy of the text in argument `index` begins.
    pub(super) fn text_offset(&self, index: usize) -> usize {
        let earlier = self.texts.iter().filter(|text| text.index < index);
        Self::argument_offset(self.operands.len()) + earlier.map(|text| text.copied).sum::<usize>()
    }

    pub(super) fn size(&self) -> usize {
        self.text_offset(usize::MAX)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RawHit<'a>(pub(crate) &'a [u64]);

impl RawHit<'_> {
    fn word(&self, offset: i16) -> u32 {
        (self.0[offset as usize / 8] >> (offset % 8 * 8)) as u32
    }

    pub(crate) fn monotonic_ns(&self) -> u64 {
        self.0[TIME as usize / 8]
    }

    pub(crate) fn tid(&self) -> u32 {
        self.word(TID)
    }

    pub(crate) fn pid(&self) -> u32 {
        self.word(PID)
    }

    pub(crate) fn site(&self) -> usize {
        self.word(SITE) as usize
    }

    pub(crate) fn is_foreign(&self) -> bool {
        self.word(FLAGS) & FOREIGN as u32 != 0
    }

    /// Of the site, in the process.
    pub(crate) fn address(&self) -> u64 {
        self.0[ADDRESS as usize / 8]
    }

    pub(crate) fn argument(&self, shape: &Shape, index: usize) -> Option<u64> {
        (self.word(FLAGS) & 1 << index == 0)
            .then(|| shape.operands[index].widen(self.0[Shape::argument_offset(index) / 8]))
    }

    /// `None` unless `length` bytes were copied. After a NUL that ends the text, they mean nothing.
    pub(crate) fn text(&self, shape: &Shape, text: TextArgument, length: usize) -> Option<Vec<u8>> {
        let words = self.0[shape.text_offset(text.index) / 8..].iter();
        (length <= text.copied && self.word(FLAGS) & 1 << (TEXT_FLAGS + text.index) == 0)
            .then(|| words.flat_map(|word| word.to_le_bytes()).take(length).collect())
    }
}

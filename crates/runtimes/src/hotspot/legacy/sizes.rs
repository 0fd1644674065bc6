//! The use of a heap or a space before and after a collection.

use gcscope_input::text::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sizes {
    pub(super) before: u64,
    pub(super) after: u64,
    pub(super) capacity: Option<u64>,
    /// Given in gibibytes, so too rough to take small differences from.
    pub(super) coarse: bool,
}

impl Sizes {
    /// Reads `24K->3K(64K)`. G1 may add a capacity before the arrow, or leave out the one after.
    pub(super) fn transition(cursor: &mut Cursor<'_>) -> Option<Self> {
        let text = cursor.0;
        let before = cursor.size()?;
        let coarse = text[..text.len() - cursor.0.len()].ends_with(b"G");
        capacity(cursor);
        cursor.eat(b"->")?;
        let after = cursor.size()?;
        Some(Self { before, after, capacity: capacity(cursor), coarse })
    }

    /// Reads `24K(64K)`.
    pub(super) fn occupancy(cursor: &mut Cursor<'_>) -> Option<Self> {
        let used = cursor.size()?;
        Some(Self { before: used, after: used, capacity: Some(capacity(cursor)?), coarse: false })
    }
}

/// The last row of the table that follows one of G1's pauses.
pub(super) struct G1Heap {
    /// Eden and the survivors, which JDK 6 leaves out.
    pub(super) young: Option<[Sizes; 2]>,
    pub(super) total: Sizes,
}

impl G1Heap {
    /// Reads what follows the row's opening bracket.
    pub(super) fn parse(cursor: &mut Cursor<'_>) -> Option<Self> {
        let mut young = None;
        if cursor.eat(b"Eden: ").is_some() {
            let eden = Sizes::transition(cursor)?;
            cursor.eat(b" Survivors: ")?;
            young = Some([eden, Sizes::transition(cursor)?]);
            cursor.eat(b" Heap:")?;
        }
        cursor.eat(b" ")?;
        Some(Self { young, total: Sizes::transition(cursor)? })
    }
}

#[inline]
fn capacity(cursor: &mut Cursor<'_>) -> Option<u64> {
    let mut ahead = *cursor;
    ahead.eat(b"(")?;
    let size = ahead.size()?;
    ahead.eat(b")")?;
    *cursor = ahead;
    Some(size)
}

//! Looks at text sixteen bytes at a time, for bytes that occur too often to call `memchr` for each.
//! With `memchr`, reading OpenJ9's or JDK 8's logs takes 5% to 25% longer.

use wide::{i8x16, u8x16};

/// Gives `found` each place where `byte` occurs in `text`, in order. Returns whether `text` also
/// holds any of `others`. None of them may be zero.
#[inline(always)] // The bytes are then constants, and `found` is part of the loop.
pub fn find_all<const N: usize>(
    text: &[u8],
    byte: u8,
    others: [u8; N],
    mut found: impl FnMut(usize),
) -> bool {
    let (whole, tail) = text.as_chunks();
    // The last sixteen bytes, of which all but the tail have been seen.
    let last = text.last_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[16 - tail.len()..].copy_from_slice(tail);
        padded
    });
    let mut has_other = u8x16::splat(0);
    let mut places_in = |bytes: [u8; 16]| {
        let are = |byte| u8x16::from(bytes).simd_eq(u8x16::splat(byte));
        has_other = others.iter().fold(has_other, |any, &other| any | are(other));
        are(byte).to_bitmask()
    };
    let mut give = |start: usize, mut places: u32| {
        while places != 0 {
            found(start + places.trailing_zeros() as usize);
            places &= places - 1;
        }
    };
    for (index, bytes) in whole.iter().enumerate() {
        give(index * 16, places_in(*bytes));
    }
    give(whole.len() * 16, places_in(last) >> (16 - tail.len()));
    has_other.any()
}

/// Whether `text` holds any of `bytes`.
#[inline(always)]
pub fn holds<const N: usize>(text: &[u8], bytes: [u8; N]) -> bool {
    let Some(last) = text.last_chunk() else { return text.iter().any(|byte| bytes.contains(byte)) };
    let add = |found: u8x16, lanes: &[u8; 16]| {
        bytes.iter().fold(found, |any, &byte| any | u8x16::from(*lanes).simd_eq(u8x16::splat(byte)))
    };
    text.as_chunks().0.iter().fold(add(u8x16::splat(0), last), add).any()
}

/// Visits the control codes and the bytes beyond ASCII, until `visit` returns `None`. One pass for
/// all of them takes a third of the time of a search for each line's end.
#[inline]
pub(crate) fn for_each_unprintable(
    bytes: &[u8],
    mut visit: impl FnMut(usize) -> Option<()>,
) -> Option<()> {
    let (chunks, rest) = bytes.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (index, chunk) in chunks.iter().chain([&last]).enumerate() {
        let mut marks = chunk.as_chunks().0.iter().rfold(0, |marks: u64, &lanes| {
            let below_space = u8x16::from(lanes).cast_signed().simd_lt(i8x16::splat(0x20));
            marks << 16 | u64::from(below_space.to_bitmask())
        });
        while marks != 0 {
            visit(index * 64 + marks.trailing_zeros() as usize)?;
            marks &= marks - 1;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_agrees_with_looking_at_each_byte(text in "[a\"]{0,40}[<>é\0]?[a\"]{0,20}") {
            let mut places = Vec::new();
            let has_other = find_all(text.as_bytes(), b'"', *b"<>", |at| places.push(at));
            prop_assert!(places.into_iter().eq(text.match_indices('"').map(|(at, _)| at)));
            prop_assert_eq!(holds(text.as_bytes(), *b"<>"), has_other);
            prop_assert_eq!(has_other, text.contains(['<', '>']));
        }
    }
}

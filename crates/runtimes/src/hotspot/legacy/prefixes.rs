//! Finds which of a list of names a text begins with, without trying each.

/// How many bytes of a text narrow the names down. No name may be shorter.
const TELLING_BYTES: usize = 3;

/// Up to 32 names.
pub(super) struct Prefixes {
    names: &'static [&'static str],
    /// For each place and byte, a bit for each name that has that byte there.
    having: [[u32; 256]; TELLING_BYTES],
}

impl Prefixes {
    pub(super) const fn new(names: &'static [&'static str]) -> Self {
        let (mut having, mut step) = ([[0; 256]; TELLING_BYTES], 0);
        while step < names.len() * TELLING_BYTES {
            let (index, place) = (step / TELLING_BYTES, step % TELLING_BYTES);
            having[place][names[index].as_bytes()[place] as usize] |= 1 << index;
            step += 1;
        }
        Self { names, having }
    }

    /// The index of each name that `text` begins with, in order, and the text after it.
    #[inline]
    pub(super) fn of<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = (usize, &'a [u8])> {
        let mut candidates = text.first_chunk::<TELLING_BYTES>().map_or(0, |bytes| {
            let places = self.having.iter().zip(bytes);
            places.fold(u32::MAX, |names, (having, &byte)| names & having[usize::from(byte)])
        });
        std::iter::from_fn(move || {
            while candidates != 0 {
                let index = candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                if let Some(rest) = text.strip_prefix(self.names[index].as_bytes()) {
                    return Some((index, rest));
                }
            }
            None
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_that_begins_the_text_is_found_in_order() {
        let prefixes = Prefixes::new(&["CMS Perm", "Perm", "CMS", "CMS Remark"]);
        let found = |text: &'static str| prefixes.of(text.as_bytes()).collect::<Vec<_>>();
        assert_eq!(found("CMS Perm :"), [(0, &b" :"[..]), (2, b" Perm :")]);
        assert_eq!([found("CM"), found("Per"), found("CeS")], [[], [], []]);
    }
}

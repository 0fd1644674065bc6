//! Remembers what a pure parser made of a few texts that keep coming back.

use gcscope_input::text::words::strip_long_prefix;

#[derive(Debug)]
pub(crate) struct Memo<T, const SLOTS: usize>([Option<(Vec<u8>, T)>; SLOTS]);

impl<T, const SLOTS: usize> Default for Memo<T, SLOTS> {
    fn default() -> Self {
        Self([const { None }; SLOTS])
    }
}

impl<T: Copy, const SLOTS: usize> Memo<T, SLOTS> {
    /// What `parse` makes of `text`. It must be the same function on every call.
    #[inline]
    pub(crate) fn get(&mut self, text: &[u8], parse: impl FnOnce(&[u8]) -> T) -> T {
        let slot = &mut self.0[text.len() % SLOTS];
        match slot {
            Some((known, value)) if strip_long_prefix(text, known) == Some(&[]) => *value,
            Some((known, value)) => {
                text.clone_into(known);
                *value = parse(text);
                *value
            }
            None => slot.insert((text.to_vec(), parse(text))).1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_text_is_spared_the_parser() {
        let (mut memo, mut parsed) = (Memo::<usize, 2>::default(), 0);
        let found = ["ab", "ab", "c", "ab", "ax", "axyz", "ax"].map(|text| {
            memo.get(text.as_bytes(), |_| {
                parsed += 1;
                parsed
            })
        });
        assert_eq!(found, [1, 1, 2, 1, 3, 4, 5]);
    }
}

//! Takes consecutive lines apart, without parsing again what each shares with the one before.

use super::decorators::{Entry, Offsets};
use super::restart_in;

#[derive(Debug, Default)]
pub(crate) struct Scanner<'a> {
    last: Entry<'a>,
    /// What came before the last entry's tags, if it had GC's.
    stamp: Option<&'a [u8]>,
    /// What came before its text, if it had a GC id.
    prefix: Option<&'a [u8]>,
}

impl<'a> Scanner<'a> {
    /// The entry that is all of `line`, if only a JVM can have written it.
    #[inline]
    pub(crate) fn whole_entry(&mut self, line: &'a [u8]) -> Option<Entry<'a>> {
        match self.prefix.and_then(|prefix| line.strip_prefix(prefix)) {
            Some(text) => self.last.text = text.trim_ascii_end(),
            None => self.parse(line)?,
        }
        (self.last.is_unmistakable() && restart_in(self.last.text).is_none()).then_some(self.last)
    }

    #[inline]
    fn parse(&mut self, line: &'a [u8]) -> Option<()> {
        let tagged = self.stamp.and_then(|stamp| line.strip_prefix(stamp));
        let text = match tagged.and_then(|tagged| self.last.refill_from_tags(tagged)) {
            Some(text) => text,
            None => {
                *self = Self::default();
                let Offsets { last_decorator, text } = self.last.fill(line)?;
                let (stamp, rest) = line.split_at(line.len() - last_decorator);
                self.stamp = rest.starts_with(b"[gc").then_some(stamp);
                text
            }
        };
        self.prefix = self.last.id.map(|_| &line[..line.len() - text]);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn line() -> impl Strategy<Value = String> {
        let one_of = |choices: &'static [&str]| prop::sample::select(choices);
        let stamp = one_of(&["", "[1.000s]", "[1.000s][info]", "[1.000s][info][x]", "[2ms][7]"]);
        let tags = one_of(&["", "[gc]", "[gc,heap ]", "[gc,cpu][9]", "[gcx]", "[os]", "[gc"]);
        let id = one_of(&["", " ", " GC(1) ", " GC(1)", " GC(12) ", "GC(1) "]);
        let text = one_of(&["", " ", "Pause Full ", "a[0.001s][info][gc] Using G1", "GC(2) b"]);
        (stamp, tags, id, text).prop_map(|parts| <[&str; 4]>::from(parts).concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn earlier_lines_never_change_an_entry(lines in prop::collection::vec(line(), 200)) {
            let mut scanner = Scanner::default();
            for line in lines.iter().map(String::as_bytes) {
                prop_assert_eq!(scanner.whole_entry(line), Scanner::default().whole_entry(line));
            }
        }
    }
}

//! The shape that most messages share: a name, then perhaps heap sizes and a duration.

use gcscope_model::Nanos;

use gcscope_input::text::cursor::{Cursor, find_any_near};

/// `24M->3M(64M)`, or ZGC's `24M(19%)->10M(8%)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Transition {
    pub(super) before: u64,
    pub(super) after: u64,
    pub(super) capacity: Option<u64>,
}

impl Transition {
    #[inline]
    pub(super) fn parse(cursor: &mut Cursor<'_>) -> Option<Self> {
        // A copy stays in registers.
        let mut rest = *cursor;
        let before = rest.size()?;
        if rest.eat(b"(").is_some() {
            rest.skip_past(b")")?;
        }
        rest.eat(b"->")?;
        let after = rest.size()?;
        rest.eat(b"(")?;
        let mut inside = rest;
        let capacity = inside.size();
        rest = if capacity.is_some() { inside } else { rest };
        rest.eat(b")").or_else(|| rest.skip_past(b")"))?;
        *cursor = rest;
        Some(Self { before, after, capacity })
    }
}

/// A message split at its figures. Words that later releases add after them are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timed<'a> {
    /// Everything before the first figure, with its parenthesised parts.
    pub(super) name: &'a [u8],
    pub(super) heap: Option<Transition>,
    pub(super) duration: Option<Nanos>,
    /// The message is a name alone, as on a line that announces a start.
    pub(super) is_bare: bool,
}

impl<'a> Timed<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Self {
        let mut timed = Self { name: text, heap: None, duration: None, is_bare: true };
        let mut depth = 0_usize;
        let mut at = 0;
        while let Some(offset) = find_any_near(&text[at..], b'('..=b'9') {
            at += offset;
            let begins_word = at > 0 && text[at - 1] == b' ' && depth == 0;
            let begins_figure =
                begins_word && matches!(text[at..], [b'0'..=b'9', ..] | [b'(', b'0'..=b'9', ..]);
            if begins_figure && timed.is_bare {
                timed.is_bare = false;
                timed.name = text[..at].trim_ascii_end();
            }
            match text[at] {
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                _ if begins_figure => {
                    at = text.len() - timed.figure(&text[at..]).len();
                    continue;
                }
                _ => {}
            }
            at += 1;
        }
        timed
    }

    /// Takes the figure that begins `text`, and returns what follows it.
    fn figure(&mut self, text: &'a [u8]) -> &'a [u8] {
        let mut cursor = Cursor(text);
        if let Some(duration) =
            cursor.duration().filter(|_| matches!(cursor.0, [] | [b' ' | b',' | b'"' | b'<', ..]))
        {
            self.duration.get_or_insert(duration);
            return cursor.0;
        }
        cursor = Cursor(text);
        match Transition::parse(&mut cursor) {
            Some(heap) => {
                self.heap.get_or_insert(heap);
                cursor.0
            }
            None => &text[1..],
        }
    }
}

/// The parenthesised parts of `name`, each with the offset of its opening parenthesis.
pub(super) fn groups(name: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (mut depth, mut open) = (0_usize, 0);
        loop {
            let at = next + find_any_near(&name[next..], b'('..=b')')?;
            next = at + 1;
            match (name[at], depth) {
                (b'(', 0) => (depth, open) = (1, at),
                (b'(', _) => depth += 1,
                (_, 1) => return Some((open, &name[open + 1..at])),
                _ => depth = depth.saturating_sub(1),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_end_the_name_and_unknown_suffixes_are_passed_over() {
        let timed =
            Timed::parse(b"Pause Full (System.gc()) (New 2) 9M->8M(34M) 26,358ms (later: 4ms)");
        assert_eq!(timed.name, b"Pause Full (System.gc()) (New 2)");
        assert_eq!(
            timed.heap,
            Some(Transition { before: 9 << 20, after: 8 << 20, capacity: Some(34 << 20) })
        );
        assert_eq!(timed.duration, Some(26_358_000));
        let found: Vec<_> = groups(timed.name).map(|(_, group)| group).collect();
        assert_eq!(found, [&b"System.gc()"[..], b"New 2"]);
    }

    #[test]
    fn times_in_parentheses_are_not_the_duration() {
        let timed = Timed::parse(b"Concurrent Mark (0.693s, 0.711s) 18.917ms");
        assert_eq!((timed.name, timed.duration), (&b"Concurrent Mark"[..], Some(18_917_000)));
        assert_eq!(Timed::parse(b"Concurrent Mark (0.693s)").duration, None);
    }

    #[test]
    fn a_cut_duration_is_no_duration() {
        let timed = Timed::parse(b"Pause Remark 42M->42M(64M) 12.02");
        assert_eq!((timed.duration, timed.is_bare), (None, false));
    }
}

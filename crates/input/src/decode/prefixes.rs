//! Learns the prefixes that tools such as stern and kubetail put before each line.
//!
//! Those have no marks of their own, and look like half a line of the program's output. So some
//! words count as a prefix only once two records have followed them, and none has come without.

use std::collections::{HashSet, VecDeque};

use super::naming::Naming;
use super::piece::Piece;
use crate::Formats;

const MAX_WORDS: usize = 10;
/// How many lines are held while a prefix waits for its second record.
const MAX_WAITING: usize = 4096;
/// A file that has had no record in this many lines is not searched for prefixes any more.
const MAX_SEARCHED: usize = 200_000;
const MAX_KNOWN: usize = 1 << 16;

/// How many words a prefix has, and those among them that name the process.
type Prefix = (usize, Vec<u8>);

pub(super) struct Prefixes {
    formats: &'static Formats,
    known: HashSet<Prefix>,
    /// Those that one record has followed.
    suspected: HashSet<Prefix>,
    waiting: VecDeque<Piece<'static>>,
    /// A record has come without a prefix, so no more are learnt.
    is_closed: bool,
    searched: usize,
}

impl Prefixes {
    pub(super) fn new(formats: &'static Formats) -> Self {
        let (known, suspected, waiting) = Default::default();
        Self { formats, known, suspected, waiting, is_closed: false, searched: 0 }
    }

    /// Whether every line now passes unchanged.
    pub(super) fn are_absent(&self) -> bool {
        self.is_closed && self.known.is_empty()
    }

    pub(super) fn take(&mut self, piece: Piece<'_>, each: &mut dyn FnMut(Piece<'_>)) {
        if !self.known.is_empty() {
            return each(self.strip(piece));
        }
        self.searched += 1;
        self.is_closed |= self.searched > MAX_SEARCHED;
        if self.is_closed
            || self.formats.opens(&piece.content.text)
            || self.waiting.len() == MAX_WAITING
        {
            self.is_closed = true;
            self.release(each);
            return each(piece);
        }
        let prefix = before_record(self.formats, &piece.content.text);
        if prefix.is_none() && self.waiting.is_empty() {
            return each(piece);
        }
        self.waiting.push_back(piece.into_owned());
        if prefix.is_some_and(|prefix| !self.suspected.insert(prefix)) {
            self.known = std::mem::take(&mut self.suspected);
            self.release(each);
        }
    }

    /// Hands on the lines that wait.
    pub(super) fn release(&mut self, each: &mut dyn FnMut(Piece<'_>)) {
        while let Some(piece) = self.waiting.pop_front() {
            each(if self.known.is_empty() { piece } else { self.strip(piece) });
        }
    }

    fn strip<'a>(&mut self, mut piece: Piece<'a>) -> Piece<'a> {
        let text = &piece.content.text;
        let is_bare = self.formats.opens(text);
        self.is_closed |= is_bare;
        let may_learn = !self.is_closed && self.known.len() < MAX_KNOWN;
        let mut found =
            cuts(text).filter(|(prefix, _)| !is_bare && self.known.contains(prefix)).last();
        if found.is_none() && may_learn {
            found = cuts(text).find(|(_, at)| self.formats.opens(&text[*at..]));
            self.known.extend(found.iter().map(|(prefix, _)| prefix.clone()));
        }
        // One prefix among bare lines was the program's output after all, and so they are one log.
        let only = self.known.iter().next().filter(|_| self.is_closed && self.known.len() == 1);
        if let Some(((_, label), at)) = found.or_else(|| Some((only?.clone(), 0))) {
            piece.content.skip(at);
            piece.content.add_label(&label);
        }
        piece
    }
}

fn before_record(formats: &Formats, text: &[u8]) -> Option<Prefix> {
    formats.may_be_about_gc(text).then_some(())?;
    cuts(text).find(|(_, at)| formats.opens(&text[*at..])).map(|(prefix, _)| prefix)
}

/// Each way to take a prefix off `text`, shortest first, with where the rest begins.
fn cuts(text: &[u8]) -> impl Iterator<Item = (Prefix, usize)> {
    let (mut at, mut naming) = (0, Naming::default());
    let words = text.split(|byte| b" \t".contains(byte)).map(move |word| {
        at += word.len() + 1;
        (word, at.min(text.len()))
    });
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"()<>".contains(byte);
    let words = words.take_while(move |(word, _)| word.iter().all(is_plain));
    let words = words.filter(|(word, _)| !word.is_empty()).take(MAX_WORDS).zip(1..);
    words.filter_map(move |((word, at), count)| {
        naming.take(word);
        (!word.ends_with(b".")).then(|| ((count, naming.label.clone()), at))
    })
}

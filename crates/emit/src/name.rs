//! Texts that are stored once, so that events carry only a pointer.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

/// As much as `gcscope record` copies.
const LONGEST: usize = 255;

static INTERNED: Mutex<BTreeMap<&'static str, Name>> = Mutex::new(BTreeMap::new());

/// The name of a phase, packet, attribute or mark. It lasts as long as the process.
#[derive(Clone, Copy)]
pub struct Name(&'static Entry);

struct Entry {
    /// Followed in memory by a NUL, so that a tracer can read it from its address alone.
    text: &'static str,
    announced: AtomicU64,
}

impl Name {
    /// The name for the first 255 bytes of `text`. This takes a lock and may allocate, so make
    /// names ahead of the pauses that use them.
    pub fn new(text: &str) -> Self {
        let length = (0..=LONGEST.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let text = &text[..length.unwrap_or(0)];
        let mut interned = crate::lock(&INTERNED);
        if let Some(&name) = interned.get(text) {
            return name;
        }
        let text = &format!("{text}\0").leak()[..text.len()];
        let name = Self(Box::leak(Box::new(Entry { text, announced: AtomicU64::new(0) })));
        interned.insert(text, name);
        name
    }

    /// The text, which is followed in memory by a NUL.
    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// The last round of announcements in which tracers were told this name.
    pub(crate) fn announced(self) -> &'static AtomicU64 {
        &self.0.announced
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_cut_between_characters_and_stored_once() {
        let name = Name::new(&"é".repeat(200));
        assert_eq!(name.as_str(), "é".repeat(127));
        assert_eq!(name, Name::new(&"é".repeat(127)));
        assert_ne!(name, Name::new("é"));
    }
}

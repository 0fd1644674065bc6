//! Finds what names the process among the words before a message. The rest may be secret, and must
//! not reach a label.

use super::export::process_name;

/// Takes the words of a prefix in turn.
#[derive(Default)]
pub(super) struct Naming {
    pub(super) label: Vec<u8>,
    /// The words that follow are the value of a field that names no process.
    is_in_other_field: bool,
    is_in_quotes: bool,
}

impl Naming {
    pub(super) fn take(&mut self, word: &[u8]) {
        for part in word.split(|&byte| byte == b',') {
            let is_quoted = part.contains(&b'"');
            let was_in_quotes = self.is_in_quotes;
            self.is_in_quotes ^= memchr::memchr_iter(b'"', part).count() % 2 == 1;
            if !was_in_quotes && part.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b'.')
            {
                let part =
                    Vec::from_iter(part.iter().copied().filter(|it| !b"[]{}\"".contains(it)));
                self.take_part(&String::from_utf8_lossy(&part), is_quoted);
            }
        }
    }

    fn take_part(&mut self, part: &str, is_quoted: bool) {
        let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphabetic() || "_-.".contains(c));
        // `web:2` is an instance.
        let is_labelled = |(key, value): &(&str, &str)| {
            is_key(key) && is_name(key) && value.parse::<u8>().is_err()
        };
        let labelled = part.split_once(':').filter(is_labelled);
        let Some((key, value)) = labelled.or_else(|| part.split_once('=')) else {
            if !self.is_in_other_field && is_name(part) {
                self.add(part);
            }
            return;
        };
        if let Some(name) = process_name(key, value) {
            self.is_in_other_field = false;
            return self.add(name);
        }
        // `web:` may be a program's name as well as a field's.
        if labelled.is_some() && !is_quoted && !self.is_in_other_field {
            self.add(key);
        }
        self.is_in_other_field |= value.is_empty() || labelled.is_some();
    }

    fn add(&mut self, name: &str) {
        let space = (!self.label.is_empty() && !name.is_empty()).then_some(b' ');
        self.label.extend(space.into_iter().chain(name.bytes()));
    }
}

/// Dates, times and levels change from line to line of one process.
fn is_name(word: &str) -> bool {
    const NO_NAMES: &str = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri \
        Sat Sun AM PM OUT ERR STDOUT STDERR TRACE DEBUG INFO WARN WARNING ERROR EVENTS";
    let is_no_name = |part: &str| {
        matches!(part, "" | "T" | "Z")
            || NO_NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(part))
    };
    let is_address = word.matches('.').count() == 3;
    is_address || !word.split(|c: char| !c.is_ascii_alphabetic()).all(is_no_name)
}

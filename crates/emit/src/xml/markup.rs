//! Elements, and the forms that numbers and times take in their attributes.

use std::fmt::{self, Display, Write};

use crate::os;

pub(super) type Attribute<'a> = (&'a str, &'a dyn Display);

/// Indented XML with one element a line.
#[derive(Debug, Default)]
pub(super) struct Markup {
    pub(super) text: String,
    open: Vec<&'static str>,
}

impl Markup {
    pub(super) fn leaf(&mut self, name: &str, attributes: &[Attribute<'_>]) {
        self.tag(name, attributes, " />\n");
    }

    /// Writes an element inside a processing instruction.
    pub(super) fn aside(&mut self, name: &str, attributes: &[Attribute<'_>]) {
        self.text.push_str("<?gcscope ");
        self.tag(name, attributes, " /> ?>\n");
    }

    pub(super) fn open(&mut self, name: &'static str, attributes: &[Attribute<'_>]) {
        self.tag(name, attributes, ">\n");
        self.open.push(name);
    }

    /// Ends the innermost element, which closes itself if it has no children.
    pub(super) fn close(&mut self) {
        let Some(name) = self.open.pop() else { return };
        let last_line = self.text.trim_end().rsplit('\n').next().unwrap_or_default().trim_start();
        if last_line.starts_with("</") || last_line.ends_with("/>") {
            self.indent();
            self.text.extend(["</", name, ">\n"]);
        } else {
            self.text.truncate(self.text.len() - ">\n".len());
            self.text.push_str(" />\n");
        }
    }

    fn tag(&mut self, name: &str, attributes: &[Attribute<'_>], end: &str) {
        self.indent();
        self.text.extend(["<", name]);
        for (key, value) in attributes {
            self.text.extend([" ", key, "=\""]);
            // Only a hook's own `Display` can fail, and its value then stays short.
            let _ = write!(Escaped(&mut self.text), "{value}");
            self.text.push('"');
        }
        self.text.push_str(end);
    }

    fn indent(&mut self) {
        self.text.extend(self.open.iter().map(|_| "  "));
    }
}

struct Escaped<'a>(&'a mut String);

impl Write for Escaped<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            match character {
                '&' => self.0.push_str("&amp;"),
                '<' => self.0.push_str("&lt;"),
                '>' => self.0.push_str("&gt;"),
                '"' => self.0.push_str("&quot;"),
                // XML cannot hold most of these even as references.
                '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                    self.0.push('\u{fffd}')
                }
                _ => self.0.push(character),
            }
        }
        Ok(())
    }
}

/// Lets a language add elements of its own to a stanza.
#[derive(Debug)]
pub struct Children<'a>(pub(super) &'a mut Markup);

impl Children<'_> {
    /// Adds an element without children, escaping the values. Returns false, and adds nothing, if
    /// a name is repeated or is not made of ASCII letters, digits, `-` and `_`.
    pub fn add(&mut self, name: &str, attributes: &[(&str, &dyn Display)]) -> bool {
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let is_new = |index: usize, key| attributes[..index].iter().all(|&(other, _)| other != key);
        let mut keys = attributes.iter().map(|&(key, _)| key).enumerate();
        let is_valid = is_name(name) && keys.all(|(index, key)| is_name(key) && is_new(index, key));
        if is_valid {
            self.0.leaf(name, attributes);
        }
        is_valid
    }
}

/// Nanoseconds, shown as milliseconds with three decimals.
#[derive(Clone, Copy)]
pub(super) struct Millis(pub(super) u64);

impl Display for Millis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = self.0.saturating_add(500) / 1000;
        write!(out, "{}.{:03}", micros / 1000, micros % 1000)
    }
}

/// `part` as a whole percentage, rounded down.
pub(super) fn percent(part: u64, whole: u64) -> u128 {
    (u128::from(part) * 100).checked_div(whole.into()).unwrap_or(0)
}

/// A date and time without a zone, in milliseconds since 1970 began there.
#[derive(Clone, Copy)]
pub(super) struct Timestamp(u64);

impl Timestamp {
    pub(super) fn local(unix_nanos: u64) -> Self {
        let millis = unix_nanos / 1_000_000;
        Self(millis.saturating_add_signed(os::utc_offset(millis / 1000) * 1000))
    }
}

impl Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, millis) = (self.0 / 1000, self.0 % 1000);
        let (year, month, day) = date(seconds / 86_400);
        let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        write!(out, "{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{millis:03}")
    }
}

/// The year, month and day that lie `days` after 1 January 1970.
fn date(mut days: u64) -> (u64, u64, u64) {
    let (mut year, mut month) = (1970_u64, 1);
    loop {
        let leap_day = u64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        let length = match month {
            2 => 28 + leap_day,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if month == 1 && days >= 365 + leap_day {
            (year, days) = (year + 1, days - 365 - leap_day);
        } else if days >= length {
            (month, days) = (month + 1, days - length);
        } else {
            return (year, month, days + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_know_leap_years() {
        for (millis, text) in [
            (0, "1970-01-01T00:00:00.000"),
            (951_868_799_999, "2000-02-29T23:59:59.999"),
            (1_735_689_599_001, "2024-12-31T23:59:59.001"),
            (4_107_542_400_000, "2100-03-01T00:00:00.000"),
        ] {
            assert_eq!(Timestamp(millis).to_string(), text);
        }
    }

    #[test]
    fn a_hook_cannot_break_the_document() {
        let mut markup = Markup::default();
        let mut children = Children(&mut markup);
        assert!(children.add("note", &[("text", &"<a b=\"&\">\n")]));
        assert!(!children.add("a b", &[]));
        assert!(!children.add("note", &[("1st", &1)]));
        assert!(!children.add("note", &[("twice", &1), ("twice", &2)]));
        assert_eq!(markup.text, "<note text=\"&lt;a b=&quot;&amp;&quot;&gt;\u{fffd}\" />\n");
    }
}

//! The notices that a system's log writes when it drops the messages of a program.

use crate::text::cursor::{after, contains};

/// Such a notice, with what it says about whose messages were dropped.
pub(super) struct RateLimit<'a> {
    /// The name of systemd's unit, without its type.
    pub(super) unit: Option<&'a [u8]>,
}

impl<'a> RateLimit<'a> {
    #[inline]
    pub(super) fn parse(text: &'a [u8]) -> Option<Self> {
        if let Some(mut cursor) = after(text, b"Suppressed ") {
            cursor.integer()?;
            cursor.eat(b" messages from ")?;
            let name = cursor.0.rsplit(|&byte| byte == b'/').next()?;
            return Some(Self { unit: name.strip_suffix(b".service") });
        }
        // rsyslog, Cloud Foundry and Heroku
        let is_notice = contains(text, b"due to rate-limiting")
            || text.starts_with(b"Error L1") && contains(text, b" dropped ")
            || contains(text, b"xceeded log rate limit");
        is_notice.then_some(Self { unit: None })
    }
}

/// The host and the program in a label such as `web1 java[812]`.
pub(super) fn sender(label: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let mut words = label.split(|&byte| byte == b' ');
    let last = words.next_back().unwrap_or_default();
    (words.next(), last.split(|&byte| byte == b'[').next().unwrap_or_default())
}

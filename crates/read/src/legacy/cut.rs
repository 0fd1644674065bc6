//! A file that was cut in the middle of its first record's stamp.

use gcscope_model::{Nanos, SECOND};

use super::scan::Scanner;
use super::token::Token;

/// An uptime that loses a leading digit falls by more than this.
const LOST_DIGIT: Nanos = 9 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CutStamp {
    /// Nothing tells when the record was written.
    Lost,
    /// The uptime of the pause's first generation, which is stamped at once.
    Restored(Nanos),
}

impl CutStamp {
    pub(super) fn at_start_of(line: &[u8]) -> Option<Self> {
        let front = &line[..memchr::memchr(b'[', line)?];
        let may_be_stamp = front.ends_with(b": ")
            && front.iter().all(|byte| byte.is_ascii_digit() || b"T.,:+-# ".contains(byte));
        let mut tokens = Scanner::new(line);
        let (own, _) = tokens.next().filter(|(own, _)| may_be_stamp && own.date.is_none())?;
        match (own.uptime, tokens.next()) {
            (None, _) => (!front.starts_with(b"#")).then_some(Self::Lost),
            (Some(own), Some((inner, Token::Generation(_)))) => {
                inner.uptime.filter(|&inner| inner > own + LOST_DIGIT).map(Self::Restored)
            }
            _ => None,
        }
    }
}

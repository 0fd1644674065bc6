//! A line that begins in the middle of a stamp, because the file was cut or the line split there.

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
        let inner = tokens.next().filter(|(_, token)| matches!(token, Token::Generation(_)));
        let inner = inner.and_then(|(stamp, _)| stamp.uptime);
        match own.uptime {
            None if front.starts_with(b"#") => None,
            None => Some(inner.map_or(Self::Lost, Self::Restored)),
            Some(own) => inner.filter(|&inner| inner > own + LOST_DIGIT).map(Self::Restored),
        }
    }
}

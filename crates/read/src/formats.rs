//! Every format that gcscope reads.

use crate::reader::{ByteFormat, LineFormat};

pub(crate) const LINE_FORMATS: &[LineFormat] =
    &[crate::unified::FORMAT, crate::legacy::FORMAT, crate::openj9::FORMAT, crate::mmtk::FORMAT];

pub(crate) const BYTE_FORMATS: &[ByteFormat] = &[crate::jfr::FORMAT, crate::capture::FORMAT];

/// Whether `text` holds a line of some format, if only after other text.
pub(crate) fn is_claimed(text: &[u8]) -> bool {
    LINE_FORMATS.iter().any(|format| (format.claims)(text))
}

/// Whether a record of some format begins at the very start of `text`.
pub(crate) fn opens_record(text: &[u8]) -> bool {
    crate::unified::opens(text)
        || crate::legacy::opens(text)
        || text.trim_ascii_start().starts_with(b"<") && (crate::openj9::FORMAT.claims)(text)
        || (crate::mmtk::FORMAT.claims)(text)
}

/// A quick test that most lines of a program fail, and the first lines of every GC log pass.
pub(crate) fn may_be_about_gc(text: &[u8]) -> bool {
    const SIGNS: [&[u8]; 7] = [b"GC", b"gc", b"<", b"Using ", b"VM (", b"MMTK", b"Pause "];
    SIGNS.iter().any(|sign| crate::cursor::contains(text, sign))
}

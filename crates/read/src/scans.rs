//! What can be worked out from lines before their reader gets them, and so on any thread.

use crate::reader::emptied;
use crate::{legacy, mmtk, openj9, unified};

/// At most one is filled in. Each leaves out the lines that are rare or may have a prefix.
#[derive(Default)]
pub(crate) struct Scans<'a> {
    pub(crate) unified: unified::Scan<'a>,
    pub(crate) legacy: legacy::Tokens<'a>,
    pub(crate) openj9: openj9::TidyLines<'a>,
    pub(crate) mmtk: Vec<Option<mmtk::Row<'a>>>,
}

impl Scans<'_> {
    pub(crate) fn emptied<'b>(self) -> Scans<'b> {
        Scans {
            unified: self.unified.emptied(),
            legacy: self.legacy.emptied(),
            openj9: self.openj9.emptied(),
            mmtk: emptied(self.mmtk),
        }
    }
}

/// Where a reader stopped among scanned lines.
pub(crate) enum Stop {
    /// It has not read the line at this index, if there is one.
    Before(usize),
    /// It has read the line at this index, which is not of its format.
    Foreign(usize),
}

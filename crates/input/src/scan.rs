//! What can be worked out from lines before their reader gets them, and so on any thread.
//! Even on one thread, a unified log takes over 20% longer without it.
//!
//! A scan only does early what the reader would do anyway, so it changes no result. It must leave
//! out the lines that may have a prefix, which are those that fail [`is_bare`](crate::is_bare).

use std::any::Any;

use gcscope_model::Sink;

use crate::reader::{LineReader, WholeLines};

/// Scans some consecutive lines.
pub type Scanner = for<'a> fn(&[&'a [u8]]) -> Box<dyn AnyScan + 'a>;

/// What one format has made of some consecutive lines.
pub trait Scan {
    /// The reader of that format.
    type Reader: LineReader;

    /// Has `reader` read `lines` from `index`, for as long as this scan knows them.
    fn give(
        &self,
        reader: &mut Self::Reader,
        lines: &WholeLines<'_>,
        index: usize,
        sink: &mut dyn Sink,
    ) -> Stop;
}

/// A [`Scan`] of any format.
pub trait AnyScan {
    /// As [`Scan::give`]. A reader of another format gets nothing.
    fn offer(
        &self,
        reader: &mut dyn Any,
        lines: &WholeLines<'_>,
        index: usize,
        sink: &mut dyn Sink,
    ) -> Stop;
}

impl<S: Scan> AnyScan for S {
    fn offer(
        &self,
        reader: &mut dyn Any,
        lines: &WholeLines<'_>,
        index: usize,
        sink: &mut dyn Sink,
    ) -> Stop {
        reader.downcast_mut().map_or(Stop::Before(index), |own| self.give(own, lines, index, sink))
    }
}

/// Where a reader stopped among scanned lines.
pub enum Stop {
    /// It has not read the line at this index, if there is one.
    Before(usize),
    /// It has read the line at this index, which is not of its format.
    Foreign(usize),
}

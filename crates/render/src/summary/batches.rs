//! The cost of pauses that the runtime reports only in sum, which the other figures leave out.

use gcscope_analyze::Report;

use crate::page::Block;
use crate::units::{counted, duration};

pub(super) fn batched_pauses(report: &Report<'_>) -> Option<Block> {
    let batched = report.batched_pauses?;
    Some(Block::Warning(format!(
        "{} stopped the program for about {}. The log sums them up in {}; the figures below \
         count only the longest of each, and pauses that are logged singly.",
        counted(batched.count, "short GC pause"),
        duration(batched.total),
        counted(batched.batches, "group")
    )))
}

//! The section about pauses that the runtime reports only in sum.

use gcscope_analyze::Report;

use crate::page::{Block, Section};
use crate::units::{counted, duration};

pub(super) fn batched_pauses(report: &Report<'_>) -> Option<Section> {
    let batched = report.batched_pauses?;
    let line = format!(
        "{} took about {} in all. They are logged in {}, and the other pause figures count only \
         the longest of each.",
        counted(batched.count, "short pause"),
        duration(batched.total),
        counted(batched.batches, "group")
    );
    Section::new("Quanta", [Block::Warning(line)])
}

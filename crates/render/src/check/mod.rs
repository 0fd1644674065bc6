//! Writes the outcome of holding runs to budgets.

mod json;
mod summary;
mod wording;

use std::io::{self, Write};

use gcscope_analyze::check::Gate;

use crate::{TextStyle, markdown, text};

/// Writes each budget with its measured value, for each run.
pub fn write_text(gate: &Gate<'_>, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    text::write_pages(&summary::pages(gate), style, out)
}

/// Writes the same as [`write_text`], for a CI summary.
pub fn write_markdown(gate: &Gate<'_>, out: &mut dyn Write) -> io::Result<()> {
    markdown::write_pages(&summary::pages(gate), out)
}

/// Writes one JSON document, which docs/gates.md describes.
pub fn write_json(gate: &Gate<'_>, out: &mut dyn Write) -> io::Result<()> {
    crate::json::write_document(json::Gate::new(gate), out)
}

//! Writes a comparison of runs from before and after a change.

mod json;
mod parts;
mod summary;
pub(crate) mod wording;

use std::io::{self, Write};

use gcscope_analyze::compare::Comparison;

use crate::{TextStyle, html, markdown, text};

/// Writes the answer, and then each metric on both sides with its interval and verdict.
pub fn write_text(
    comparison: &Comparison<'_>,
    style: TextStyle,
    out: &mut dyn Write,
) -> io::Result<()> {
    text::write_pages(&[summary::page(comparison, false)], style, out)
}

/// Writes the same as [`write_text`], for a CI summary.
pub fn write_markdown(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    markdown::write_pages(&[summary::page(comparison, false)], out)
}

/// Writes the same as one web page, with the curves of all runs laid over each other.
pub fn write_html(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    html::write_comparison(comparison, &summary::page(comparison, true), out)
}

/// Writes one JSON document, which docs/compare.md describes.
pub fn write_json(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    crate::json::write_document(json::Comparison::new(comparison), out)
}

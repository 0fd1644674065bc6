//! Writes what `tune` measured, and what it recommends.

mod json;
pub(crate) mod summary;

use std::io::{self, Write};

use gcscope_analyze::tune::Tuning;

pub use self::summary::{describe_change, describe_trial};
use crate::{TextStyle, html, markdown, text};

/// Writes the settings to use, and then a table of all that were tried.
pub fn write_text(tuning: &Tuning, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    text::write_pages(&[summary::page(tuning)], style, out)
}

/// Writes the same as [`write_text`], for a ticket.
pub fn write_markdown(tuning: &Tuning, out: &mut dyn Write) -> io::Result<()> {
    markdown::write_pages(&[summary::page(tuning)], out)
}

/// Writes the same as one web page, with time, CPU and pauses plotted against memory.
pub fn write_html(tuning: &Tuning, out: &mut dyn Write) -> io::Result<()> {
    html::trade_off::write_tuning(tuning, &summary::page(tuning), out)
}

/// Writes one JSON document, which docs/tuning.md describes.
pub fn write_json(tuning: &Tuning, out: &mut dyn Write) -> io::Result<()> {
    crate::json::write_document(json::Tuning::new(tuning), out)
}

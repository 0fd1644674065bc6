//! Writes how much memory some runs need.

mod json;
mod summary;

use std::io::{self, Write};

use gcscope_analyze::size::Sizes;

use crate::{TextStyle, html, markdown, text};

/// Writes the limits to set and what they rest on; or for many services, a table of them.
pub fn write_text(sizes: &Sizes, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    text::write_pages(&summary::pages(sizes, style.full), style, out)
}

/// Writes the same as [`write_text`], for a ticket.
pub fn write_markdown(sizes: &Sizes, full: bool, out: &mut dyn Write) -> io::Result<()> {
    markdown::write_pages(&summary::pages(sizes, full), out)
}

/// Writes the same as one web page, with the curve of cost against heap size.
pub fn write_html(sizes: &Sizes, out: &mut dyn Write) -> io::Result<()> {
    html::trade_off::write_sizes(sizes, &summary::pages(sizes, true), out)
}

/// Writes one JSON document, which docs/sizing.md describes.
pub fn write_json(sizes: &Sizes, out: &mut dyn Write) -> io::Result<()> {
    crate::json::write_document(json::Sizes::new(sizes), out)
}

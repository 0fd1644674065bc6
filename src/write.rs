//! One way to write every result.

use std::io::{self, Write};

use gcscope_analyze::check::Gate;
use gcscope_analyze::compare::Comparison;
use gcscope_analyze::size::Sizes;
use gcscope_analyze::tune::Tuning;
use gcscope_analyze::{Report, RunSummary};
use gcscope_render as render;

use crate::{Ranking, Reports, Style};

/// The formats of a result that is read by people or by a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[expect(missing_docs, reason = "they would lengthen every command's help")]
pub enum Format {
    Text,
    Json,
    #[cfg_attr(feature = "cli", value(alias = "md"))]
    Markdown,
    Html,
}

/// A result that can be written.
pub trait Document {
    /// Fails if `out` does, or if this result has no such `format`.
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()>;
}

/// Text and Markdown rank the runs first, if there are several. The page quotes lines of the
/// inputs if they were read with [`keep_sources`](crate::Inputs::keep_sources).
impl Document for Reports<'_> {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        if matches!(format, Format::Text | Format::Markdown) && self.runs.len() > 1 {
            let runs = self.runs.iter().map(RunSummary::of).collect();
            Ranking { runs, left_out: Vec::new() }.write(format, style, out)?;
            // The text table ends in an empty line of its own.
            out.write_all(if format == Format::Markdown { b"\n" } else { b"" })?;
        }
        write_reports(
            &self.runs,
            &|name, lines| self.sources.lines(name, lines),
            format,
            style,
            out,
        )
    }
}

impl Document for Report<'_> {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        let no_lines = |_: &_, _: &_| Err(io::Error::other("its lines were not kept"));
        write_reports(std::slice::from_ref(self), &no_lines, format, style, out)
    }
}

fn write_reports(
    reports: &[Report<'_>],
    fetch: &render::FetchLines<'_>,
    format: Format,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Text => render::write_text(reports, style, out),
        Format::Json => render::write_json(reports, out),
        Format::Markdown => render::write_markdown(reports, style.full, out),
        Format::Html => render::write_html(reports, fetch, out),
    }
}

impl Document for Ranking {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => render::write_ranking_text(&self.runs, style, out),
            Format::Markdown => render::write_ranking_markdown(&self.runs, out),
            _ => Err(io::Error::other("a ranking is written as text or Markdown")),
        }
    }
}

impl Document for Gate<'_> {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => render::check::write_text(self, style, out),
            Format::Json => render::check::write_json(self, out),
            Format::Markdown => render::check::write_markdown(self, out),
            Format::Html => Err(io::Error::other("a check is written as text, JSON or Markdown")),
        }
    }
}

impl Document for Comparison<'_> {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => render::compare::write_text(self, style, out),
            Format::Json => render::compare::write_json(self, out),
            Format::Markdown => render::compare::write_markdown(self, out),
            Format::Html => render::compare::write_html(self, out),
        }
    }
}

impl Document for Sizes {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => render::size::write_text(self, style, out),
            Format::Json => render::size::write_json(self, out),
            Format::Markdown => render::size::write_markdown(self, style.full, out),
            Format::Html => render::size::write_html(self, out),
        }
    }
}

impl Document for Tuning {
    fn write(&self, format: Format, style: Style, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => render::tune::write_text(self, style, out),
            Format::Json => render::tune::write_json(self, out),
            Format::Markdown => render::tune::write_markdown(self, out),
            Format::Html => render::tune::write_html(self, out),
        }
    }
}

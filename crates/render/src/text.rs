//! The report for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use gcscope_analyze::{Answer, Report, Severity};
use textwrap::core::display_width;

use crate::page::{Align, Block, Page, Section, Table};
use crate::summary::findings::{DiagnosisText, Entry};
use crate::summary::summarize;
use crate::units::printable;

const LABEL_WIDTH: usize = 12;
const NARROWEST: usize = 40;
const GLUE: char = '\u{a0}';
const UNITS: [&str; 11] = ["µs", "ms", "s", "min", "h", "days", "B", "KiB", "MiB", "GiB", "TiB"];
const BETWEEN_TABLES: &str = "     ";

/// How the text report looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextStyle {
    /// Use ANSI colours.
    pub colour: bool,
    /// Sentences wrap at this many columns.
    pub width: usize,
    /// Give every section and note, whether or not it bears on the verdict.
    pub full: bool,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { colour: false, width: 100, full: false }
    }
}

/// Writes about one screen for each run, the answer first.
pub fn write_text(reports: &[Report<'_>], style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    let opinions: Vec<_> = reports.iter().map(|it| DiagnosisText::of(it, style.full)).collect();
    write(&summarize(reports, style.full), &opinions, style, out)
}

pub(crate) fn write_pages(pages: &[Page], style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    write(pages, &[], style, out)
}

/// There is an opinion for each of the `pages`, or for none.
fn write(
    pages: &[Page],
    opinions: &[DiagnosisText],
    style: TextStyle,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (index, page) in pages.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        for line in style.page(page, opinions.get(index)) {
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}

impl TextStyle {
    fn page(self, page: &Page, opinion: Option<&DiagnosisText>) -> Vec<String> {
        let width = self.width.max(NARROWEST);
        let mut lines = self.paragraph(&page.title, Style::new().bold().underline(), width);
        lines.extend(self.paragraph(&page.subtitle, Style::new().dimmed(), width));
        lines.push(String::new());
        lines.extend(opinion.into_iter().flat_map(|opinion| self.verdict(opinion, width)));
        lines.extend(
            page.lead.iter().flat_map(|block| self.block(block, Style::new().bold(), width)),
        );
        lines.extend((opinion.is_some() || !page.sections.is_empty()).then(String::new));
        let entries = opinion.map_or(&[][..], |opinion| &opinion.entries);
        lines.extend(
            entries.iter().enumerate().flat_map(|(rank, entry)| self.finding(entry, rank == 0)),
        );
        lines.extend((!entries.is_empty()).then(String::new));
        let sections = page.sections.iter().chain(opinion.iter().flat_map(|it| &it.closing));
        lines.extend(sections.flat_map(|section| self.section(section)));
        lines
    }

    fn verdict(self, opinion: &DiagnosisText, width: usize) -> Vec<String> {
        let colour = match opinion.answer {
            Answer::Problem => AnsiColor::Red,
            Answer::NoProblem => AnsiColor::Green,
            Answer::CannotTell => AnsiColor::Yellow,
        };
        let lines = std::iter::once(&opinion.verdict).chain(&opinion.first_change);
        lines.flat_map(|line| self.paragraph(line, colour.on_default().bold(), width)).collect()
    }

    fn section(self, section: &Section) -> Vec<String> {
        let width = self.width.max(NARROWEST) - LABEL_WIDTH;
        let body = section.blocks.iter().flat_map(|block| self.block(block, Style::new(), width));
        self.labelled(section.label, AnsiColor::Cyan.on_default().bold(), body)
    }

    /// Only the likeliest cause has room for more than one piece of evidence.
    fn finding(self, entry: &Entry, is_first: bool) -> Vec<String> {
        let (label, colour) = match entry.severity {
            Severity::Critical => ("Critical", AnsiColor::Red),
            Severity::Warning => ("Warning", AnsiColor::Yellow),
            Severity::Note => ("Note", AnsiColor::Blue),
        };
        let cited = if is_first && entry.severity > Severity::Note { 2 } else { 1 };
        let evidence: Vec<_> = entry.evidence.iter().take(cited).map(String::as_str).collect();
        let consequences: Vec<_> =
            entry.consequences.iter().map(|found| found.brief.as_str()).collect();
        let rows = [
            (label, colour.on_default().bold(), format!("{}. {}", entry.heading, entry.summary)),
            ("  Advice", Style::new().dimmed(), entry.advice.clone()),
            ("  Evidence", Style::new().dimmed(), evidence.join("; ")),
            ("  Led to", Style::new().dimmed(), consequences.join(", ")),
        ];
        let width = self.width.max(NARROWEST) - LABEL_WIDTH;
        let row = |(label, style, text): &(&str, Style, String)| {
            self.labelled(label, *style, self.paragraph(text, Style::new(), width).into_iter())
        };
        rows.iter().filter(|(_, _, text)| !text.is_empty()).flat_map(row).collect()
    }

    fn labelled(
        self,
        label: &str,
        style: Style,
        body: impl Iterator<Item = String>,
    ) -> Vec<String> {
        let label = self.paint(&format!("{label:LABEL_WIDTH$}"), style);
        let margins = std::iter::once(label).chain(std::iter::repeat(" ".repeat(LABEL_WIDTH)));
        margins.zip(body).map(|(margin, line)| margin + &line).collect()
    }

    fn block(self, block: &Block, plain: Style, width: usize) -> Vec<String> {
        match block {
            Block::Line(text) => self.paragraph(text, plain, width),
            Block::Warning(text) => {
                self.paragraph(&format!("! {text}"), AnsiColor::Yellow.on_default().bold(), width)
            }
            Block::Chart(chart, caption) => {
                let mut lines = self.paragraph(caption, Style::new().dimmed(), width);
                let painted = self.paint(chart, AnsiColor::Green.on_default());
                if display_width(chart) + 2 + display_width(caption) <= width {
                    return vec![format!("{painted}  {}", lines.concat())];
                }
                lines.insert(0, painted);
                lines
            }
            Block::Tables(tables) => {
                side_by_side(tables.iter().map(|table| self.table(table)).collect(), width)
            }
        }
    }

    fn paragraph(self, text: &str, style: Style, width: usize) -> Vec<String> {
        // Paths and options stay whole so that they can be copied.
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let text = glue_units(&printable(text));
        let lines = textwrap::wrap(&text, options.subsequent_indent("  "));
        lines.iter().map(|line| self.paint(&line.replace(GLUE, " "), style)).collect()
    }

    /// Lines that are all as wide as the table.
    fn table(self, table: &Table) -> Vec<String> {
        let header = table.columns.iter().map(|(name, _)| (*name).to_owned()).collect();
        let body = table
            .rows
            .iter()
            .map(|row| row.iter().map(|cell| printable(cell).into_owned()).collect());
        let rows: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
        let widest =
            |column: usize| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
        let widths: Vec<usize> = (0..table.columns.len()).map(widest).collect();
        let pad = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - display_width(cell));
            if table.columns[column].1 == Align::Left {
                format!("{cell}{padding}")
            } else {
                padding + cell
            }
        };
        let mut lines: Vec<String> = rows
            .iter()
            .map(|row| row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  "))
            .collect();
        lines[0] = self.paint(&lines[0], Style::new().dimmed());
        lines
    }

    fn paint(self, text: &str, style: Style) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

/// Keeps each figure on the same line as its unit.
fn glue_units(text: &str) -> String {
    let mut glued = String::new();
    for (index, word) in text.split(' ').enumerate() {
        let unit = word.split(['/', ',', ';', ':', '.', ')']).next().unwrap_or_default();
        let follows_figure = glued.ends_with(|last: char| last.is_ascii_digit());
        if index > 0 {
            glued.push(if follows_figure && UNITS.contains(&unit) { GLUE } else { ' ' });
        }
        glued.push_str(word);
    }
    glued
}

/// Puts tables next to each other if they fit in `width`, and one below the other if not.
fn side_by_side(tables: Vec<Vec<String>>, width: usize) -> Vec<String> {
    let widths: Vec<usize> = tables.iter().map(|lines| display_width(&lines[0])).collect();
    if widths.iter().sum::<usize>() + BETWEEN_TABLES.len() * widths.len().saturating_sub(1) > width
    {
        return tables.concat();
    }
    let row = |index: usize| {
        let cell = |(lines, &width): (&Vec<String>, &usize)| {
            lines.get(index).cloned().unwrap_or_else(|| " ".repeat(width))
        };
        tables.iter().zip(&widths).map(cell).collect::<Vec<_>>().join(BETWEEN_TABLES)
    };
    (0..tables.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect()
}

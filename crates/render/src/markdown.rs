//! The report for a ticket or a pull request, in GitHub's Markdown.

use std::io::{self, Write};

use gcscope_analyze::Report;

use crate::page::{Align, Block, Page, Table};
use crate::summary::findings::{DiagnosisText, Entry};
use crate::summary::summarize;
use crate::units::printable;

/// Writes the same summary as the text report, with headings and tables.
pub fn write_markdown(reports: &[Report<'_>], full: bool, out: &mut dyn Write) -> io::Result<()> {
    let opinions: Vec<_> = reports.iter().map(|it| DiagnosisText::of(it, full)).collect();
    write(&summarize(reports, full), &opinions, out)
}

pub(crate) fn write_pages(pages: &[Page], out: &mut dyn Write) -> io::Result<()> {
    write(pages, &[], out)
}

/// There is an opinion for each of the `pages`, or for none.
fn write(pages: &[Page], opinions: &[DiagnosisText], out: &mut dyn Write) -> io::Result<()> {
    let mut paragraphs = Vec::new();
    for (index, page) in pages.iter().enumerate() {
        let opinion = opinions.get(index);
        paragraphs.push(format!("## {}", escape(&page.title)));
        paragraphs.push(escape(&page.subtitle));
        paragraphs.extend(opinion.map(|opinion| format!("**{}**", escape(&opinion.verdict))));
        paragraphs.extend(opinion.and_then(|opinion| opinion.first_change.as_deref()).map(escape));
        paragraphs.extend(page.lead.iter().map(block));
        paragraphs.extend(opinion.iter().flat_map(|opinion| &opinion.entries).flat_map(finding));
        for section in page.sections.iter().chain(opinion.iter().flat_map(|it| &it.closing)) {
            paragraphs.push(format!("### {}", section.label));
            paragraphs.extend(section.blocks.iter().map(block));
        }
    }
    writeln!(out, "{}", paragraphs.join("\n\n"))
}

fn finding(entry: &Entry) -> Vec<String> {
    let list = |heading: &str, items: Vec<String>| {
        let items: Vec<_> = items.iter().map(|item| format!("- {}", escape(item))).collect();
        (!items.is_empty()).then(|| format!("{heading}\n\n{}", items.join("\n")))
    };
    let consequences =
        entry.consequences.iter().map(|found| format!("{}: {}", found.brief, found.summary));
    let paragraphs = [
        Some(format!("### {} ({})", escape(&entry.heading), entry.severity.name())),
        Some(escape(&entry.summary)),
        Some(format!("**Advice.** {}", escape(&entry.advice))),
        list("Evidence:", entry.evidence.clone()),
        list("It led to:", consequences.collect()),
    ];
    paragraphs.into_iter().flatten().collect()
}

fn block(block: &Block) -> String {
    match block {
        Block::Line(text) => escape(text),
        Block::Warning(text) => format!("> **!** {}", escape(text)),
        Block::Chart(chart, caption) => format!("```text\n{chart}\n```\n\n{}", escape(caption)),
        Block::Tables(tables) => tables.iter().map(table).collect::<Vec<_>>().join("\n\n"),
    }
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let header = table.columns.iter().map(|(name, _)| escape(name)).collect();
    let rule = table
        .columns
        .iter()
        .map(|(_, align)| if *align == Align::Left { ":--" } else { "--:" }.to_owned())
        .collect();
    let body = table.rows.iter().map(|cells| cells.iter().map(|cell| escape(cell)).collect());
    [header, rule].into_iter().chain(body).map(row).collect::<Vec<_>>().join("\n")
}

/// `text` with nothing in it that Markdown would take for markup, at the start of a line or in one.
fn escape(text: &str) -> String {
    let text = printable(text.trim_start_matches(' '));
    let digits = text.chars().take_while(char::is_ascii_digit).count();
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let opens_list = at == digits && "+-.)".contains(character) && rest.starts_with(' ');
        let opens_link = character == ':' && rest.starts_with("//");
        if opens_list || opens_link || "\\`*_[]<>|&#~$@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_figures_are_not() {
        assert_eq!(
            escape("<b>a|b</b> [x](http://y) *z*"),
            r"\<b\>a\|b\</b\> \[x\](http\://y) \*z\*"
        );
        assert_eq!(escape("1. item"), r"1\. item");
        assert_eq!(escape("1.50 s - gc.log:7"), "1.50 s - gc.log:7");
    }
}

//! Lays the dashboard out for the size of the terminal.

use gcscope::analysis::figures::percent;
use gcscope::analysis::{Answer, Severity};
use gcscope::printable;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Axis, Block, Chart, Dataset, GraphType, Paragraph, Wrap};

use super::screen::{Meter, Plot, Screen};

/// Below these, panels are stacked, and the charts are left out.
const TWO_COLUMNS: u16 = 76;
const ROOM_FOR_CHARTS: u16 = 23;
const FIGURES_WIDTH: u16 = 42;
const LABEL_WIDTH: usize = 14;
const SHARE_WIDTH: usize = 9;

/// What changes between two analyses.
#[derive(Default)]
pub(super) struct Status {
    pub(super) input: String,
    /// Such as `last record 12 s ago`.
    pub(super) activity: String,
    pub(super) note: String,
}

/// All text goes through here, since any of it may quote the input.
fn text(text: &str) -> Span<'static> {
    Span::raw(printable(text).into_owned())
}

pub(super) fn draw(frame: &mut Frame<'_>, screen: &Screen, status: &Status) {
    let note_height = u16::from(!status.note.is_empty());
    let [title, verdict, body, note, footer] =
        Layout::vertical([Length(1), Length(1), Fill(1), Length(note_height), Length(1)])
            .areas(frame.area());
    let heading = [text(&status.input).bold(), text("  "), text(&screen.run)];
    ends(frame, title, Line::from(heading.to_vec()), &status.activity);
    ends(frame, footer, text(&screen.totals).into(), "q quits");
    frame.render_widget(text(&status.note).cyan(), note);
    let Some((answer, summary)) = &screen.verdict else {
        return frame.render_widget(text("Waiting for GC records").dim(), verdict);
    };
    let colour = match answer {
        Answer::Problem => Color::Red,
        Answer::NoProblem => Color::Green,
        _ => Color::Yellow,
    };
    frame.render_widget(text(summary).fg(colour).bold(), verdict);
    panels(frame, screen, body);
}

fn ends(frame: &mut Frame<'_>, area: Rect, left: Line<'_>, right: &str) {
    let right = text(&format!(" {right}")).dim();
    let width = if area.width >= TWO_COLUMNS { right.width() as u16 } else { 0 };
    let [left_area, right_area] = Layout::horizontal([Fill(1), Length(width)]).areas(area);
    frame.render_widget(left, left_area);
    frame.render_widget(right, right_area);
}

fn panels(frame: &mut Frame<'_>, screen: &Screen, area: Rect) {
    let is_wide = area.width >= TWO_COLUMNS;
    let has_charts = frame.area().height >= ROOM_FOR_CHARTS
        && (screen.pause_plot.is_some() || screen.heap_plot.is_some());
    let chart_height = if has_charts && is_wide { area.height * 3 / 10 } else { 0 };
    let finding_lines = findings(screen, false).len().max(1) as u16;
    let findings_height = match screen.findings.len() {
        0 => 3,
        _ => (3 * finding_lines + 2).min(area.height / 4).max(3),
    };
    let [charts, middle, bottom] =
        Layout::vertical([Length(chart_height), Fill(1), Length(findings_height)]).areas(area);
    let [left, right] = Layout::horizontal([Fill(1), Fill(1)]).areas(charts);
    chart(frame, left, "Pauses", screen.pause_plot.as_ref(), GraphType::Bar);
    chart(frame, right, "Heap before and after GC", screen.heap_plot.as_ref(), GraphType::Line);

    let figures_height = (screen.meters.len() + screen.figures.len() + 2) as u16;
    let [pauses_area, figures_area] = if is_wide {
        Layout::horizontal([Fill(1), Length(FIGURES_WIDTH.max(area.width / 3))]).areas(middle)
    } else {
        Layout::vertical([Fill(1), Length(figures_height.min(middle.height * 3 / 5))]).areas(middle)
    };
    frame.render_widget(pauses(screen).block(panel("Recent pauses")), pauses_area);
    let width = usize::from(figures_area.width.saturating_sub(2));
    frame.render_widget(figures(screen, width).block(panel(&screen.covered)), figures_area);

    let rows = usize::from(bottom.height.saturating_sub(2));
    let rows_for = |line: &Line<'_>| 1 + line.width() / usize::from(bottom.width.max(12) - 10);
    let fits = |lines: &Vec<Line<'_>>| lines.iter().map(rows_for).sum::<usize>() <= rows;
    let wrapped = [true, false].map(|advice| findings(screen, advice)).into_iter().find(fits);
    let listed = match wrapped {
        Some(lines) => Paragraph::new(lines).wrap(Wrap { trim: false }),
        None => Paragraph::new(findings(screen, false)),
    };
    let title = match screen.findings.len() {
        0 => "Findings".to_owned(),
        count => format!("Findings ({count})"),
    };
    frame.render_widget(listed.block(panel(&title)), bottom);
}

fn panel(title: &str) -> Block<'static> {
    let mut title = format!(" {title} ");
    title.get_mut(..2).into_iter().for_each(str::make_ascii_uppercase);
    Block::bordered().border_style(Style::new().dim()).title(text(&title).bold().not_dim())
}

fn chart(frame: &mut Frame<'_>, area: Rect, title: &str, plot: Option<&Plot>, kind: GraphType) {
    let Some(plot) = plot else {
        return frame
            .render_widget(Paragraph::new(text("No data").dim()).block(panel(title)), area);
    };
    let colours = [Color::Cyan, Color::Blue].into_iter().take(plot.series.len()).rev();
    let datasets = plot.series.iter().zip(colours).map(|(points, colour)| {
        let kind =
            if points.len() > 1 || kind == GraphType::Bar { kind } else { GraphType::Scatter };
        Dataset::default().data(points).marker(Marker::Braille).graph_type(kind).fg(colour)
    });
    let block = panel(title)
        .title_bottom(text(&format!(" {} ", plot.ends[0])))
        .title_bottom(Line::from(text(&format!(" {} ", plot.ends[1]))).right_aligned());
    let chart = Chart::new(datasets.collect())
        .x_axis(Axis::default().bounds([0.0, 1.0]))
        .y_axis(Axis::default().bounds([0.0, 1.0]).labels([text("0"), text(&plot.top)]))
        .block(block);
    frame.render_widget(chart, area);
}

fn pauses(screen: &Screen) -> Paragraph<'static> {
    match &screen.pauses {
        Some(Ok(rows)) => {
            let width = rows.iter().map(|[when, ..]| when.len()).max().unwrap_or(0);
            let line = |[when, length, what]: &[String; 3]| {
                let when = text(&format!("{when:>width$} ")).dim();
                Line::from(vec![when, text(&format!("{length:>8}  ")).bold(), text(what)])
            };
            Paragraph::new(rows.iter().map(line).collect::<Vec<_>>())
        }
        Some(Err(reason)) => Paragraph::new(text(reason).dim()).wrap(Wrap { trim: true }),
        None => Paragraph::default(),
    }
}

fn figures(screen: &Screen, width: usize) -> Paragraph<'static> {
    let bar_width = width.saturating_sub(LABEL_WIDTH + SHARE_WIDTH);
    let label = |label: &str| text(&format!("{label:LABEL_WIDTH$}"));
    let meter = |meter: &Meter| {
        let Some(share) = meter.share else {
            return Line::from(vec![label(&meter.label), text("unknown").dim()]);
        };
        let filled = (share.clamp(0.0, 1.0) * bar_width as f64).round() as usize;
        let figure = if share > 1.0 { format!("{:.0}%", share * 100.0) } else { percent(share) };
        let colour = if meter.is_alarming { Color::Red } else { Color::Cyan };
        Line::from(vec![
            label(&meter.label),
            text(&format!("{figure:SHARE_WIDTH$}")).bold(),
            text(&"━".repeat(filled)).fg(colour),
            text(&"·".repeat(bar_width - filled)).dim(),
        ])
    };
    let figure = |(name, figure): &(&str, String)| Line::from(vec![label(name), text(figure)]);
    let lines = screen.meters.iter().map(meter).chain(screen.figures.iter().map(figure));
    Paragraph::new(lines.collect::<Vec<_>>())
}

fn findings(screen: &Screen, with_advice: bool) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for finding in &screen.findings {
        let colour = match finding.severity {
            Severity::Critical => Color::Red,
            Severity::Warning => Color::Yellow,
            Severity::Note => Color::Cyan,
        };
        let severity = text(&format!("{}: ", finding.severity.name())).fg(colour).bold();
        lines.push(Line::from(vec![severity, text(&finding.summary)]));
        lines.extend(with_advice.then(|| text(&format!("  {}", finding.advice)).dim().into()));
    }
    if lines.is_empty() {
        lines.push(text("None").dim().into());
    }
    lines
}

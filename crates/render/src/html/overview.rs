//! The view that lists several runs.

use gcscope_analyze::{Answer, Report};

use super::chart::colour::GREY;
use super::document::{Badge, Card, Grid, Item, Piece, Shown, Text, View};
use super::overlay::{self, Group};
use super::{findings, run};
use crate::page::Align::{Left, Right};
use crate::summary::collector;
use crate::units::{bytes, count, counted, duration, percent};

const MOST_ROWS: usize = 3000;

/// The indices of `reports`, the worst first.
pub(super) fn order(reports: &[Report<'_>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..reports.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(reports[index].diagnosis.severity()));
    order
}

/// The first `detailed` runs of `order` have views to link to.
pub(super) fn view(reports: &[Report<'_>], order: &[usize], detailed: usize, most: usize) -> View {
    let mut view = View::new("overview", &counted(reports.len() as u64, "run"), "The worst first");
    view.verdict = Some(verdict(reports));

    let columns = [
        ("run", Left),
        ("verdict", Left),
        ("collector", Left),
        ("span", Right),
        ("pauses", Right),
        ("throughput", Right),
        ("p99", Right),
        ("longest", Right),
        ("peak heap", Right),
    ];
    let rows = order.iter().take(MOST_ROWS).enumerate();
    let rows = rows.map(|(rank, &index)| row(&reports[index], index, rank < detailed));
    let table = Grid { caption: None, ..Grid::new("", columns, rows) };
    let rest = (detailed < order.len()).then(|| {
        let listed = match order.len() > MOST_ROWS {
            true => format!(", and the worst {} are listed", count(MOST_ROWS as u64)),
            false => String::new(),
        };
        Item::Line(Text::plain(format!(
            "The worst {detailed} runs have their own view{listed}. For any other, report on its \
             file alone."
        )))
    });
    let runs = Card::new("Runs", rest.into_iter().chain([Item::Grids(vec![table])]));
    view.cards = runs.into_iter().chain(overlay::card(&groups(reports, order), most)).collect();
    view
}

fn verdict(reports: &[Report<'_>]) -> Badge {
    let answering = |answer| {
        reports.iter().filter(|report| report.diagnosis.verdict.answer == answer).count() as u64
    };
    let (problems, unclear) = (answering(Answer::Problem), answering(Answer::CannotTell));
    let all = counted(reports.len() as u64, "run");
    let doubt = (unclear > 0).then(|| format!(" The input cannot tell for {}.", count(unclear)));
    let (tone, text) = match (problems, unclear) {
        (0, 0) => ("good", format!("GC is not a problem in any of the {all}.")),
        (0, _) => ("unknown", format!("No problem was found in the {all}.")),
        _ => {
            let worst = reports.iter().filter_map(|report| report.diagnosis.severity()).max();
            let tone = worst.map_or("warning", |worst| worst.name());
            (tone, format!("GC is a problem in {} of the {all}.", count(problems)))
        }
    };
    Badge { tone, text: Shown::new(text + &doubt.unwrap_or_default()) }
}

fn row(report: &Report<'_>, index: usize, has_view: bool) -> [Text; 9] {
    let name = Shown::cut(&format!("{}. {}", index + 1, report.trace.name()), 200);
    let verdict = &report.diagnosis.verdict;
    let words = match verdict.answer {
        Answer::Problem => verdict.cause.map_or("problem", |cause| cause.title()),
        Answer::NoProblem => "no problem",
        Answer::CannotTell => "cannot tell",
    };
    let known = |figure: Option<String>| Text::plain(figure.as_deref().unwrap_or("unknown"));
    let pauses = report.pauses.as_ref();
    let pause = |pick: fn(gcscope_analyze::Percentiles) -> i64| {
        known(pauses.map(|all| all.percentiles.map(pick).map_or("none".to_owned(), duration)))
    };
    [
        if has_view { Piece::Link(name, run::id(index)) } else { Piece::Plain(name) }.into(),
        Piece::Badge(Badge { tone: findings::tone(report), text: Shown::new(words) }).into(),
        Text::plain(collector(report)),
        known(report.span.map(|span| duration(span.length()))),
        known(pauses.map(|pauses| count(pauses.count))),
        known(pauses.and_then(|pauses| pauses.throughput).map(percent)),
        pause(|all| all.p99),
        pause(|all| all.max),
        known(report.heap.as_ref().map(|heap| bytes(heap.peak))),
    ]
}

/// The worst runs each get a colour, and the rest share grey.
fn groups<'a>(reports: &'a [Report<'a>], order: &[usize]) -> Vec<Group<'a>> {
    let (worst, rest) = order.split_at(order.len().min(GREY.into()));
    let own = worst.iter().zip(0..).map(|(&index, colour)| {
        let trace = reports[index].trace;
        let path = trace.sources.first().map_or("", |&source| trace.text(source));
        let name = format!("{}. {}", index + 1, path.rsplit(['/', '\\']).next().unwrap_or(path));
        Group::new(&name, colour, std::iter::once(&reports[index]))
    });
    let name = counted(rest.len() as u64, "other run");
    own.chain([Group::new(&name, GREY, rest.iter().map(|&index| &reports[index]))]).collect()
}

//! What a run's view opens with: the verdict, the headline figures and the findings.

use gcscope_analyze::{Answer, Evidence, Report};

use super::document::{Card, Finding, Item, Tile};
use super::spots::Spots;
use super::tables;
use super::text::{Piece, Shown, Text};
use crate::summary::{only_some_pauses, partly_measured, telling_window};
use crate::units::{self, byte_rate, bytes, counted, duration, percent, setting};

/// The class that the style sheet colours the verdict by.
pub(super) fn tone(report: &Report<'_>) -> &'static str {
    match report.diagnosis.verdict.answer {
        Answer::Problem => report.diagnosis.severity().map_or("warning", |worst| worst.name()),
        Answer::NoProblem => "good",
        Answer::CannotTell => "unknown",
    }
}

pub(super) fn verdict(report: &Report<'_>) -> (&'static str, Text) {
    (tone(report), Text::plain(&report.diagnosis.verdict.summary))
}

pub(super) fn tiles(spots: &mut Spots<'_>) -> Vec<Tile> {
    let report = spots.report;
    let mut tiles = Vec::new();
    let mut add = |label: &str, value: String, spot: Option<usize>, note: String| {
        let value = Shown::new(value);
        let value = spot.map_or(Piece::Plain(value.clone()), |spot| Piece::Spot(value, spot));
        tiles.push(Tile { label: label.to_owned(), value: value.into(), note });
    };
    if let Some(pauses) = &report.pauses {
        let total = duration(pauses.total);
        match pauses.throughput {
            Some(share) => add("Throughput", percent(share), None, format!("{total} paused")),
            None if pauses.count > 0 => add("Paused", total, None, "in recorded pauses".to_owned()),
            None => {}
        }
        if let Some((at, longest)) = pauses.percentiles.zip(pauses.longest.first()) {
            let spot =
                spots.add("The longest pause", longest.extent.interval(), Some(longest.position));
            let has_all = only_some_pauses(report).is_none();
            let noun = if has_all { "pause" } else { "recorded pause" };
            let of = format!("of {}", counted(pauses.count, noun));
            add("Longest pause", duration(at.max), Some(spot), of);
            if has_all {
                add("p99 pause", duration(at.p99), None, format!("median {}", duration(at.p50)));
            }
        }
    }
    if let Some(stalls) = report.stalls.as_ref().filter(|stalls| stalls.count > 0)
        && let Some(elapsed) = stalls.elapsed
    {
        add(
            "Threads stalled",
            duration(elapsed),
            None,
            format!("in {}", counted(stalls.count, "stall")),
        );
    }
    if let Some((window, worst)) = telling_window(report).and_then(|at| Some((at, at.mmu?))) {
        let label = format!("Worst {}", setting(window.window));
        let spot = tables::worst_window(window, spots);
        add(&label, percent(worst.utilization), spot, "left to the program".to_owned());
    }
    // For a collector that works only in pauses, the throughput says as much.
    if let Some(cpu) = report.cpu.filter(|_| report.concurrent.is_some())
        && let Some(used) = cpu.gc_cores
    {
        let share = cpu.gc_share.map(|share| format!("{} of the process's", percent(share)));
        add("GC CPU", units::cores(used), None, share.unwrap_or("on average".to_owned()));
    }
    if let Some(heap) = &report.heap {
        let spot = spots.add("Peak heap use", None, Some(heap.peak_position));
        let of = heap.max.map_or("maximum unknown".to_owned(), |max| format!("of {}", bytes(max)));
        add("Peak heap", bytes(heap.peak), Some(spot), of);
        if let Some(allocation) = heap.allocation {
            let promoted = heap
                .promotion
                .filter(|rate| !rate.is_partial())
                .map(|rate| byte_rate(rate.bytes_per_second) + " promoted");
            let rate = byte_rate(allocation.bytes_per_second);
            add(
                "Allocation",
                rate,
                None,
                partly_measured(allocation).or(promoted).unwrap_or_default(),
            );
        }
    }
    tiles
}

pub(super) fn card(spots: &mut Spots<'_>) -> Option<Card> {
    let diagnosis = &spots.report.diagnosis;
    let with_consequences = diagnosis.causes().map(|cause| {
        let all = std::iter::once(cause).chain(diagnosis.consequences(cause.id));
        Item::Finding(all.map(|found| finding(found, spots)).collect())
    });
    Card::new("Findings", with_consequences)
}

/// The checks that found nothing, and those that could not look.
pub(super) fn checks(report: &Report<'_>) -> impl Iterator<Item = Item> {
    let passed = report.diagnosis.passed.iter().map(|check| Text::plain(check.title()));
    let unassessed = report.diagnosis.not_assessable.iter().map(|check| {
        let mut text = Text::plain(format!("{}: needs {}", check.id.title(), check.missing));
        if let Some(remedy) = check.remedy {
            text.0.extend([Piece::Plain(Shown::new("; ")), Piece::Code(Shown::new(remedy))]);
        }
        text
    });
    let lists: [(&str, Vec<Text>); 2] =
        [("could not be assessed", unassessed.collect()), ("found nothing", passed.collect())];
    lists.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(outcome, lines)| {
        Item::Folded(format!("{} {outcome}", counted(lines.len() as u64, "check")), lines)
    })
}

fn finding(found: &gcscope_analyze::Finding, spots: &mut Spots<'_>) -> Finding {
    let trace = spots.report.trace;
    let title = found.id.title();
    let mut first_spot = None;
    let mut describe = |evidence: &Evidence| {
        let heading = format!("{title}: {}", evidence.text);
        first_spot.get_or_insert(spots.add(&heading, evidence.interval, Some(evidence.position)));
        let when = evidence.interval.map(|at| format!(" at {}", units::instant(trace, at.start)));
        let words = Shown::new(format!("{}{}, ", evidence.text, when.unwrap_or_default()));
        Text(vec![Piece::Plain(words), spots.link(&heading, evidence.interval, evidence.position)])
    };
    let evidence = found.evidence.iter().map(&mut describe).collect();
    let options: Vec<(String, ())> = found.options.iter().map(|flag| (flag.clone(), ())).collect();
    let title = Shown::new(title);
    Finding {
        id: found.id.name(),
        name: found.id.title(),
        severity: found.severity.name(),
        title: first_spot.map_or(Piece::Plain(title.clone()), |at| Piece::Spot(title, at)).into(),
        cost: found.cost.map(duration),
        summary: Shown::new(&found.summary),
        advice: Text::marked(&found.advice, &options, |flag, ()| Piece::Code(flag)),
        evidence,
    }
}

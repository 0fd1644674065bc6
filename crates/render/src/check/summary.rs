//! A page for each run, after one for them all if there are several.

use gcscope_analyze::check::{Budget, CheckedRun, Doubt, Gate, Judgement, Outcome};
use gcscope_model::{LostStart, MILLISECOND};

use super::wording::{self, some_of};
use crate::page::Align::{Left, Right};
use crate::page::{Block, Page, Section, Table};
use crate::summary::{by_explanation, caveats, list, subtitle};
use crate::units::{self, counted};

pub(super) fn pages(gate: &Gate<'_>) -> Vec<Page> {
    let has_overview = gate.runs.len() != 1 || !gate.unchecked.is_empty();
    has_overview.then(|| overview(gate)).into_iter().chain(gate.runs.iter().map(run)).collect()
}

fn overview(gate: &Gate<'_>) -> Page {
    let outcomes = gate.runs.iter().map(|run| run.outcome);
    let answer = match gate.outcome {
        Outcome::Undecided if !gate.unchecked.is_empty() => {
            Block::Warning("UNDECIDED: not every input could be checked.".to_owned())
        }
        outcome => answer(outcome, outcomes, "run", "over budget"),
    };
    let unchecked = gate.unchecked.iter().cloned().map(Block::Line);
    Page {
        title: "GC budgets".to_owned(),
        subtitle: format!("{} checked", counted(gate.runs.len() as u64, "run")),
        lead: vec![answer],
        sections: Section::new("Not checked", unchecked).into_iter().collect(),
    }
}

fn answer(
    outcome: Outcome,
    each: impl ExactSizeIterator<Item = Outcome>,
    noun: &str,
    failed: &str,
) -> Block {
    let all = each.len();
    let some = some_of(each.filter(|&own| own == outcome).count(), all, noun);
    match outcome {
        Outcome::Pass => Block::Line(format!("PASS: every {noun} passed.")),
        Outcome::Fail => Block::Warning(format!("FAIL: {some} {failed}.")),
        Outcome::Undecided => {
            Block::Warning(format!("UNDECIDED: the input cannot tell for {some}."))
        }
    }
}

fn run(run: &CheckedRun<'_>) -> Page {
    let outcomes = run.judgements.iter().map(|judgement| judgement.outcome);
    let sections = [
        Section::new("Budgets", [Block::Tables(vec![table(run)])]),
        Section::new("Undecided", doubts(run).into_iter().map(Block::Line)),
        Section::new("Findings", findings(run).into_iter().map(Block::Line)),
        Section::new("Damage", caveats::damage(run.report)),
    ];
    Page {
        title: run.report.trace.name(),
        subtitle: subtitle(run.report),
        lead: [answer(run.outcome, outcomes, "budget", "broken")]
            .into_iter()
            .chain(late_start(run))
            .collect(),
        sections: sections.into_iter().flatten().collect(),
    }
}

fn late_start(run: &CheckedRun<'_>) -> Option<Block> {
    let start = run.report.span.map(|span| units::instant(run.report.trace, span.start));
    let is_explained = run.judgements.iter().any(|it| it.doubt == Some(Doubt::LostStart));
    let is_log = run.report.trace.info.format.lost_start != LostStart::Unseen;
    (run.lacks_start && !is_explained).then(|| {
        if is_log && run.outcome == Outcome::Pass {
            return Block::Warning(
                "The log has no header. Nothing in it shows earlier collections, so it was judged \
                 as the whole run."
                    .to_owned(),
            );
        }
        Block::Warning(format!(
            "Nothing before {} was judged: the input does not show the program starting. Rotation \
             may have overwritten that, or recording began later.",
            start.as_deref().unwrap_or("the first record")
        ))
    })
}

fn table(run: &CheckedRun<'_>) -> Table {
    let trace = run.report.trace;
    let row = |judgement: &Judgement| {
        let (name, limit) = wording::budget(judgement.budget);
        let time = judgement.time.map(|time| units::instant(trace, time));
        let position = judgement.position.map(|position| units::position(trace, position));
        let place = time.into_iter().chain(position).collect::<Vec<_>>().join(", ");
        let outcome = match judgement.outcome {
            Outcome::Fail => "FAIL",
            other => other.name(),
        };
        [outcome.to_owned(), name, wording::measured(judgement), limit, place]
    };
    let columns = [
        ("result", Left),
        ("budget", Left),
        ("measured", Right),
        ("allowed", Left),
        ("worst at", Left),
    ];
    Table::new(columns, run.judgements.iter().map(row))
}

/// Each doubt once, with the budgets that it leaves open.
fn doubts(run: &CheckedRun<'_>) -> Vec<String> {
    let trace = run.report.trace;
    let mut lines = by_explanation(run.judgements.iter().filter_map(|judgement| {
        Some((
            wording::doubt(trace, judgement.doubt.as_ref()?),
            wording::budget(judgement.budget).0,
        ))
    }));
    // Earlier, so that rounding cannot let the damage back in.
    let remedy = run.damaged_from.filter(|_| !lines.is_empty()).map(|time| {
        let before = units::instant(trace, time - MILLISECOND);
        format!("Only the end is damaged. If the program is still running, check again or add --to {before}")
    });
    lines.extend(remedy);
    let is_loss =
        |doubt: &Doubt| matches!(doubt, Doubt::Damage(..) | Doubt::Gap(_) | Doubt::LostStart);
    if run.damaged_from.is_none() && run.judgements.iter().flat_map(|it| &it.doubt).any(is_loss) {
        let later = run.sound_from.map(|time| {
            let after = units::instant(trace, time + MILLISECOND);
            format!(" Or judge only what follows the loss: add --from {after}")
        });
        let later = later.unwrap_or_default();
        lines.push(format!("For a decision, give the whole log as the runtime wrote it.{later}"));
    }
    lines
}

fn findings(run: &CheckedRun<'_>) -> Vec<String> {
    let least = run.judgements.iter().filter_map(|judgement| match judgement.budget {
        Budget::FailOn(severity) => Some(severity),
        _ => None,
    });
    let (Some(least), diagnosis) = (least.min(), &run.report.diagnosis) else { return Vec::new() };
    let severe = diagnosis.findings.iter().filter(|finding| finding.severity >= least);
    let unassessed = diagnosis.not_assessable.iter().map(|check| check.id.name().to_owned());
    let unassessed = (unassessed.len() > 0)
        .then(|| format!("not assessable from this input: {}", list(unassessed, 6)));
    severe
        .map(|finding| {
            format!("{} ({}): {}", finding.id.name(), finding.severity.name(), finding.summary)
        })
        .chain(unassessed)
        .collect()
}

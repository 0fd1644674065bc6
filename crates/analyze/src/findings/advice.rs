//! Gives a report one consistent change to try first.
//!
//! Only a cause gets advice. Its first remedy that the runtime can apply is the change; the next is
//! named as a fallback, and stays out of `options`.

use gcscope_model::figures::{duration, percent};
use gcscope_model::{Change, Nanos, Remedy};

use super::context::Context;
use super::draft::{DraftFinding, paragraph};
use super::fold::Folded;
use super::{Finding, Severity};

pub(super) fn attach(run: &Context<'_>, all: Vec<Folded>) -> Vec<Finding> {
    let is_problem = all.iter().any(|found| found.draft.severity > Severity::Note);
    let is_short_of_memory =
        |found: &Folded| found.draft.forbids_more_memory && found.draft.severity > Severity::Note;
    let mut may_take_memory = !all.iter().any(is_short_of_memory);
    let mut taken: Vec<String> = Vec::new();
    let mut has_new_collector = false;
    let finding = |Folded { id, cause, draft }: Folded| {
        let (mut options, mut remove_options, mut first_step) = (Vec::new(), Vec::new(), None);
        let is_note = draft.severity == Severity::Note;
        let allowed = |remedy: &&Remedy| !remedy.takes_memory() || may_take_memory && !is_note;
        let mut changes = (draft.remedies.iter().filter(allowed))
            .filter_map(|&remedy| Some((remedy, run.info.vm.advise(remedy, run.info)?)))
            .filter(|(_, change)| !change.options.iter().any(|it| taken.contains(&name_of(it))));
        let advice = match (cause, changes.next(), changes.next()) {
            (Some(cause), ..) => format!("Deal with its cause first: \"{}\".", cause.title()),
            (None, None, _) if is_note => "No change is needed.".to_owned(),
            (None, None, _) => "Deal with the finding above first, and measure again.".to_owned(),
            (None, Some((remedy, change)), _)
                if is_note && is_problem
                    || has_new_collector
                    || remedy.changes_collector() && !taken.is_empty() =>
            {
                let when = if is_note { "This can wait." } else { "After the change above:" };
                format!("{when} {}.", describe(&change))
            }
            (None, Some((remedy, change)), fallback) => {
                let advice = paragraph([
                    is_note.then(|| "Optional:".to_owned()),
                    Some(format!("{}.", describe(&change))),
                    gain(run, remedy, &draft),
                    (!change.cost.is_empty()).then(|| format!("{}.", change.cost)),
                    fallback
                        .filter(|(next, _)| {
                            !(is_note || remedy.takes_memory() && next.takes_memory())
                        })
                        .map(|(_, next)| then(remedy, &next)),
                ]);
                may_take_memory &= !remedy.takes_memory();
                first_step = Some(in_brief(remedy, &change));
                has_new_collector |= remedy.changes_collector();
                taken.extend(change.options.iter().map(|option| name_of(option)));
                (options, remove_options) = (change.options, change.remove);
                advice
            }
        };
        let DraftFinding { severity, cost, summary, evidence, .. } = draft;
        Finding {
            id,
            severity,
            cost,
            summary,
            advice,
            first_step,
            options,
            remove_options,
            evidence,
            cause,
        }
    };
    all.into_iter().map(finding).collect()
}

/// An option without its value.
fn name_of(option: &str) -> String {
    let name = option.split_once('=').map(|(name, _)| name);
    name.or(option.split(|letter: char| letter.is_ascii_digit()).next())
        .unwrap_or(option)
        .to_owned()
}

/// `remove -Xmn; add -Xmx2g`
fn edits(change: &Change) -> Option<String> {
    let removal = if change.remove.len() > 2 { "remove any of" } else { "remove" };
    let are_variables = change.options.iter().all(|option| !option.starts_with('-'));
    let addition = match change.options.len() {
        1 if are_variables => "set the environment variable",
        _ if are_variables => "set the environment variables",
        _ => "add",
    };
    let lists = [(removal, &change.remove), (addition, &change.options)];
    let lists = lists.into_iter().filter(|(_, options)| !options.is_empty());
    let lists: Vec<_> = lists.map(|(verb, list)| format!("{verb} {}", list.join(" "))).collect();
    (!lists.is_empty()).then(|| lists.join("; "))
}

/// `Enlarge the heap (add -Xmx2g)`
fn describe(change: &Change) -> String {
    edits(change).map_or(change.action.clone(), |edits| format!("{} ({edits})", change.action))
}

/// The options to paste or, where no option is the cure, the first sentence of what to do.
fn in_brief(remedy: Remedy, change: &Change) -> String {
    let in_words = || lower_case(change.action.split(". ").next().unwrap_or_default());
    edits(change).filter(|_| !remedy.only_investigates()).unwrap_or_else(in_words)
}

fn lower_case(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(letters).collect()
}

fn then(first: Remedy, next: &Change) -> String {
    let next = lower_case(&describe(next));
    match first.only_investigates() {
        true => format!("After that, {next}."),
        false => format!("If that is not enough, {next}."),
    }
}

fn gain(run: &Context<'_>, remedy: Remedy, draft: &DraftFinding) -> Option<String> {
    let saving = |cost: Nanos| {
        let share = Some(run.share(cost)).filter(|&share| share >= 0.01);
        let share = share.map(|share| format!(" ({} of the run)", percent(share.min(1.0))));
        format!(
            "That should save most of the {} lost{}.",
            duration(cost),
            share.unwrap_or_default()
        )
    };
    draft.gain.clone().or(draft.cost.map(saving)).filter(|_| !remedy.only_investigates())
}

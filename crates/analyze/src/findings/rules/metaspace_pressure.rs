//! Class metadata keeps forcing collections, or has run out of room.

use std::collections::HashSet;

use gcscope_model::figures::{bytes, counted};
use gcscope_model::{CauseKind, Remedy, Space, SpaceUse, Trait};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::EXAMPLES;
use crate::findings::{Severity, cite};

/// Each such collection raises the threshold by two thirds, so even a large program needs few.
const MAX_WHILE_LOADING: usize = 7;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let (cycles, pauses) = run.caused_by(&[CauseKind::Metaspace]);
    let errors = run.errors_in(&[Space::Metaspace, Space::ClassSpace]);
    let error = errors.clone().next();
    if cycles.is_empty() && error.is_none() {
        applies(run.has(Trait::ClassMetadata))?;
        return run.require_collections().map(|()| None);
    }
    let last_resort = cycles.iter().rfind(|cycle| cycle.cause.is_some_and(|it| it.last_resort));
    let ran_out = last_resort.is_some() || error.is_some();
    let steady = cycles.iter().filter(|cycle| run.is_steady(cycle.start));
    let is_unending = steady.clone().count() > MAX_WHILE_LOADING;
    // What each of these collections left.
    let ids: HashSet<_> = steady.filter_map(|cycle| cycle.id).collect();
    let own = run.view.heap().filter(|(it, _)| it.cycle.is_some_and(|id| ids.contains(&id)));
    let left: Vec<SpaceUse> =
        own.filter_map(|(_, mut spaces)| spaces.find(|it| it.space == Space::Metaspace)).collect();
    let (middle, last) = (left.get(left.len() / 2), left.last());
    let keeps_growing = is_unending
        && middle.zip(last).is_some_and(|(middle, last)| last.after > middle.after / 4 * 5);
    let is_at_limit = is_unending
        && middle.zip(last).is_some_and(|(middle, last)| {
            middle.capacity == last.capacity
                && last.capacity.is_some_and(|size| last.before as f64 >= 0.98 * size.get() as f64)
        });
    // Every program pays for a few as it loads its classes.
    let harm = run.weigh_pauses(&pauses, if is_unending { AVOIDABLE } else { 0.1 });
    if !ran_out && !keeps_growing && harm.is_negligible {
        return Ok(None);
    }

    let held = run.space(Space::Metaspace).map(|space| space.peak);
    let summary = paragraph([
        (!cycles.is_empty()).then(|| {
            let count = counted(cycles.len() as u64, "collection");
            format!(
                "The space for class metadata (metaspace or PermGen) filled up and set off {count}."
            )
        }),
        match error.and_then(|error| error.space) {
            Some(Space::ClassSpace) => Some("The compressed class space ran out.".to_owned()),
            Some(_) => {
                Some("The program got an out-of-memory error for class metadata.".to_owned())
            }
            None => (ran_out || is_at_limit).then(|| "It has reached its limit.".to_owned()),
        },
        held.filter(|_| keeps_growing)
            .map(|held| format!("It keeps growing, and holds {} now.", bytes(held))),
        Some("A larger heap does not help.".to_owned()),
    ]);
    let mut evidence = cite::incidents("out of memory for class metadata", errors.take(1));
    evidence
        .extend(last_resort.map(|it| cite::cycle("a last try to free metaspace".to_owned(), *it)));
    evidence.extend(cite::collections(run, &cycles, &pauses));
    evidence.truncate(EXAMPLES);
    let space = error.and_then(|error| error.space).unwrap_or(Space::Metaspace);
    let remedies = match () {
        () if ran_out || is_at_limit => {
            vec![Remedy::HigherLimit(space, held), Remedy::FindLoadedClasses]
        }
        () if keeps_growing => {
            vec![Remedy::FindLoadedClasses, Remedy::HigherMetadataThreshold(held)]
        }
        () => vec![Remedy::HigherMetadataThreshold(held), Remedy::FindLoadedClasses],
    };
    let severity =
        if ran_out { Severity::Critical } else { harm.severity.max(warning_if(keeps_growing)) };
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies,
        gain: ran_out
            .then(|| "That should stop the errors, unless classes keep piling up.".to_owned()),
        ..DraftFinding::new(severity, summary, evidence)
    }))
}

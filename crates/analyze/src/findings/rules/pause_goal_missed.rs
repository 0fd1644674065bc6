//! Pauses were longer, or closer together, than the goal or the collector's kind allows.

use gcscope_model::figures::{counted, duration, setting};
use gcscope_model::{
    IncidentKind, Interval, MILLISECOND, Nanos, Pause, PauseGoal, PauseKind, Phase, Remedy, Rows,
    Signal, Trait,
};

use crate::findings::blame::{blame, blame_references};
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, warning_if};
use crate::findings::longest::{EXAMPLES, Longest, by_duration};
use crate::findings::{Check, Evidence, Severity, cite};

/// A collector's goal that is shorter than this was set by its user.
const DEFAULT_GOAL: Nanos = 200 * MILLISECOND;
/// A collector that copies in its pauses can rarely keep them under this.
const MIN_USEFUL_GOAL: Nanos = 10 * MILLISECOND;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    run.require(Signal::Pauses)?;
    let Some(all) = &run.report.pauses else { return Ok(None) };
    let goal = run.report.goal;
    let asked = goal.filter(|goal| !goal.stated).map(|goal| goal.goal.max);
    let limit = asked.unwrap_or(run.long_stop());
    let over = run.pauses_from(limit.saturating_add(1));
    let long: Longest<_> = over.clone().map(|found| (found.0.extent.duration, found)).collect();
    let harm = run.weigh(over.map(|(pause, _)| pause.extent), 1.0);
    // A collector's own goal is soft, so only a habit of missing it counts.
    let missed = goal.and_then(|goal| {
        let used =
            goal.all_pauses.or(goal.collector.filter(|_| goal.stated).map(|own| own.reported))?;
        let is_habit = used.violations >= 3.max(all.count / 10);
        (used.violations > 0 && (is_habit || !goal.stated)).then_some((goal.goal, used))
    });

    let (mut sentences, mut evidence, mut severity) = (Vec::new(), Vec::new(), Severity::Note);
    if let Some((longest, phases)) = long.examples().next() {
        let phase = dominant_phase(run, longest, phases).unwrap_or_default();
        sentences.push(match (long.count, duration(long.longest())) {
            (1, longest) => format!("One pause took {longest}{phase}."),
            (many, longest) => {
                let many = counted(many, "pause");
                format!("{many} took over {}. The longest took {longest}{phase}.", setting(limit))
            }
        });
        evidence = cite::pauses(run, &long.examples().map(|(pause, _)| pause).collect::<Vec<_>>());
        severity = harm.severity;
    }
    if let Some((PauseGoal { max, slice, .. }, used)) = missed {
        sentences.push(format!(
            "{} missed the goal of at most {} of pause in any {}.",
            counted(used.violations, "pause"),
            setting(max),
            setting(slice)
        ));
        evidence.truncate(EXAMPLES - 1);
        evidence.extend(used.worst_position.map(|position| Evidence {
            text: format!("{} of pause in {}", duration(used.worst), setting(slice)),
            position,
            interval: used.worst_end.map(|end| Interval::new(end.saturating_sub(slice), end)),
        }));
        let is_far_off = all.percentiles.is_some_and(|it| it.p90 >= max.saturating_mul(2));
        severity = severity.max(warning_if(max < DEFAULT_GOAL && is_far_off));
    }
    if evidence.is_empty() {
        return Ok(None);
    }
    let is_out_of_reach = missed.is_some_and(|(goal, used)| {
        goal.max < MIN_USEFUL_GOAL && used.violations >= 20.max(all.count / 2)
    });
    if is_out_of_reach && asked.is_none() && long.count == 0 && run.has(Trait::FlexibleGenerations)
    {
        sentences.push("The collector cannot meet so short a goal.".to_owned());
        return Ok(Some(DraftFinding {
            remedies: vec![
                Remedy::LooserPauseGoal(DEFAULT_GOAL / 2),
                Remedy::ShorterPauseCollector,
            ],
            gain: Some("Collections should come less often.".to_owned()),
            ..DraftFinding::new(Severity::Warning, sentences.join(" "), evidence)
        }));
    }
    let target = missed.map_or(limit, |(goal, _)| goal.max.min(limit));
    let least = if long.count > 0 { limit } else { target / 2 };
    let excess = run.pauses_from(target).map(|(pause, _)| pause.extent.duration - target);
    let severity = severity.max(warning_if(asked.is_some()));
    // Nobody should change a collector over a rare long pause.
    let is_worth_advice = severity > Severity::Note;
    Ok(Some(DraftFinding {
        cost: Some(crate::durations::total(excess)).filter(|&excess| excess > 0),
        remedies: if is_worth_advice { remedies(run, asked, least) } else { Vec::new() },
        gain: Some("That should shorten these pauses.".to_owned()),
        blamed: causes(run, least, long.count > 0),
        ..DraftFinding::new(severity, sentences.join(" "), evidence)
    }))
}

fn dominant_phase(run: &Context<'_>, pause: Pause, phases: Rows<'_, Phase>) -> Option<String> {
    let outermost = phases.clone().filter(|phase| phase.depth == 0);
    let longest = outermost.max_by_key(|phase| phase.extent.duration)?;
    (longest.extent.duration >= pause.extent.duration / 2)
        .then(|| format!(", mostly in the phase \"{}\"", run.text(longest.name)))
}

/// What the pauses of `least` or more went on.
fn causes(run: &Context<'_>, least: Nanos, are_long: bool) -> Vec<Check> {
    let pauses = run.pauses_from(least).map(|(pause, _)| pause);
    let total = by_duration(pauses.clone()).total;
    let mut causes = blame(run, pauses);
    // Coming often does not make a pause long, and neither does promotion.
    causes.retain(|&check| {
        check != Check::PrematurePromotion && (check != Check::FrequentYoung || !are_long)
    });
    let references = blame_references(run, total, |pause| pause.extent.duration >= least);
    let failures = run.incidents(IncidentKind::EvacuationFailure).map(|failure| failure.time);
    let failed = run.pauses_at(failures).into_iter().filter(|pause| pause.extent.duration >= least);
    let evacuation = (by_duration(failed).total > total / 3).then_some(Check::EvacuationFailure);
    let place = usize::from(causes.first() == Some(&Check::StarvedCollector));
    causes.splice(place..place, references.into_iter().chain(evacuation));
    causes
}

fn remedies(run: &Context<'_>, asked: Option<Nanos>, least: Nanos) -> Vec<Remedy> {
    if run.has(Trait::ShortPauses) {
        return vec![Remedy::FindWhyPausesWait];
    }
    let pauses = run.pauses_from(least).map(|(pause, _)| pause);
    let full = by_duration(pauses.clone().filter(|pause| pause.kind == PauseKind::Full));
    let survivors = Remedy::ByHand(
        "Look for a large batch, query result or cache load at these times. A pause grows with the \
         live data that it has to go through",
    );
    let mut remedies = vec![Remedy::ShorterPauseCollector, survivors];
    let long = by_duration(pauses);
    let is_young = full.total <= long.total / 2;
    let are_rare = run.report.pauses.as_ref().is_some_and(|all| long.count < all.count / 100);
    if is_young && run.has(Trait::FlexibleGenerations) {
        let unpin = run.young().is_some_and(|young| young.is_pinned).then_some(Remedy::UnpinYoung);
        let now = run.info.pause_goal.map_or(DEFAULT_GOAL, |goal| goal.max);
        let stricter = asked.filter(|&asked| asked < now).map(Remedy::StricterPauseGoal);
        remedies.reverse();
        remedies.splice(..0, unpin.into_iter().chain(stricter));
    } else if is_young && are_rare {
        // Another collector would meet the same few moments.
        remedies.reverse();
    } else if !is_young && run.has(Trait::CountsObjects) {
        remedies.insert(0, Remedy::FreezeStartUpObjects);
    }
    remedies
}

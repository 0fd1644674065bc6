//! Pauses were longer, or closer together, than the goal or the collector's kind allows.

use gcscope_model::{
    IncidentKind, Interval, MILLISECOND, Nanos, Pause, PauseGoal, PauseKind, Phase, SECOND, Signal,
};

use crate::durations;
use crate::figures::{counted, duration, setting};
use crate::findings::advice::{Advice, has_fixed_young};
use crate::findings::blame::{blame, blame_references};
use crate::findings::case::{Assessment, Case, Draft, LONG_PAUSE, by_duration, warning_if};
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::tally::{EXAMPLES, Tally};
use crate::findings::{Check, Evidence, Severity, cite};

const LONG_WHEN_PAUSELESS: Nanos = 30 * MILLISECOND;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    case.require(Signal::Pauses)?;
    let goal = case.report.goal;
    let asked = goal.filter(|goal| !goal.stated).map(|goal| goal.goal.max);
    let usual = if case.family.is_pauseless() { LONG_WHEN_PAUSELESS } else { LONG_PAUSE };
    // A collector's own goal is soft.
    let limit = asked.unwrap_or(usual.max(goal.map_or(0, |goal| goal.goal.max.saturating_mul(2))));
    let long: Tally<_> = case
        .pauses_from(limit.saturating_add(1))
        .map(|found| (found.0.extent.duration, found))
        .collect();
    let missed = goal.and_then(|goal| {
        let used =
            goal.all_pauses.or(goal.collector.filter(|_| goal.stated).map(|own| own.reported))?;
        let share = used.violations as f64 / case.report.pauses.as_ref()?.count.max(1) as f64;
        (used.violations > 0 && (share > 0.01 || !goal.stated)).then_some((goal, used, share))
    });

    let (mut sentences, mut evidence, mut severity) = (Vec::new(), Vec::new(), Severity::Note);
    if let Some((longest, phases)) = long.examples().next() {
        let lead = match long.count {
            1 => "One pause took".to_owned(),
            many => format!("{} took over {}, the longest", counted(many, "pause"), setting(limit)),
        };
        sentences.push(format!(
            "{lead} {}{}.",
            duration(long.longest()),
            dominant_phase(case, longest, phases)
        ));
        evidence = cite::pauses(case, &by_duration(long.examples().map(|(pause, _)| pause)));
        severity = weigh(case, &long, limit);
    }
    if let Some((goal, used, share)) = missed {
        let PauseGoal { max, slice, .. } = goal.goal;
        sentences.push(format!(
            "The goal of {} in any {} was missed at {}.",
            setting(max),
            setting(slice),
            counted(used.violations, "pause")
        ));
        evidence.truncate(EXAMPLES - 1);
        evidence.extend(used.worst_position.map(|position| Evidence {
            text: format!("{} of pause in {}", duration(used.worst), setting(slice)),
            position,
            interval: used.worst_end.map(|end| Interval::new(end.saturating_sub(slice), end)),
        }));
        severity = severity.max(warning_if(share > 0.1 && used.violations >= 3));
    }
    if evidence.is_empty() {
        return Ok(None);
    }
    let target = goal.map_or(limit, |goal| goal.goal.max);

    let excess = case.pauses_from(target).map(|(pause, _)| pause.extent.duration - target);
    Ok(Some(Draft {
        severity: severity.max(warning_if(asked.is_some())),
        cost: Some(durations::total(excess)).filter(|&excess| excess > 0),
        summary: sentences.join(" "),
        evidence,
        advice: advise(case, asked, long.examples().next().map(|(pause, _)| pause.kind)),
        blamed: causes(case, if long.count > 0 { limit } else { target / 2 }),
    }))
}

fn weigh<Item: Copy>(case: &Case<'_>, long: &Tally<Item>, limit: Nanos) -> Severity {
    let pauses = case.report.pauses.as_ref().map_or(0, |pauses| pauses.count);
    let is_habit = long.count >= 2 && long.count > pauses / 100;
    match long.longest() {
        longest if longest >= (5 * SECOND).max(limit.saturating_mul(2)) => Severity::Critical,
        longest => warning_if(
            is_habit || longest >= limit.saturating_mul(5) / 2 || case.share(long.total) >= 0.01,
        ),
    }
}

fn dominant_phase(case: &Case<'_>, pause: &Pause, phases: &[Phase]) -> String {
    let longest =
        phases.iter().filter(|phase| phase.depth == 0).max_by_key(|phase| phase.extent.duration);
    match longest.filter(|phase| phase.extent.duration >= pause.extent.duration / 3) {
        Some(phase) => format!(
            ", with {} in \"{}\"",
            duration(phase.extent.duration.min(pause.extent.duration)),
            case.text(phase.name)
        ),
        None => String::new(),
    }
}

/// What the pauses of `least` or more went on.
fn causes(case: &Case<'_>, least: Nanos) -> Vec<Check> {
    let pauses = case.pauses_from(least).map(|(pause, _)| pause);
    let total = by_duration(pauses.clone()).total;
    let mut causes =
        Vec::from_iter(blame_references(case, total, |pause| pause.extent.duration >= least));
    // Coming often does not make a pause long.
    causes.extend(blame(pauses).into_iter().filter(|&check| check != Check::FrequentYoung));
    let failures = case.incidents(IncidentKind::EvacuationFailure).map(|failure| failure.time);
    if case.pauses_at(failures).is_some_and(|failed| failed.total > total / 2) {
        causes.push(Check::EvacuationFailure);
    }
    causes
}

fn advise<'a>(case: &'a Case<'a>, asked: Option<Nanos>, longest: Option<PauseKind>) -> Advice<'a> {
    let advice = case.advice();
    match case.family {
        Family::G1 => advice
            .say_if(
                has_fixed_young(case),
                "Remove the option that fixes the young generation's size, which keeps G1 \
                 from meeting its goal",
            )
            .offer_at(
                "Tell G1 the goal",
                Flag::PauseTarget,
                asked.map(|max| max / MILLISECOND).filter(|max| (1..200).contains(max)),
            )
            .say(
                "Find what survives in bulk at these moments, since G1's pauses grow with \
                 what they copy",
            )
            .offer("For much shorter pauses, use ZGC in place of G1", Flag::UseZgc),
        _ if case.family.is_pauseless() => advice.say(
            "These pauses should be short at any heap size: look for a lack of CPU, \
                 swapping, or very many threads",
        ),
        _ if longest == Some(PauseKind::Full) => advice
            .say("A full collection takes time in proportion to the live set, so keep less")
            .offer("Or use G1 in place of this collector, since it rarely needs one", Flag::UseG1),
        _ => advice
            .say(
                "These pauses grow with what survives them: keep less alive at a time, \
                 shrink the young generation, or add CPUs",
            )
            .offer(
                "Or use G1 in place of this collector, since it sizes its pauses to a goal",
                Flag::UseG1,
            ),
    }
}

//! A collector that looks for cycles spends its time on objects that are all alive.

use gcscope_model::figures::{count, counted, duration, whole_percent};
use gcscope_model::{
    MICROSECOND, MILLISECOND, Nanos, Objects, Pause, PauseKind, Remedy, Signal, Trait,
};

use crate::findings::context::{Context, has_other_reason};
use crate::findings::draft::{
    Assessment, DraftFinding, Skip, applies, capitalized, paragraph, warning_if,
};
use crate::findings::harm::MIN_HARM;
use crate::findings::longest::{Longest, by_duration};
use crate::findings::{Severity, cite};

/// Freeing an object takes a fraction of a microsecond. Far more went on objects that stayed.
const MAX_TIME_TO_FREE: Nanos = 5 * MICROSECOND;
/// Without timestamps, a full collection of this length shows a heap large enough to matter.
const LONG_FULL: Nanos = 25 * MILLISECOND;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::CountsObjects))?;
    run.require(Signal::Pauses)?;
    let Some(all) = run.report.pauses.as_ref().filter(|all| all.count > 0) else { return Ok(None) };
    if !run.cycles().any(|cycle| cycle.objects.is_some()) {
        return Err(Skip::Lacks("the number of objects freed", None));
    }
    let automatic = run.pauses_from(Nanos::MIN).map(|(pause, _)| pause);
    let automatic = automatic.filter(|pause| !run.cause_of(pause).is_some_and(has_other_reason));
    // Each collection is one pause, so both tables are in order of id.
    let with_objects = automatic.scan(run.view.trace.cycles.iter().peekable(), |rest, pause| {
        while rest.next_if(|cycle| cycle.id < pause.cycle).is_some() {}
        let cycle = rest.peek()?;
        Some(cycle.objects.filter(|_| cycle.id == pause.cycle).map(|objects| (pause, objects)))
    });
    let fruitless =
        with_objects.flatten().filter(|&(pause, objects)| is_fruitless(&pause, objects));
    let longest: Longest<_> = fruitless.clone().map(|it| (it.0.extent.duration, it)).collect();
    let pauses = fruitless.clone().map(|(pause, _)| pause);
    let full: Vec<_> = pauses.clone().filter(|pause| pause.kind == PauseKind::Full).collect();
    let in_full = by_duration(full.iter().copied());

    let tolerated = run.overhead.map_or(1.0, |overhead| overhead.tolerated);
    let harm = run.weigh(pauses.map(|pause| pause.extent), tolerated);
    let of_all = longest.total as f64 / all.total.max(1) as f64;
    // The share of the run is unknown, but one line of code would save nearly all of it.
    let is_plain_waste = run.view.span.is_none()
        && of_all >= 0.9
        && in_full.longest() >= LONG_FULL
        && longest.total >= 4 * LONG_FULL;
    let is_worth_a_note = match run.view.span {
        Some(_) => {
            run.share(longest.total) >= tolerated / 2.0 && longest.total >= MIN_HARM
                || longest.longest() >= MIN_HARM
        }
        None => longest.total >= MIN_HARM,
    };
    let severity = harm.severity.max(warning_if(is_plain_waste));
    let is_minor = of_all < 0.4 && longest.longest() < run.long_stop();
    if is_minor || severity == Severity::Note && !is_worth_a_note {
        return Ok(None);
    }

    let freed = fruitless.map(|(_, objects)| objects.unreachable()).sum();
    let summary = paragraph([
        Some(format!(
            "{} took {} and freed {}. That is {} of all pause time.",
            counted(longest.count, "collection"),
            duration(longest.total),
            if freed == 0 {
                "nothing".to_owned()
            } else {
                format!("only {}", counted(freed, "object"))
            },
            whole_percent(of_all)
        )),
        (in_full.count > 0).then(|| {
            format!(
                "{}s took {} of it.",
                capitalized(run.terms.full_collection),
                duration(in_full.total)
            )
        }),
        run.view.span.is_none().then(|| {
            "The input has no timestamps, so their share of the run is unknown.".to_owned()
        }),
    ]);
    let cite = |(pause, objects): (Pause, Objects)| {
        let among = objects.examined().map(|all| format!(" of {}", count(all)));
        let text = format!(
            "{} took {} and freed {}{}",
            run.text(pause.label),
            duration(pause.extent.duration),
            counted(objects.unreachable(), "object"),
            among.unwrap_or_default()
        );
        cite::pause_as(text, pause)
    };
    let mut remedies = vec![Remedy::HigherObjectThreshold, Remedy::FreezeStartUpObjects];
    if has_settled(&full) && in_full.total >= longest.total / 2 {
        remedies.reverse();
    }
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies,
        ..DraftFinding::new(severity, summary, longest.examples().map(cite).collect())
    }))
}

fn is_fruitless(pause: &Pause, objects: Objects) -> bool {
    match objects.examined() {
        Some(examined) => objects.unreachable() * 20 <= examined,
        None => objects.unreachable() as Nanos * MAX_TIME_TO_FREE <= pause.extent.duration,
    }
}

/// Whether `full` collections have stopped growing longer, as they do once the program has loaded
/// its data. A busy machine only adds time, so the shortest of each stretch counts.
fn has_settled(full: &[Pause]) -> bool {
    let shortest = |stretch: &[Pause]| stretch.iter().map(|pause| pause.extent.duration).min();
    let mut stretches = full.rchunks((full.len() / 3).max(2)).filter_map(shortest);
    stretches.next().zip(stretches.next()).is_some_and(|(last, earlier)| last < earlier / 10 * 14)
}

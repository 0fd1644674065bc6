//! What survives collections of the old generation keeps growing.

use gcscope_model::{MILLISECOND, Nanos, SECOND, Signal, Vm};

use crate::figures::{MINUTE, bytes, duration, percent};
use crate::findings::Severity;
use crate::findings::case::{Assessment, Case, Draft, warning_if};
use crate::findings::flags::Flag;
use crate::findings::growth::{Floor, Growth, LEAST_GROWTH};
use crate::findings::occupancy::{Ceiling, NO_OLD_COLLECTION, Reading, cite_use, held, samples};

/// As a share of the heap.
const LARGE_GROWTH: f64 = 0.25;
/// Growth over less time than this is a program loading its data.
const SHORTEST: Nanos = 700 * MILLISECOND;
/// Growth over less time than this is warm-up, unless it is large and fills most of the heap.
const BRIEF: Nanos = 5 * SECOND;
/// Growth over this much time is no warm-up.
const SUSTAINED: Nanos = 30 * MINUTE;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    case.require(Signal::Heap)?;
    let Some(heap) = &case.report.heap else { return Ok(None) };
    let ceiling = case.occupancy.ceiling;
    let scale =
        ceiling.map(|ceiling| ceiling.bytes).or(heap.committed_peak).unwrap_or(heap.peak).max(1);
    let share = |growth: &Growth<'_>| growth.bytes() as f64 / scale as f64;
    let fills_heap = |growth: &Growth<'_>| {
        let reached = ceiling.map_or(0.0, |ceiling| ceiling.share(held(growth.last)));
        share(growth) >= LARGE_GROWTH && (reached >= 0.65 || case.occupancy.exhausted)
    };
    let counts = |growth: &Growth<'_>| match growth.length() {
        Some(..SHORTEST) => false,
        Some(BRIEF..) => share(growth) >= LEAST_GROWTH,
        _ => fills_heap(growth),
    };

    // Growth that an old collection confirmed long ago has since stopped, or is untested.
    let is_recent = |reading: &&Reading<'_>| {
        reading
            .sample
            .end
            .zip(case.view.span)
            .is_none_or(|(time, span)| span.end - time <= span.length() / 5 * 2)
    };
    let latest = case.occupancy.readings.last().filter(is_recent);
    let fractions: &[usize] = if case.length() >= SUSTAINED { &[1, 2, 4] } else { &[1] };
    let ongoing =
        latest.and_then(|latest| Floor::up_to(case, latest.sample, true)).and_then(|floor| {
            fractions.iter().find_map(|&fraction| floor.steady_rise(fraction).filter(counts))
        });
    if let Some(growth) = ongoing.or_else(|| until_exhausted(case, scale).filter(counts)) {
        let room = ceiling.map(|ceiling| ceiling.bytes.saturating_sub(held(growth.last)));
        let is_imminent = room.is_some_and(|room| room / 2 <= growth.bytes());
        let is_sustained = growth.length() >= Some(SUSTAINED) && case.occupancy.readings.len() >= 3;
        let summary = format!(
            "The live set grew steadily {}.{}{}",
            describe(growth, ceiling),
            forecast(case, growth, room),
            other_start(case, growth).unwrap_or_default()
        );
        return Ok(Some(draft(
            case,
            growth,
            warning_if(is_imminent || is_sustained || case.occupancy.exhausted),
            summary,
        )));
    }
    let last = samples(case.view).last().filter(|_| latest.is_none());
    let Some(floor) = last.and_then(|(last, _)| Floor::up_to(case, last, true)) else {
        return Ok(None);
    };
    match floor.steady_rise(1).filter(counts) {
        Some(growth) if share(&growth) >= LARGE_GROWTH => {
            let summary = format!(
                "Use after collections grew steadily {}. It may be garbage: no recent \
                 collection of the old generation has tested it.{}",
                describe(growth, ceiling),
                other_start(case, growth).unwrap_or_default()
            );
            Ok(Some(draft(case, growth, Severity::Note, summary)))
        }
        Some(_) => Err(NO_OLD_COLLECTION),
        None if share(&floor.rise(2)) >= LEAST_GROWTH => Err(NO_OLD_COLLECTION),
        None => Ok(None),
    }
}

/// The growth that filled the heap, unless the heap was simply too small from early on.
fn until_exhausted<'a>(case: &Case<'a>, scale: u64) -> Option<Growth<'a>> {
    let readings = &case.occupancy.readings;
    let top = case.occupancy.first_at_top(scale)?;
    let floor = Floor::up_to(case, top.sample, false)?;
    let first = samples(case.view).next()?.0.end;
    let collecting = readings.last()?.sample.end.zip(first).map_or(0, |(last, first)| last - first);
    let is_slow = |growth: &Growth<'_>| {
        growth.length().is_none_or(|length| length >= (collecting / 3).min(5 * MINUTE))
    };
    [1, 2, 4].into_iter().find_map(|fraction| floor.steady_rise(fraction).filter(is_slow))
}

fn describe(growth: Growth<'_>, ceiling: Option<Ceiling>) -> String {
    let reached = ceiling.map(|ceiling| {
        format!(", to {} of {}", percent(ceiling.share(held(growth.last))), ceiling.describe())
    });
    growth.describe() + &reached.unwrap_or_default()
}

/// The heap's summary starts from the first old collection, and a rise need not.
fn other_start(case: &Case<'_>, growth: Growth<'_>) -> Option<String> {
    let first = bytes(case.report.heap.as_ref()?.live?.first);
    let mut all = samples(case.view).map(|(sample, _)| sample);
    let earlier =
        all.find(|&sample| sample.follows_old_collection || std::ptr::eq(sample, growth.first))?;
    let when = if earlier.follows_old_collection { "earlier" } else { "later" };
    (first != bytes(held(growth.first)))
        .then(|| format!(" Readings after old collections begin {when}, at {first}."))
}

fn forecast(case: &Case<'_>, growth: Growth<'_>, room: Option<u64>) -> String {
    match room.zip(growth.length()).filter(|_| !case.occupancy.exhausted) {
        Some((room, length)) => {
            let left = length as f64 * room as f64 / growth.bytes() as f64;
            format!(" At that rate the rest lasts {}.", duration(left as Nanos))
        }
        None => String::new(),
    }
}

fn draft<'a>(
    case: &'a Case<'a>,
    growth: Growth<'_>,
    severity: Severity,
    summary: String,
) -> Draft<'a> {
    let mut evidence = [growth.last, growth.first].map(cite_use).to_vec();
    let middle = cite_use(growth.middle);
    evidence.extend((!evidence.contains(&middle)).then_some(middle));
    let how = if case.info.vm == Vm::HotSpot { " (jcmd PID GC.heap_dump FILE)" } else { "" };
    let advice = case
        .advice()
        .say(&format!("Compare two heap dumps taken some time apart{how} to see what accumulates"))
        .offer("Keep one if the heap runs out", Flag::HeapDump)
        .say("A larger heap helps only if this is a cache or a load that will level off");
    Draft { severity, cost: None, summary, evidence, advice, blamed: Vec::new() }
}

//! What survives collections of the old generation keeps growing.

use gcscope_model::figures::{HOUR, MINUTE, byte_rate, counted, duration, whole_percent};
use gcscope_model::{MILLISECOND, Nanos, Remedy, SECOND, Signal};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, paragraph, warning_if};
use crate::findings::growth::{Floor, Growth, MIN_GROWTH};
use crate::findings::occupancy::{NO_OLD_COLLECTION, Reading, cite_use, held, samples};
use crate::findings::{Severity, trend};

/// Growth over less time than this cannot be told from a program that loads its data.
const LOADING: Nanos = 2 * MINUTE;
/// Growth over less time than this is one.
const MIN_DURATION: Nanos = 700 * MILLISECOND;
/// Growth over less time than this may well be warm-up.
const WARM_UP: Nanos = 20 * MINUTE;
const SUSTAINED: Nanos = HOUR;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    run.require(Signal::Heap)?;
    let Some(heap) = &run.report.heap else { return Ok(None) };
    // Memory that came back did not leak.
    if !run.occupancy.freed_on_retry.is_empty() {
        return Ok(None);
    }
    let size = run.heap_max().or(heap.committed_peak).unwrap_or(heap.peak).max(1);
    // Growth that an old collection confirmed long ago has since stopped, or is untested.
    let is_recent = |reading: &&Reading<'_>| {
        let end = reading.sample.end.zip(run.view.span);
        end.is_none_or(|(time, span)| span.end - time <= span.length() / 5 * 2)
    };
    let latest = run.occupancy.readings.last().filter(is_recent);
    let by_trend = latest.and_then(|_| by_trend(run, size));
    let is_warning = |draft: &DraftFinding| draft.severity > Severity::Note;
    if by_trend.as_ref().is_some_and(is_warning) {
        return Ok(by_trend);
    }
    if let Some(draft) = filled_the_heap(run, latest, size).or(by_trend) {
        return Ok(Some(draft));
    }
    // Until the old generation is collected, its garbage looks just like a leak.
    let last = samples(run.view).last().filter(|_| latest.is_none());
    match last.and_then(|(last, _)| Floor::up_to(run, last, true)) {
        Some(floor) if floor.rise(2).bytes() as f64 >= MIN_GROWTH * size as f64 => {
            Err(NO_OLD_COLLECTION)
        }
        _ => Ok(None),
    }
}

/// A rise of the readings that chance does not explain.
fn by_trend(run: &Context<'_>, size: u64) -> Option<DraftFinding> {
    let readings = run.occupancy.readings.iter();
    let readings: Vec<_> = readings.filter(|reading| run.is_steady(reading.sample.end)).collect();
    // Without timestamps, collections stand in for time.
    let point = |(index, reading): (usize, &&Reading<'_>)| {
        (reading.sample.end.unwrap_or(index as Nanos) as f64, reading.bytes as f64)
    };
    let trend = trend::find(&readings.iter().enumerate().map(point).collect::<Vec<_>>())?;
    let [first, middle, last] = trend.readings.map(|index| readings[index]);
    let growth = Growth { first: first.sample, middle: middle.sample, last: last.sample };
    // A concurrent cycle that has little to free leaves it for later, and so garbage piles up.
    let frees_much =
        |it: &Reading<'_>| it.is_exact || it.high.saturating_sub(it.bytes) >= size / 20;
    let slack = if frees_much(middle) && frees_much(last) { 0.01 } else { 0.05 };
    let is_large = trend.rise >= (slack * size as f64).max(0.15 * first.bytes as f64);
    let length = growth.length();
    if !is_large || length.is_some_and(|length| length < 5 * SECOND) {
        return None;
    }

    let room = run.old_capacity().unwrap_or(size).saturating_sub(last.bytes) as f64;
    // The longer a rise has lasted, the further ahead it can be trusted.
    let horizon = match length {
        Some(SUSTAINED..) => 15.0,
        Some(WARM_UP..) => 3.0,
        _ if room < 0.5 * size as f64 => 2.0,
        _ => 0.0,
    };
    let is_relentless = length >= Some(24 * HOUR) && trend.rise >= 0.5 * first.bytes as f64;
    let will_fill = run.occupancy.exhausted || is_relentless || room <= horizon * trend.rise;
    let is_significant = trend.chance <= trend::SIGNIFICANT;
    if !(will_fill || is_significant && length.is_none_or(|length| length >= WARM_UP)) {
        return None;
    }
    let confidence = match trend.chance {
        ..0.0003 => "99.9%",
        _ if is_significant => "99%",
        _ => "only 90%",
    };
    let forecast = length.filter(|_| !run.occupancy.exhausted && room > 0.0).map(|_| {
        format!(
            "At {}, the heap will be full in about {}.",
            byte_rate(trend.slope * SECOND as f64),
            duration((room / trend.slope) as Nanos)
        )
    });
    let summary = paragraph([
        Some(describe(run, growth)),
        Some(format!(
            "The trend over {} is real with {confidence} confidence, and has not levelled off.",
            counted((trend.readings[2] - trend.readings[0] + 1) as u64, "old collection")
        )),
        forecast,
    ]);
    Some(draft(run, growth, warning_if(will_fill && is_significant), summary))
}

/// A steady rise that filled most of the heap, with too few old collections on the way for a trend.
fn filled_the_heap(
    run: &Context<'_>,
    latest: Option<&Reading<'_>>,
    size: u64,
) -> Option<DraftFinding> {
    let occupancy = &run.occupancy;
    let fills_heap = |growth: &Growth<'_>| {
        let reached = occupancy.ceiling.map_or(0.0, |ceiling| ceiling.share(held(growth.last)));
        growth.bytes() >= size / 4
            && (reached >= 0.55 || occupancy.exhausted)
            && growth.length().is_none_or(|length| length >= MIN_DURATION)
    };
    // Where there are enough readings all through the run, the trend test has had its say.
    let half_time = run.view.span.map(|span| span.start + span.length() / 2);
    let early = occupancy.readings.iter().filter(|reading| reading.sample.end < half_time).count();
    let ongoing = latest.filter(|_| early < 4 || run.length() < MINUTE);
    let ongoing = ongoing.and_then(|latest| Floor::up_to(run, latest.sample, true)?.steady_rise(1));
    let growth =
        ongoing.filter(fills_heap).or_else(|| until_exhausted(run, size).filter(fills_heap))?;
    let doubt =
        "The rise was steady, but it rests on too few old collections to give a confidence.";
    let summary = format!("{} {doubt}", describe(run, growth));
    Some(draft(run, growth, Severity::Warning, summary))
}

/// The growth that filled the heap, unless the heap was simply too small from early on.
fn until_exhausted<'a>(run: &Context<'a>, size: u64) -> Option<Growth<'a>> {
    let top = run.occupancy.first_at_top(size)?;
    let floor = Floor::up_to(run, top.sample, false)?;
    let first = samples(run.view).next()?.0.end;
    let last = run.occupancy.readings.last()?.sample.end;
    let collecting = last.zip(first).map_or(0, |(last, first)| last - first);
    let is_slow = |growth: &Growth<'_>| {
        growth.length().is_none_or(|length| length >= (collecting / 3).min(LOADING))
    };
    [1, 2, 4].into_iter().find_map(|fraction| floor.steady_rise(fraction).filter(is_slow))
}

fn describe(run: &Context<'_>, growth: Growth<'_>) -> String {
    let reached = run.occupancy.ceiling.map(|ceiling| {
        format!(
            ", and now fills {} of {}",
            whole_percent(ceiling.share(held(growth.last))),
            ceiling.describe()
        )
    });
    format!(
        "The data that survives collections grew {}{}.",
        growth.describe(),
        reached.unwrap_or_default()
    )
}

fn draft(
    run: &Context<'_>,
    growth: Growth<'_>,
    severity: Severity,
    mut summary: String,
) -> DraftFinding {
    let mut evidence = [growth.last, growth.first].map(cite_use).to_vec();
    let middle = cite_use(growth.middle);
    evidence.extend((!evidence.contains(&middle)).then_some(middle));
    // In a short run, a larger heap is the quickest way to tell the two apart.
    let may_be_loading =
        growth.last.end.zip(run.info.span).is_some_and(|(end, span)| end - span.start < LOADING);
    let mut remedies = vec![Remedy::FindHeapContents];
    if may_be_loading {
        summary += " In a run this short, a program that is still loading its data looks the same.";
        remedies.splice(..0, run.more_room());
    } else {
        summary += " A larger heap would only put off the end.";
    }
    let gain = "If use then levels off, the heap was too small. If it fills again, this is a leak.";
    DraftFinding {
        remedies,
        gain: Some(gain.to_owned()),
        ..DraftFinding::new(severity, summary, evidence)
    }
}

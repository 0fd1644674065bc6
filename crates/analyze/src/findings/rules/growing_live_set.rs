//! What survives collections of the old generation keeps growing.

use gcscope_model::figures::{HOUR, MINUTE, byte_rate, counted, duration, whole_percent};
use gcscope_model::{MILLISECOND, Nanos, Remedy, SECOND, Signal, Trait};

use crate::findings::Severity;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, paragraph, warning_if};
use crate::findings::growth::{Floor, Growth, MIN_GROWTH};
use crate::findings::occupancy::{NO_OLD_COLLECTION, Reading, cite_use, held};
use crate::findings::trend::{self, Trend};

/// Growth over less time than this cannot be told from a program that loads its data.
const LOADING: Nanos = 2 * MINUTE;
/// Growth over less time than this is one.
const MIN_DURATION: Nanos = 700 * MILLISECOND;
/// Growth over less time than this may well be warm-up.
const WARM_UP: Nanos = 20 * MINUTE;
const SUSTAINED: Nanos = HOUR;
/// Far from any limit, a rise that has lasted this long is a note, and then a warning, at these
/// multiples of where it began. Within a day, the load alone can double what a service keeps.
const RISES: [(Nanos, f64, f64); 4] =
    [(24 * HOUR, 0.15, 0.5), (SUSTAINED, 0.25, 1.0), (WARM_UP, 0.5, 1.5), (0, 1.0, 2.0)];
/// There, a rise of fewer bytes than this is not worth a look.
const MIN_RISE: u64 = 16 << 20;
const MANY_READINGS: u64 = 12;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    run.require(Signal::Heap)?;
    let Some(heap) = &run.report.heap else { return Ok(None) };
    // Memory that came back did not leak.
    if !run.occupancy.freed_on_retry.is_empty() {
        return Ok(None);
    }
    let size = run.heap_max().or(heap.committed_peak).unwrap_or(heap.peak).max(1);
    // Growth that an old collection confirmed long ago has since stopped, or is untested.
    let is_recent = |reading: &&Reading| {
        let end = reading.sample.end.zip(run.view.span);
        end.is_none_or(|(time, span)| span.end - time <= span.length() / 5 * 2)
    };
    let latest = run.occupancy.readings.last().filter(is_recent);
    let grows_on_demand = run.has(Trait::GrowsOnDemand);
    let has_size = !grows_on_demand || run.occupancy.ceiling.is_some();
    let tests: [&dyn Fn() -> Option<DraftFinding>; 3] = [
        &|| latest.filter(|_| has_size).and_then(|_| by_trend(run, size)),
        &|| has_size.then(|| filled_the_heap(run, latest, size))?,
        &|| grows_on_demand.then(|| far_from_limit(run, latest.is_some()))?,
    ];
    let mut note = None;
    for found in tests.iter().filter_map(|test| test()) {
        if found.severity > Severity::Note {
            return Ok(Some(found));
        }
        note = note.or(Some(found));
    }
    if note.is_some() {
        return Ok(note);
    }
    // Until the old generation is collected, its garbage looks just like a leak.
    let last = run.last_sample().filter(|_| latest.is_none());
    match last.and_then(|last| Floor::up_to(run, last, true)) {
        Some(floor) if floor.rise(2).bytes() as f64 >= MIN_GROWTH * size as f64 => {
            Err(NO_OLD_COLLECTION)
        }
        _ => Ok(None),
    }
}

/// The trend of the readings after start-up, and the first, middle and last that it rests on.
fn find_trend<'a>(run: &Context<'a>) -> Option<(Trend, [Reading; 3])> {
    let readings = run.occupancy.readings.iter();
    let readings: Vec<_> = readings.filter(|reading| run.is_steady(reading.sample.end)).collect();
    // Without timestamps, collections stand in for time.
    let point = |(index, reading): (usize, &&Reading)| {
        (reading.sample.end.unwrap_or(index as Nanos) as f64, reading.bytes as f64)
    };
    let trend = trend::find(&readings.iter().enumerate().map(point).collect::<Vec<_>>())?;
    Some((trend, trend.readings.map(|index| *readings[index])))
}

fn describe_trend(run: &Context<'_>, trend: Trend) -> String {
    let confidence = match trend.chance {
        ..0.0003 => "99.9%",
        ..=trend::SIGNIFICANT => "99%",
        _ => "only 90%",
    };
    format!(
        "The trend over {} is real with {confidence} confidence, and has not levelled off.",
        counted(trend.count(), run.terms.old_collection)
    )
}

fn describe_doubt(run: &Context<'_>) -> String {
    let collection = run.terms.old_collection;
    format!(
        "The rise was steady, but there are too few {collection}s, or too little time, to be sure."
    )
}

/// A rise of the readings that chance does not explain.
fn by_trend(run: &Context<'_>, size: u64) -> Option<DraftFinding> {
    let (trend, [first, middle, last]) = find_trend(run)?;
    let growth = Growth { first: first.sample, middle: middle.sample, last: last.sample };
    // A concurrent cycle that has little to free leaves it for later, and so garbage piles up.
    let frees_much = |it: &Reading| it.is_exact || it.high.saturating_sub(it.bytes) >= size / 20;
    let slack = if frees_much(&middle) && frees_much(&last) { 0.01 } else { 0.05 };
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
    let forecast = length.filter(|_| !run.occupancy.exhausted && room > 0.0).map(|_| {
        format!(
            "At {}, the heap will be full in about {}.",
            byte_rate(trend.slope * SECOND as f64),
            duration((room / trend.slope) as Nanos)
        )
    });
    let summary =
        paragraph([Some(describe(run, growth)), Some(describe_trend(run, trend)), forecast]);
    Some(draft(run, growth, warning_if(will_fill && is_significant), summary))
}

/// A steady rise that filled most of the heap, with too few old collections on the way for a trend.
fn filled_the_heap(run: &Context<'_>, latest: Option<&Reading>, size: u64) -> Option<DraftFinding> {
    let occupancy = &run.occupancy;
    let fills_heap = |growth: &Growth| {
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
    let summary = format!("{} {}", describe(run, growth), describe_doubt(run));
    Some(draft(run, growth, Severity::Warning, summary))
}

/// A rise in a heap whose limit is unknown or far away. It is judged against where it began.
fn far_from_limit(run: &Context<'_>, is_recent: bool) -> Option<DraftFinding> {
    let latest = run.occupancy.readings.last()?;
    // Old collections grow rarer as such a heap grows, so the last may be some time ago.
    let last = run.last_sample()?;
    let has_gone_on = || Floor::up_to(run, last, true)?.steady_rise(1);
    if !is_recent && (latest.bytes < held(last) / 4 || has_gone_on().is_none()) {
        return None;
    }
    let trend = find_trend(run).filter(|(trend, _)| trend.chance <= trend::SIGNIFICANT);
    let growth = match trend {
        Some((_, [first, middle, last])) => {
            Growth { first: first.sample, middle: middle.sample, last: last.sample }
        }
        // Where there are enough readings, the trend test has had its say.
        None if !(2..MANY_READINGS).contains(&(run.occupancy.readings.len() as u64)) => {
            return None;
        }
        None => Floor::up_to(run, latest.sample, true)?.steady_rise(1)?,
    };
    let length = growth.length().filter(|&length| length >= MIN_DURATION)?;
    let &(_, noted, alarming) = RISES.iter().find(|&&(least, ..)| length >= least)?;
    // The first reading may be from before the program had loaded, so the later slope decides.
    let [middle, end] = [growth.middle, growth.last];
    let late = Growth { first: middle, middle, last: end };
    let slope = late.bytes() as f64 / late.length().filter(|&time| time > 0)? as f64;
    let rise = (slope * length as f64).min(growth.bytes() as f64);
    let multiple = rise / (held(end) as f64 - rise).max(1.0);
    let trend = trend.map(|(trend, _)| trend);
    let is_well_measured = trend.is_some_and(|trend| trend.count() >= MANY_READINGS);
    if multiple < if is_well_measured || length >= WARM_UP { noted } else { alarming }
        || rise < MIN_RISE as f64
    {
        return None;
    }
    // A program that loads or builds something keeps much of what it allocates. A leak keeps less, or lasts.
    let rate = rise * SECOND as f64 / length as f64;
    let allocation = run.report.heap.as_ref()?.allocation;
    let kept = allocation.map_or(1.0, |allocation| rate / allocation.bytes_per_second);
    let of_all = allocation
        .filter(|_| kept >= 0.01)
        .map(|_| format!(", or {} of what the program allocates", whole_percent(kept.min(1.0))));
    let is_no_loading = match trend {
        Some(trend) => length >= 10 * SECOND || kept <= if trend.count() >= 8 { 0.6 } else { 0.15 },
        None => length >= LOADING || kept <= 0.15,
    };
    let summary = paragraph([
        Some(describe(run, growth)),
        Some(format!("It goes on at {}{}.", byte_rate(rate), of_all.unwrap_or_default())),
        Some(trend.map_or_else(|| describe_doubt(run), |trend| describe_trend(run, trend))),
    ]);
    Some(draft(run, growth, warning_if(multiple >= alarming && is_no_loading), summary))
}

/// The growth that filled the heap, unless the heap was simply too small from early on.
fn until_exhausted<'a>(run: &Context<'a>, size: u64) -> Option<Growth> {
    let top = run.occupancy.first_at_top(size)?;
    let floor = Floor::up_to(run, top.sample, false)?;
    let first = run.view.samples().next()?.end;
    let last = run.occupancy.readings.last()?.sample.end;
    let collecting = last.zip(first).map_or(0, |(last, first)| last - first);
    let is_slow = |growth: &Growth| {
        growth.length().is_none_or(|length| length >= (collecting / 3).min(LOADING))
    };
    [1, 2, 4].into_iter().find_map(|fraction| floor.steady_rise(fraction).filter(is_slow))
}

fn describe(run: &Context<'_>, growth: Growth) -> String {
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
    growth: Growth,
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
        if !run.has(Trait::GrowsOnDemand) || run.occupancy.is_short_of_room() {
            remedies.splice(..0, run.more_room());
        }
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

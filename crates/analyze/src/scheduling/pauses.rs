//! Splits each pause by what its threads were doing.

use gcscope_model::{Interval, MICROSECOND, MILLISECOND, MachineUse, Nanos, Pause, Trace};

use super::{Lost, SplitPause, States, is_crowded, precision_in, rows_in, scaled};
use crate::range::View;

/// The collector's own threads are idle around a pause, so even a short one can be given all that
/// they did within this much of it.
const MAX_MARGIN: Nanos = 2 * MILLISECOND;
/// Fewer faults than this are those of a file or a library that is read for the first time.
const MIN_FAULTS: u64 = 20;
/// What a major fault costs: at least in compressed memory, and at most on a busy disk.
const FAULT_TIMES: [Nanos; 2] = [10 * MICROSECOND, 50 * MILLISECOND];

struct Open {
    pause: Pause,
    interval: Interval,
    /// The time whose states count as the pause's.
    window: Interval,
    threads: Vec<(u32, States)>,
}

fn timed<'a>(view: &'a View<'_>) -> impl Iterator<Item = (Pause, Interval)> + 'a {
    let all = view.trace.pauses.rows().iter().filter(|pause| view.holds(pause.extent.start));
    all.filter_map(|pause| Some((pause, pause.extent.interval()?)))
}

pub(super) fn split(view: &View<'_>) -> Vec<SplitPause> {
    let trace = view.trace;
    let open = timed(view).filter_map(|(pause, interval)| {
        let precision = precision_in(trace, interval)?;
        let are_dedicated = rows_in(trace, interval).last()?.threads?.are_dedicated;
        let is_clear =
            interval.length() / 2 >= precision || are_dedicated && precision <= MAX_MARGIN;
        let margin = if are_dedicated { precision } else { 0 };
        let window = Interval::new(interval.start - margin, interval.end + margin);
        is_clear.then_some(Open { pause, interval, window, threads: Vec::new() })
    });
    let mut open: Vec<Open> = open.collect();
    open.sort_by_key(|it| it.interval);
    // No time counts for two pauses.
    for later in 1..open.len() {
        let [first, second] = [&open[later - 1], &open[later]].map(|it| (it.interval, it.window));
        if first.1.end > second.1.start {
            let middle = first.0.end.midpoint(second.0.start).clamp(second.1.start, first.1.end);
            open[later - 1].window = Interval::new(first.1.start, middle);
            open[later].window = Interval::new(middle, second.1.end);
        }
    }
    for state in &trace.thread_states {
        let first = open.partition_point(|it| it.window.end <= state.interval.start);
        for pause in open[first..].iter_mut().take_while(|it| it.window.start < state.interval.end)
        {
            let Some(shared) = pause.window.intersection(state.interval) else { continue };
            let own = pause.threads.binary_search_by_key(&state.thread, |it| it.0);
            let own = own.unwrap_or_else(|index| {
                pause.threads.insert(index, (state.thread, States::default()));
                index
            });
            pause.threads[own].1.add(state.activity, shared.length());
        }
    }
    open.iter().filter_map(|pause| close(pause, trace)).collect()
}

/// `None` if no thread was seen in it: some thread must have begun it, so the record is at fault.
fn close(open: &Open, trace: &Trace) -> Option<SplitPause> {
    let (length, rows) = (open.interval.length(), rows_in(trace, open.interval));
    let each = open.threads.iter().map(|(_, states)| states.filling(length));
    let threads = each.clone().reduce(States::plus)?;
    let ready = threads.ready().min(length);
    let part = |time: Nanos| scaled(ready, time as f64 / threads.ready().max(1) as f64);
    let (waiting, throttled) = (part(threads.waiting), part(threads.throttled));
    let elapsed = States {
        running: ready - waiting - throttled,
        waiting,
        throttled,
        blocked: length - ready,
    };

    // Threads that outnumber the CPUs wait for each other, and would on an empty machine.
    let cpus = rows.iter().filter_map(|row| row.cpus).min().unwrap_or(1).max(1);
    let avoidable = ready - throttled - threads.running / Nanos::from(cpus);
    let crowding = if is_crowded(rows) { waiting.min(avoidable).max(0) } else { 0 };

    let major_faults = faults_in(rows, open.interval).map(|faults| faults.round() as u64);
    let paging = major_faults.filter(|&faults| faults >= MIN_FAULTS).map_or(0, |faults| {
        let [least, most] = FAULT_TIMES.map(|time| scaled(time, faults as f64));
        let stalled = each.map(|states| states.blocked).min().unwrap_or(0);
        // Without swap they are those of mapped files, and may all be another thread's.
        let least = if rows.iter().any(|row| row.swapped > Some(0)) { least } else { 0 };
        stalled.clamp(least, most).min(length - throttled - crowding)
    });
    let lost = Lost { throttling: throttled, crowding, paging };
    Some(SplitPause { pause: open.pause, threads, elapsed, lost, major_faults })
}

/// Stretches with faults are short, and their faults are taken to be spread evenly.
fn faults_in(rows: &[MachineUse], interval: Interval) -> Option<f64> {
    let share = |row: &MachineUse| {
        let shared = row.interval.intersection(interval)?.length() as f64;
        Some(row.major_faults? as f64 * shared / row.interval.length() as f64)
    };
    rows.iter().filter_map(share).reduce(|sum, more| sum + more)
}

/// `rows` are those of the whole view.
pub(super) fn major_faults(view: &View<'_>, rows: &[MachineUse]) -> Option<u64> {
    rows.iter().find_map(|row| row.major_faults)?;
    let each = timed(view).filter_map(|(_, pause)| faults_in(rows_in(view.trace, pause), pause));
    Some(each.sum::<f64>().round() as u64)
}

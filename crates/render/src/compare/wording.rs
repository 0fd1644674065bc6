//! Metrics, changes and the limits of a comparison in words.

use gcscope_analyze::compare::{CONFIDENCE, Comparison, Metric, Reason, Row, SINGLE_RUN_MARGIN};
use gcscope_model::Nanos;

use crate::units::{
    byte_rate, bytes, chosen_percent, cores, count, counted, duration, percent, percentile, setting,
};

pub(crate) fn metric(metric: Metric) -> String {
    match metric {
        Metric::Percentile(share) => format!("{} pause", percentile(share)),
        Metric::MaxPause => "longest pause".to_owned(),
        Metric::Overhead => "overhead".to_owned(),
        Metric::Mmu(window) => format!("MMU at {}", setting(window)),
        Metric::Stalled => "stalled time".to_owned(),
        Metric::AllocationRate => "allocation rate".to_owned(),
        Metric::LiveSet => "live set".to_owned(),
        Metric::PauseCpu => "GC CPU in pauses".to_owned(),
        Metric::GcCpu => "GC CPU in all".to_owned(),
        Metric::RunTime => "run time".to_owned(),
        _ => "other".to_owned(),
    }
}

pub(crate) fn figure(metric: Metric, value: f64) -> String {
    match metric {
        Metric::Percentile(_) | Metric::MaxPause | Metric::RunTime | Metric::Part(_) => {
            duration(value.round() as Nanos)
        }
        Metric::AllocationRate => byte_rate(value),
        Metric::LiveSet => bytes(value as u64),
        Metric::PauseCpu | Metric::GcCpu => cores(value),
        _ => percent(value.clamp(0.0, 1.0)),
    }
}

/// How the figure in `row` moves if its cost changes by `change`: `+12%`, or `×25` where a percentage
/// would be hard to read. MMU falls as its cost rises, and moves in percentage points.
pub(super) fn change(row: &Row, change: f64) -> String {
    if let (Metric::Mmu(_), Some(base)) = (row.metric, row.base.typical) {
        let paused = ((1.0 - base).max(row.metric.floor()) * (1.0 + change)).min(1.0);
        let points = (1.0 - paused - base) * 100.0;
        return match points.abs() {
            ..0.005 => "0 pt".to_owned(),
            size => format!("{points:+.*} pt", usize::from(size < 20.0) + usize::from(size < 1.0)),
        };
    }
    match change {
        999.0.. => "×1000+".to_owned(),
        9.0.. => format!("×{:.0}", change + 1.0),
        _ if change.abs() < 0.0005 => "0%".to_owned(),
        _ => format!("{:+.*}%", usize::from(change.abs() < 0.2), change * 100.0),
    }
}

/// The interval of the change in `row`, from the lower figure to the higher.
pub(super) fn interval(row: &Row) -> Option<String> {
    let (low, high) = row.interval?;
    let (from, to) = if matches!(row.metric, Metric::Mmu(_)) { (high, low) } else { (low, high) };
    Some(format!("{} to {}", change(row, from).trim_end_matches(" pt"), change(row, to)))
}

pub(super) fn reason(row: &Row) -> Option<String> {
    Some(match row.reason? {
        Reason::Noise => {
            "these runs leave more than one verdict open; more runs would help".to_owned()
        }
        Reason::Chance => {
            "among this many metrics, such a change could be chance; more runs would tell"
                .to_owned()
        }
        Reason::Unknown if row.base.runs.is_empty() && row.new.runs.is_empty() => {
            "no run can tell".to_owned()
        }
        Reason::Unknown if row.base.runs.is_empty() => "no base run can tell".to_owned(),
        Reason::Unknown => "no new run can tell".to_owned(),
        Reason::TooFewPauses => {
            format!("needs {} pauses in every run", count(row.metric.fewest_pauses()))
        }
        Reason::TooLittleData => {
            "too few runs, with too few readings in them, for an interval".to_owned()
        }
        Reason::Damage => "what a damaged run has lost could overturn the verdict".to_owned(),
        Reason::DifferentCollectors => {
            "collectors leave different amounts of garbage in this figure".to_owned()
        }
        Reason::Saturated => {
            "the worst window is mostly pause on both sides; see a longer one".to_owned()
        }
        Reason::Negligible => "too small to matter in every run".to_owned(),
        Reason::SameWork if row.change > Some(0.0) => {
            "the new runs did the same work in less time, which accounts for the change".to_owned()
        }
        Reason::SameWork => {
            "the new runs took longer for the same work, which accounts for the change".to_owned()
        }
        Reason::MoreWork => {
            "the program loses less time to GC, and may just be getting more done".to_owned()
        }
        Reason::Unfinished => {
            "a new run does not show the program exiting, so it may only have idled for longer"
                .to_owned()
        }
        other => other.name().to_owned(),
    })
}

/// What the reader must know so as not to take the verdicts for more than they are.
pub(super) fn limits(comparison: &Comparison<'_>) -> Vec<String> {
    let Comparison { base, new, rows, parts, identical, piece, threshold, .. } = comparison;
    let gross = chosen_percent(threshold + SINGLE_RUN_MARGIN);
    let few_runs = if *identical {
        Some(
            "Both sides hold the very same runs, so this says nothing about any change.".to_owned(),
        )
    } else if (base.runs.len(), new.runs.len()) == (1, 1) {
        Some(format!(
            "With one run a side, the noise between runs is unknown, and the verdicts hold only for \
             these two runs. Intervals come from the scatter within them, and a change counts only \
             if its whole interval is beyond {gross}. Five runs a side can show much smaller ones."
        ))
    } else {
        rows.iter().chain(parts.iter().map(|it| &it.row)).any(|row| row.within_runs).then(|| {
            format!(
                "So few runs say little about the noise between runs. Intervals marked * come from \
                 the scatter within each pair of runs, and count only if wholly beyond {gross}."
            )
        })
    };
    let repeats = base.repeats + new.repeats;
    let damaged = base.damaged + new.damaged;
    let others = [
        piece.map(|piece| {
            format!(
                "Runs differ in length, so the longest pause and MMU are those of a typical {}.",
                duration(piece)
            )
        }),
        (repeats > 0)
            .then(|| format!("Left out as the same as another: {}.", counted(repeats, "run"))),
        (damaged > 0).then(|| {
            format!(
                "Pauses may be missing from {}; `gcscope report` says where.",
                counted(damaged, "run")
            )
        }),
    ];
    few_runs.into_iter().chain(others.into_iter().flatten()).collect()
}

pub(super) fn method(comparison: &Comparison<'_>) -> String {
    let has_mmu = comparison.rows.iter().any(|row| matches!(row.metric, Metric::Mmu(_)));
    let has_allocation = comparison.rows.iter().any(|row| row.metric == Metric::AllocationRate);
    format!(
        "Changes within {} are the same. Intervals have {} confidence; better and worse must also hold up against the number of metrics.{}{}",
        chosen_percent(comparison.threshold),
        chosen_percent(CONFIDENCE),
        if has_mmu {
            " MMU changes in percentage points (pt); its verdict goes by the paused part of the window."
        } else {
            ""
        },
        if has_allocation {
            " Unlike a report's, the allocation rate leaves out the time in pauses."
        } else {
            ""
        }
    )
}

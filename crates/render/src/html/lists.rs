//! In full, the lists that the summary ends with "3 more".

use gcscope_analyze::{Occurrences, Report};
use gcscope_model::{Name, Reason};

use super::document::Grid;
use super::tables::shares;
use super::text::Text;
use crate::page::Align::{Left, Right};
use crate::summary::{packet_in_stage, words};
use crate::units::{bytes, count, duration};

/// The table behind the section that has `label`.
pub(super) fn behind(label: &str, report: &Report<'_>) -> Option<Grid> {
    let text = |name: Name| report.trace.text(name).to_owned();
    let named = |name: Option<Name>| name.map_or("unnamed".to_owned(), text);
    let marking = report.marking.as_ref();
    Some(match label {
        "Safepoints" | "Suspensions" => {
            let groups = &report.safepoints.as_ref()?.other_by_operation;
            shares(("All stops apart from GC", "operation"), groups, |group| named(group.key))
        }
        "Fragments" => {
            let groups = &report.compactions.as_ref()?.by_reason;
            shares(("All reasons for compaction", "reason"), groups, |group| named(group.key))
        }
        "Work" => {
            let groups = &report.work.as_ref()?.by_short_type;
            shares(("All types of packet", "type"), groups, |group| group.key.clone())
        }
        "Serial" => {
            let all = &report.work.as_ref()?.parallelism.as_ref()?.breakdown;
            let rows = all.serial_by_short_type(report.trace).into_iter().map(|work| {
                (packet_in_stage(report.trace, work.packet_type, work.stage), duration(work.time))
            });
            pairs("All that one worker ran alone", ["packet", "time"], rows)
        }
        "Path" => {
            let slowest = report.work.as_ref()?.parallelism.as_ref()?.slowest()?;
            let all = slowest.breakdown.as_ref()?.critical_by_short_type(report.trace);
            let rows = all.into_iter().map(|work| {
                (packet_in_stage(report.trace, work.packet_type, work.stage), duration(work.time))
            });
            pairs("All that the slowest pause waited for", ["packet", "time"], rows)
        }
        "Tenuring" => {
            let ages = report.tenuring.as_ref()?.mean_bytes_by_age.iter();
            let rows = ages.map(|&(age, mean)| (age.to_string(), bytes(mean)));
            pairs("Survivors of all ages", ["age", "mean size"], rows)
        }
        "Probes" => {
            let hits = report.probes.as_ref()?.hits.iter();
            pairs(
                "All probes",
                ["probe", "hits"],
                hits.map(|&(name, hits)| (text(name), count(hits))),
            )
        }
        "Counters" => {
            let rows = report.counters.iter().flat_map(|found| {
                let name = words(report.trace.text(found.counter.name));
                let row =
                    move |&(state, times): &_| (format!("{name}: {}", text(state)), count(times));
                found.words.iter().map(row)
            });
            pairs("All states", ["state", "count"], rows)
        }
        "Marking" => {
            let rows = reasons(report, "kicked off: ", &marking?.kickoff_reasons)
                .chain(reasons(report, "halted: ", &marking?.halt_reasons))
                .chain(reasons(report, "aborted: ", &marking?.abort_reasons));
            pairs("All reasons", ["reason", "count"], rows)
        }
        "Percolated" => {
            let rows = reasons(report, "", &marking?.percolation_reasons);
            pairs("All reasons", ["reason", "count"], rows)
        }
        _ => return None,
    })
}

fn reasons<Kind>(
    report: &Report<'_>,
    event: &str,
    all: &[Occurrences<Reason<Kind>>],
) -> impl Iterator<Item = (String, String)> {
    all.iter().map(move |found| {
        (format!("{event}{}", report.trace.text(found.kind.label)), count(found.count))
    })
}

fn pairs(
    caption: &str,
    [name, value]: [&'static str; 2],
    rows: impl Iterator<Item = (String, String)>,
) -> Grid {
    let rows = rows.map(|(name, value)| [Text::plain(name), Text::plain(value)]);
    Grid::new(caption, [(name, Left), (value, Right)], rows)
}

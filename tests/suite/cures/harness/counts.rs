//! What a cure is judged by. Counts vary little with the machine's load, unlike times.

use std::fs;

use serde_json::Value;

use super::applications::Run;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Pauses,
    FullCollections,
    DegeneratedCollections,
    Cycles,
    Stalls,
    EvacuationFailures,
    /// The most threads that G1 used in a pause.
    Workers,
}

impl Count {
    fn of(self, run: &Run, report: &Value) -> u64 {
        let number = |value: &Value| {
            value.as_u64().unwrap_or_else(|| panic!("no {self:?} in {}", run.log.display()))
        };
        let of_kind = |groups: &Value, kind: &str| {
            let group = groups.as_array().unwrap().iter().find(|group| group["kind"] == kind);
            group.map_or(0, |group| number(&group["count"]))
        };
        match self {
            Self::Pauses => number(&report["pauses"]["count"]),
            Self::FullCollections => of_kind(&report["pauses"]["by_kind"], "full"),
            Self::DegeneratedCollections => of_kind(&report["pauses"]["by_kind"], "degenerated"),
            Self::Cycles => number(&report["concurrent"]["cycles"]),
            Self::Stalls => number(&report["stalls"]["count"]),
            Self::EvacuationFailures => of_kind(&report["incidents"], "evacuation-failure"),
            // The report does not give it.
            Self::Workers => {
                let log = fs::read_to_string(&run.log).unwrap();
                let used = log.lines().filter_map(|line| {
                    line.split_once(" Using ")?.1.split_once(" workers of ")?.0.parse().ok()
                });
                used.max().expect("the log should name its workers")
            }
        }
    }
}

/// Whether the application succeeded with each count at most its limit, and the counts as text.
pub(super) fn judge(limits: &[(Count, u64)], run: &Run, report: &Value) -> (bool, String) {
    let mut within = run.succeeded;
    let mut text = String::from(if run.succeeded { "finished" } else { "failed" });
    for &(count, limit) in limits {
        let found = count.of(run, report);
        within &= found <= limit;
        text += &format!(", {count:?} {found} (limit {limit})");
    }
    (within, text)
}

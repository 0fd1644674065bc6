//! Joins several records of one process, such as its log and its JFR file, into one run.
//!
//! [`identity`] rules most pairs out by their facts, [`align`] matches the pauses of the rest,
//! [`translate`] puts one record on the other's clock, and [`combine`] takes the best of each.

mod align;
mod combine;
mod identity;
mod translate;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use self::align::{Verdict, align};
pub use self::identity::Identity;
use crate::{Coverage, Interval, Origin, Signal, Trace};

/// Joins those of `traces` that are records of one process in different formats.
///
/// A joined run stands where its first record stood. Records that may be of one process, but cannot
/// be shown to be, stay apart and say why in their [notes](crate::RunInfo::notes).
pub fn merge(mut traces: Vec<Trace>) -> Vec<Trace> {
    let (mut links, mut doubts) = compare_all(&traces);
    // A record that has found its partner is not in doubt about others of that format.
    let linked = links.iter().flat_map(|link| [link.pair, [link.pair[1], link.pair[0]]]);
    let linked: BTreeSet<_> = linked.map(|[own, its]| (own, traces[its].info.format)).collect();
    let is_linked = |own, its: usize| linked.contains(&(own, traces[its].info.format));
    doubts.retain(|&([first, second], _)| !is_linked(first, second) && !is_linked(second, first));
    let is_contested = |link: &Link| links.iter().any(|other| link.competes_with(other, &traces));
    let contested: Vec<_> =
        links.iter().filter(|link| is_contested(link)).map(|it| it.pair).collect();
    links.retain(|link| !contested.contains(&link.pair));
    doubts.extend(contested.into_iter().map(|pair| (pair, "another record fits just as well")));
    for ([first, second], why) in doubts {
        for (own, other) in [(first, second), (second, first)] {
            note_doubt(&mut traces, own, other, why);
        }
    }

    let mut order: Vec<usize> = (0..traces.len()).collect();
    order.sort_by_key(|&index| Reverse(quality(&traces[index])));
    let mut traces: Vec<Option<Trace>> = traces.into_iter().map(Some).collect();
    let mut runs = Vec::new();
    for &first in &order {
        let Some(mut run) = traces[first].take() else { continue };
        let mut members = vec![first];
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            for other in links.iter().filter_map(|link| link.partner_of(member)) {
                if let Some(record) = &traces[other]
                    && let Verdict::Same(alignment) = align(&run, record)
                    && let Some(record) = traces[other].take()
                {
                    combine::add(&mut run, record, &alignment);
                    members.push(other);
                }
            }
            next += 1;
        }
        runs.push((members.into_iter().min(), run));
    }
    runs.sort_by_key(|(place, _)| *place);
    runs.into_iter().map(|(_, run)| run).collect()
}

/// Two records of one process.
struct Link {
    pair: [usize; 2],
    /// The time that both hold, on the clock of each.
    shared: [Option<Interval>; 2],
}

impl Link {
    fn partner_of(&self, index: usize) -> Option<usize> {
        self.pair.iter().position(|&own| own == index).map(|side| self.pair[1 - side])
    }

    /// Whether both give the same part of one record to two records of one format.
    fn competes_with(&self, other: &Self, traces: &[Trace]) -> bool {
        [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().any(|(own, its)| {
            let rivals = [self.pair[1 - own], other.pair[1 - its]];
            let shared = self.shared[own].zip(other.shared[its]);
            self.pair[own] == other.pair[its]
                && rivals[0] != rivals[1]
                && traces[rivals[0]].info.format == traces[rivals[1]].info.format
                && shared.is_some_and(|(first, second)| first.intersection(second).is_some())
        })
    }
}

type Doubt = ([usize; 2], &'static str);

fn compare_all(traces: &[Trace]) -> (Vec<Link>, Vec<Doubt>) {
    let (mut links, mut doubts) = (Vec::new(), Vec::new());
    let identities: Vec<_> = traces.iter().map(Identity::of).collect();
    let mut pairs = BTreeSet::new();
    Identity::for_each_pair(&identities, |first, second| _ = pairs.insert((second, first)));
    for (second, first) in pairs {
        let mut pair = [first, second];
        pair.sort_by_key(|&index| Reverse(quality(&traces[index])));
        match align(&traces[pair[0]], &traces[pair[1]]) {
            Verdict::Same(alignment) => links.push(Link { pair, shared: alignment.shared }),
            Verdict::Unsure(why) => doubts.push((pair, why)),
            Verdict::Different => {}
        }
    }
    (links, doubts)
}

/// One note is enough, however many records a run may belong with.
fn note_doubt(traces: &mut [Trace], own: usize, other: usize, why: &str) {
    const OPENING: &str = "This may be the same process as";
    let note = format!("{OPENING} {}. They are kept apart, because {why}.", traces[other].name());
    let notes = &mut traces[own].info.notes;
    if !notes.iter().any(|known| known.starts_with(OPENING)) {
        notes.push(note);
    }
}

/// The best record gives a run its clock, its GC ids and the lengths of its pauses. A log is what
/// the runtime reports, begins with the process, and has the causes.
fn quality(trace: &Trace) -> impl Ord + use<> {
    let (info, pauses) = (&trace.info, trace.pauses.rows());
    let is_log = info.format.origin == Origin::Log;
    let is_complete = info.coverage.get(Signal::Pauses) == Coverage::Complete;
    (is_complete, info.causes_omitted.is_none(), is_log, pauses.len(), info.format)
}

//! Makes runs of the files that belong together: a rotation's parts, and a process's records.

use std::collections::BTreeMap;

use gcscope_model::{Format, Trace, merge};

use super::part::Part;
use super::reading::Reading;
use super::rotation::Link;
use super::{InputError, Problem};

/// What is left of a chain's first reading.
pub(super) struct FirstReading {
    /// `None` if they were let go.
    pub(super) traces: Option<Vec<Trace>>,
    /// Why it holds no run, if it holds none.
    pub(super) problem: Option<Problem>,
}

/// A file or the parts of a rotation, with its place among all.
pub(super) type Chain = (usize, Vec<Link>, FirstReading);

/// What came of reading the chains that may be of one process.
#[derive(Default)]
pub(super) struct Group<'a> {
    /// Each with the place of the first chain that it is from.
    pub(super) runs: Vec<(usize, Trace)>,
    pub(super) failures: Vec<Failure<'a>>,
}

pub(super) enum Failure<'a> {
    NoRun(&'a Part, Problem),
    Unreadable(InputError),
}

pub(super) fn read_group<'a>(
    chains: Vec<Chain>,
    reading: &Reading,
    parts: &'a [Part],
) -> Group<'a> {
    let (mut group, mut places) = (Group::default(), BTreeMap::new());
    let is_alone = chains.len() == 1;
    for (place, chain, first) in chains {
        let (mut traces, errors) = match first.traces {
            Some(traces) => (traces, Vec::new()),
            None => reading.joined(&chain, parts),
        };
        let lack =
            |run: &Trace| run.info.format.without_collections.filter(|_| run.info.span.is_some());
        let problem = (first.problem.filter(|_| traces.is_empty()))
            .or(traces.iter().find_map(lack).map(Problem::Lacking));
        traces.retain(is_run);
        if traces.is_empty() && errors.is_empty() {
            let problem = problem.unwrap_or(Problem::NoCollections);
            group.failures.push(Failure::NoRun(&parts[chain[0].part], problem));
        }
        group.failures.extend(errors.into_iter().map(Failure::Unreadable));
        group.runs.extend(traces.into_iter().map(|run| (place, run)));
        places.extend(chain.iter().map(|link| (parts[link.part].name.as_str(), place)));
    }
    if !is_alone {
        let place_of = |run: &Trace| {
            run.sources.iter().filter_map(|&source| places.get(run.text(source)).copied()).min()
        };
        let merged = merge(group.runs.into_iter().map(|(_, run)| run).collect());
        group.runs = merged.into_iter().map(|run| (place_of(&run).unwrap_or(0), run)).collect();
    }
    group
}

pub(super) fn is_run(Trace { info, damage, .. }: &Trace) -> bool {
    info.says_anything()
        || !damage.is_empty()
        || info.format == Format::CAPTURE && info.span.is_some()
}

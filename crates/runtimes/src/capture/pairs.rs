//! Finds the probes whose names make them a pair, such as `sweep_begin` and `sweep_end`.

use std::collections::BTreeMap;

use gcscope_capture::Probe;

use super::marks::Edge;

/// Where a stem has several for one edge, the first here counts. HotSpot's wait for a monitor runs
/// from `enter` to `entered`, and its `exit` is the release.
const SUFFIXES: [(Edge, &[&str]); 2] = [
    (Edge::Begin, &["begin", "start", "entry", "enter"]),
    (Edge::End, &["end", "done", "return", "entered", "exit"]),
];

/// A probe that may be one of a pair.
#[derive(Debug)]
pub(super) struct Half {
    /// With the provider.
    pub(super) stem: String,
    pub(super) edge: Edge,
    rank: usize,
}

/// For each stem, the best rank of a beginning and of an end.
#[derive(Debug, Default)]
pub(super) struct Pairs(BTreeMap<String, [Option<usize>; 2]>);

impl Pairs {
    pub(super) fn add(&mut self, probe: &Probe) -> Option<Half> {
        let (stem, suffix) = probe.name.rsplit_once('_')?;
        let (edge, rank) = SUFFIXES.iter().find_map(|&(edge, suffixes)| {
            Some((edge, suffixes.iter().position(|&known| known == suffix)?))
        })?;
        let stem = format!("{}:{}", probe.provider, stem.trim_end_matches('_'));
        let best = &mut self.0.entry(stem.clone()).or_default()[edge as usize];
        *best = Some(best.map_or(rank, |best| best.min(rank)));
        Some(Half { stem, edge, rank })
    }

    /// Whether `half` and a counterpart are recorded.
    pub(super) fn holds(&self, half: &Half) -> bool {
        (self.0.get(&half.stem)).is_some_and(|best| {
            !best.contains(&None) && best[half.edge as usize] == Some(half.rank)
        })
    }
}

//! Finds the records that may be of one process, such as a log and a recording, so that they can
//! be read together and merged.

use std::collections::BTreeMap;

use gcscope_model::{Format, Identity};

/// The runs of one file or rotation, as they seemed at their first reading.
pub(super) struct Candidate {
    pub(super) runs: usize,
    pub(super) identities: Vec<Identity>,
}

/// The indexes of `records` in groups, by their first. Most stand alone.
pub(super) fn group(records: &[Candidate]) -> Vec<Vec<usize>> {
    let all = records.iter().enumerate().flat_map(|(index, record)| {
        record.identities.iter().map(move |identity| (index, identity.clone()))
    });
    let (record_of, identities): (Vec<_>, Vec<_>) = all.unzip();
    // Each points to an earlier member of its group, and the first to itself.
    let mut earlier = Vec::from_iter(0..records.len());
    let first_of = |earlier: &[usize], mut index: usize| {
        while earlier[index] != index {
            index = earlier[index];
        }
        index
    };
    Identity::for_each_pair(&identities, |one, other| {
        let (one, other) = (record_of[one], record_of[other]);
        let firsts = [one, other].map(|index| first_of(&earlier, index));
        let first = firsts[0].min(firsts[1]);
        [one, other, firsts[0], firsts[1]].into_iter().for_each(|it| earlier[it] = first);
    });
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..records.len()).for_each(|it| groups.entry(first_of(&earlier, it)).or_default().push(it));
    groups.into_values().collect()
}

/// How many runs a group has if all that can merge do.
pub(super) fn runs_in<'a>(group: impl Iterator<Item = &'a Candidate>) -> usize {
    let mut by_format: BTreeMap<Option<Format>, usize> = BTreeMap::new();
    for record in group {
        let format = record.identities.first().map(Identity::format);
        *by_format.entry(format).or_default() += record.runs;
    }
    by_format.into_values().max().unwrap_or(0)
}

//! Which code allocates, from the runtime's samples.

use std::cmp::Reverse;
use std::collections::HashMap;

use gcscope_model::{AllocationKind, Name};

use crate::range::View;

const MAX_SITES: usize = 20;

/// One place in the code, and one class that it allocates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    /// The innermost method outside the runtime's own library, if stacks were recorded.
    pub frame: Option<Name>,
    /// The line in that method.
    pub line: Option<u32>,
    /// The class of the objects.
    pub class: Name,
    /// Its estimated share of the bytes, from 0 to 1.
    pub share: f64,
    /// How many samples that rests on.
    pub samples: u64,
}

/// The largest sites within the bounds, the largest first. A list without samples is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sites {
    /// Of all that was allocated.
    pub any: Vec<Site>,
    /// Of the humongous objects.
    pub humongous: Vec<Site>,
    /// Of the objects that were still alive when the recording ended.
    pub retained: Vec<Site>,
}

pub(crate) fn summarize(view: &View<'_>) -> Sites {
    Sites {
        any: largest(view, AllocationKind::Any),
        humongous: largest(view, AllocationKind::Humongous),
        retained: largest(view, AllocationKind::Retained),
    }
}

fn largest(view: &View<'_>, kind: AllocationKind) -> Vec<Site> {
    let mut sums = HashMap::<_, (u128, u64)>::new();
    let samples = view.trace.allocations.iter();
    for sample in samples.filter(|sample| sample.kind == kind && view.holds(Some(sample.time))) {
        let (weight, count) = sums.entry((sample.frame, sample.line, sample.class)).or_default();
        (*weight, *count) = (*weight + u128::from(sample.weight), *count + 1);
    }
    let total: u128 = sums.values().map(|(weight, _)| weight).sum();
    let mut sums: Vec<_> = sums.into_iter().filter(|(_, (weight, _))| *weight > 0).collect();
    let text = |name| view.trace.text(name);
    sums.sort_by_key(|&((frame, line, class), (weight, _))| {
        (Reverse(weight), frame.map(text), line, text(class))
    });
    let site = |((frame, line, class), (weight, samples))| Site {
        frame,
        line,
        class,
        share: weight as f64 / total as f64,
        samples,
    };
    sums.into_iter().take(MAX_SITES).map(site).collect()
}

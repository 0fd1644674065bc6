//! Sums up the general counters, whatever they count.

use std::collections::BTreeMap;

use gcscope_model::{Counter, CounterKind, Name, Owner, Value};

use crate::range::View;

/// The samples of one counter for the run, for all its cycles, for one phase or for one thread.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CounterSummary {
    /// What is counted.
    pub counter: Counter,
    /// Without a GC id.
    pub owner: Owner,
    /// How many samples there are.
    pub samples: u64,
    /// `None` for a gauge.
    pub total: Option<i64>,
    /// This and the next two are `None` for words.
    pub min: Option<i64>,
    /// The greatest sample.
    pub max: Option<i64>,
    /// The latest sample.
    pub last: Option<i64>,
    /// How often each of its words came, the commonest first.
    pub words: Vec<(Name, u64)>,
}

/// In the order in which the input first gives them.
pub(crate) fn summarize(view: &View<'_>) -> Vec<CounterSummary> {
    let (mut summaries, mut index_of) = (Vec::new(), BTreeMap::new());
    let mut words = BTreeMap::<_, u64>::new();
    for sample in view.trace.counters.iter().filter(|sample| view.holds(sample.time)) {
        let (counter, owner) = (sample.counter, sample.owner.in_cycle(None));
        let index = *index_of.entry((counter, owner)).or_insert_with(|| {
            let (samples, total, min, max, last, words) = Default::default();
            summaries.push(CounterSummary {
                counter,
                owner,
                samples,
                total,
                min,
                max,
                last,
                words,
            });
            summaries.len() - 1
        });
        let summary = &mut summaries[index];
        summary.samples += 1;
        match sample.value {
            Value::Integer(value) => summary.add(value),
            Value::Text(text) => *words.entry((index, text)).or_default() += 1,
            _ => {}
        }
    }
    let mut words = Vec::from_iter(words);
    words.sort_by_key(|&((_, text), count)| (std::cmp::Reverse(count), view.trace.text(text)));
    for ((index, text), count) in words {
        summaries[index].words.push((text, count));
    }
    summaries
}

impl CounterSummary {
    fn add(&mut self, value: i64) {
        if self.counter.kind == CounterKind::Total {
            self.total = Some(self.total.unwrap_or(0).saturating_add(value));
        }
        self.min = Some(self.min.map_or(value, |min| min.min(value)));
        self.max = self.max.max(Some(value));
        self.last = Some(value);
    }
}

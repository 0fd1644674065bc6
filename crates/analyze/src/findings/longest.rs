//! Adds up some records in one pass, and keeps the worst few as evidence.

use gcscope_model::figures::{counted, duration};
use gcscope_model::{Nanos, Pause};

/// How many examples a finding cites.
pub(super) const EXAMPLES: usize = 3;

pub(super) struct Longest<Item> {
    pub(super) count: u64,
    pub(super) total: Nanos,
    /// The longest first, and the earliest of equals.
    worst: Vec<(Nanos, Item)>,
}

impl<Item> FromIterator<(Nanos, Item)> for Longest<Item> {
    fn from_iter<Items: IntoIterator<Item = (Nanos, Item)>>(items: Items) -> Self {
        let mut all = Self { count: 0, total: 0, worst: Vec::new() };
        for (time, item) in items {
            all.count += 1;
            all.total = all.total.saturating_add(time);
            if all.worst.get(EXAMPLES - 1).is_none_or(|&(least, _)| time > least) {
                let rank = all.worst.partition_point(|&(known, _)| known >= time);
                all.worst.truncate(EXAMPLES - 1);
                all.worst.insert(rank, (time, item));
            }
        }
        all
    }
}

impl<Item: Clone> Longest<Item> {
    /// Zero if there is nothing.
    pub(super) fn longest(&self) -> Nanos {
        self.worst.first().map_or(0, |&(time, _)| time)
    }

    /// `1 pause of 2 s`, or `3 pauses of up to 2 s`.
    pub(super) fn describe(&self, noun: &str) -> String {
        let most = if self.count > 1 { "up to " } else { "" };
        format!("{} of {most}{}", counted(self.count, noun), duration(self.longest()))
    }

    pub(super) fn examples(&self) -> impl Iterator<Item = Item> + Clone + '_ {
        self.worst.iter().map(|(_, item)| item.clone())
    }
}

pub(super) fn by_duration(pauses: impl Iterator<Item = Pause>) -> Longest<Pause> {
    pauses.map(|pause| (pause.extent.duration, pause)).collect()
}

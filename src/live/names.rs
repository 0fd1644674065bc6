//! A name table that stays small however long the input goes on.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gcscope_model::{Name, Names};

const MAX_NAMES: usize = 1 << 16;
const LONGEST_TEXT: usize = 1024;
/// A reader may still hold a name that no kept record has, so the latest of each kind stay.
const SPARED: usize = 1024;

/// What a process goes through without end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Passing {
    File,
    Thread,
}

/// A collector has only a few hundred words. [`Passing`] names are dropped once nothing has them.
pub(super) struct NameTable {
    names: Arc<Names>,
    beyond_limit: Name,
    /// With when each was last used, by `clock`.
    passing: HashMap<Name, (Passing, u64)>,
    clock: u64,
    sweep_at: usize,
}

impl Default for NameTable {
    fn default() -> Self {
        let mut names = Names::default();
        let beyond_limit = names.intern(b"(too many names)");
        let (names, passing) = (Arc::new(names), HashMap::new());
        Self { names, beyond_limit, passing, clock: 0, sweep_at: 2 * SPARED }
    }
}

impl NameTable {
    pub(super) fn intern(&mut self, text: &[u8]) -> Name {
        let names = Arc::make_mut(&mut self.names);
        let name = names.intern(&text[..text.len().min(LONGEST_TEXT)]);
        if names.count() <= MAX_NAMES {
            return name;
        }
        names.forget(name);
        self.beyond_limit
    }

    /// To be dropped before the next name is added, which would otherwise copy the table.
    pub(super) fn share(&self) -> Arc<Names> {
        Arc::clone(&self.names)
    }

    pub(super) fn mark_as_passing(&mut self, name: Name, kind: Passing) {
        if name != self.beyond_limit {
            self.clock += 1;
            self.passing.insert(name, (kind, self.clock));
        }
    }

    pub(super) fn needs_sweeping(&self) -> bool {
        self.passing.len() >= self.sweep_at
    }

    pub(super) fn sweep(&mut self, in_use: &HashSet<Name>) {
        let unused = self.passing.iter().filter(|(name, _)| !in_use.contains(name));
        let mut unused: Vec<_> = unused.map(|(&name, &(kind, used))| (kind, used, name)).collect();
        unused.sort_unstable();
        let kinds = unused.chunk_by(|first, second| first.0 == second.0);
        for (.., name) in kinds.flat_map(|all| &all[..all.len().saturating_sub(SPARED)]) {
            Arc::make_mut(&mut self.names).forget(*name);
            self.passing.remove(name);
        }
        self.sweep_at = self.passing.len() + SPARED;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passing_names_make_room_and_those_in_use_stay() {
        let mut table = NameTable::default();
        let (lasting, held) = (table.intern(b"Pause Young"), table.intern(b"held"));
        table.mark_as_passing(held, Passing::Thread);
        for thread in 0..2 * MAX_NAMES {
            let text = format!("worker-{thread}");
            let name = table.intern(text.as_bytes());
            assert_eq!(table.names.text(name), text);
            table.mark_as_passing(name, Passing::Thread);
            if table.needs_sweeping() {
                table.sweep(&HashSet::from([held]));
            }
        }
        assert!(table.names.count() < 3 * SPARED);
        assert_eq!([lasting, held].map(|name| table.names.text(name)), ["Pause Young", "held"]);
    }

    #[test]
    fn other_names_share_one_past_the_limit() {
        let mut table = NameTable::default();
        let mut intern = |label: usize| table.intern(label.to_string().as_bytes());
        let names: Vec<Name> = (0..MAX_NAMES + 9).map(&mut intern).collect();
        assert_eq!(intern(7), names[7]);
        assert_eq!((names.last(), table.names.count()), (Some(&table.beyond_limit), MAX_NAMES));
    }
}

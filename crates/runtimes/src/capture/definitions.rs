//! The probes and texts that a capture defines, and that its hits refer to by number.

use std::collections::BTreeMap;

use gcscope_capture::{Probe, Record, Text};

use super::fields::Shown;
use super::interpreter::Providers;
use super::pairs::{Half, Pairs};

/// These bound memory. A hit that refers to a later definition is treated as if that were lost.
const MAX_PROBES: usize = 1 << 16;
const MAX_TEXTS: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Defined {
    pub(super) probe: Probe,
    pub(super) shown: Shown,
    /// Its name says that it begins or ends something.
    pub(super) half: Option<Half>,
    /// Its index among the providers.
    pub(super) provider: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Definitions {
    pub(super) providers: Providers,
    probes: BTreeMap<u32, Defined>,
    pub(super) pairs: Pairs,
    texts: BTreeMap<u64, String>,
}

impl Definitions {
    pub(super) fn new(providers: Providers) -> Self {
        Self { providers, probes: BTreeMap::new(), pairs: Pairs::default(), texts: BTreeMap::new() }
    }

    pub(super) fn is_full_for(&self, definition: &Record) -> bool {
        match definition {
            Record::Probe(_) => self.probes.len() == MAX_PROBES,
            _ => self.texts.len() == MAX_TEXTS,
        }
    }

    pub(super) fn add_probe(&mut self, probe: Probe) {
        let provider = (self.providers.iter())
            .position(|provider| provider.names.contains(&probe.provider.as_str()));
        let known =
            provider.and_then(|at| (self.providers[at].known)(&probe.provider, &probe.name));
        let half = known.is_none().then(|| self.pairs.add(&probe)).flatten();
        let passes_times = provider.is_some_and(|at| self.providers[at].passes_times);
        let shown = Shown::of(&probe, known, passes_times);
        self.probes.entry(probe.id).or_insert(Defined { probe, shown, half, provider });
    }

    pub(super) fn add_text(&mut self, text: Text) {
        self.texts.entry(text.id).or_insert(text.text);
    }

    pub(super) fn probe(&self, id: u32) -> Option<&Defined> {
        self.probes.get(&id)
    }

    pub(super) fn text(&self, id: u64) -> Option<&str> {
        self.texts.get(&id).map(String::as_str)
    }
}

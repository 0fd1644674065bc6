//! The probes and texts that a capture defines, and that its hits refer to by number.

use std::collections::BTreeMap;

use gcscope_capture::{Probe, Record, Text};

use super::fields::Signature;
use super::interpreter::Providers;

/// These bound memory. A hit that refers to a later definition is treated as if that were lost.
const MAX_PROBES: usize = 1 << 16;
const MAX_TEXTS: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Defined {
    pub(super) probe: Probe,
    pub(super) signature: Signature,
    /// Its index among the providers.
    pub(super) provider: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Definitions {
    pub(super) providers: Providers,
    probes: BTreeMap<u32, Defined>,
    texts: BTreeMap<u64, String>,
}

impl Definitions {
    pub(super) fn new(providers: Providers) -> Self {
        Self { providers, probes: BTreeMap::new(), texts: BTreeMap::new() }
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
        let signature = Signature::of(&probe, known);
        self.probes.entry(probe.id).or_insert(Defined { probe, signature, provider });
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

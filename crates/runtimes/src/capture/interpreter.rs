//! What the reader asks of the code that understands one provider's probes.
//!
//! To add a provider, implement [`Interpreter`] and name it in the runtime's `SUPPORT`.

use std::collections::BTreeMap;

use gcscope_capture::Header;
use gcscope_model::{Interval, RunInfo};

use super::fields::Known;
use super::hit::Hit;
use crate::common::run::Writer;

pub(crate) type Providers = &'static [&'static Provider];

#[derive(Debug)]
pub(crate) struct Provider {
    /// As in the binary.
    pub(crate) names: &'static [&'static str],
    /// Called once for each process that has such probes. The run's version and flags are set.
    pub(crate) begin: fn(&Header, &mut RunInfo) -> Box<dyn Interpreter>,
    /// What a probe and its arguments are called when shown, by its provider and name.
    pub(crate) known: fn(&str, &str) -> Option<Known>,
    /// Its runtime may load one of the others, which then has a heap and a run of its own.
    pub(crate) is_host: bool,
    /// Its arguments include readings of a clock, which are as large as addresses.
    pub(crate) passes_times: bool,
}

impl Provider {
    pub(crate) const fn new(
        names: &'static [&'static str],
        begin: fn(&Header, &mut RunInfo) -> Box<dyn Interpreter>,
    ) -> Self {
        Self { names, begin, known: |_, _| None, is_host: false, passes_times: false }
    }
}

/// Up to `count` of the process's hits, of any provider, are missing from `during`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loss {
    pub(crate) during: Interval,
    pub(crate) count: u64,
}

impl Loss {
    pub(crate) fn merge(self, other: Self) -> Self {
        let count = self.count.saturating_add(other.count);
        Self { during: self.during.hull(other.during), count }
    }
}

/// Turns one process's hits into records. Calls come in order of time, with the writer at the
/// hit's time and position.
pub(crate) trait Interpreter: Send {
    /// The probe called `name` is recorded from now on, so its silence means something.
    fn attached(&mut self, _name: &str) {}

    /// Returns false for a hit that it makes nothing of, which is then kept as a mark.
    fn hit(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> bool;

    /// Called as the loss begins. It has been reported as damage, but not as a gap.
    fn lost(&mut self, loss: Loss, out: &mut Writer<'_>);

    /// The worker that the packets of `thread` are given.
    fn worker_of(&self, thread: u32) -> Option<u32> {
        Some(thread)
    }

    /// Whether its probes are in the program, but no collector has made use of them.
    fn is_dormant(&self) -> bool {
        false
    }

    /// Writes the runtime, the collector and the coverage. The reader sets the span and the clock.
    fn describe(&self, info: &mut RunInfo);

    /// Pushes all that is held back. The writer's time is the end of the run.
    fn finish(&mut self, out: &mut Writer<'_>);
}

/// The interpreters of one process, each begun at the first sign of its provider.
#[derive(Default)]
pub(crate) struct Interpreters {
    by_provider: BTreeMap<usize, Box<dyn Interpreter>>,
    last_loss: Option<Loss>,
}

impl Interpreters {
    pub(crate) fn get(
        &mut self,
        (providers, provider): (Providers, usize),
        header: Option<&Header>,
        out: &mut Writer<'_>,
    ) -> &mut Box<dyn Interpreter> {
        self.by_provider.entry(provider).or_insert_with(|| {
            let begin = providers[provider].begin;
            let mut new = begin(header.unwrap_or(&Header::default()), &mut out.run.info);
            if let Some(loss) = self.last_loss.filter(|loss| Some(loss.during.end) >= out.time) {
                new.lost(loss, out);
            }
            new
        })
    }

    pub(crate) fn describe(&self, info: &mut RunInfo) {
        let begun = self.by_provider.values();
        let are_all_dormant = begun.clone().all(|interpreter| interpreter.is_dormant());
        for interpreter in begun.filter(|found| are_all_dormant || !found.is_dormant()) {
            interpreter.describe(info);
        }
    }

    pub(crate) fn worker_of(&self, thread: u32) -> Option<u32> {
        self.by_provider.values().next_back()?.worker_of(thread)
    }

    pub(crate) fn begun(&mut self) -> impl Iterator<Item = &mut Box<dyn Interpreter>> {
        self.by_provider.values_mut()
    }

    pub(crate) fn lose(&mut self, loss: Loss, out: &mut Writer<'_>) {
        self.last_loss = Some(loss);
        self.begun().for_each(|interpreter| interpreter.lost(loss, out));
    }
}

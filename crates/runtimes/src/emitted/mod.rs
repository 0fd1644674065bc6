//! What the three records that `gcscope-emit` writes have in common.

pub(crate) mod codes;
mod details;
pub(crate) mod figures;
mod heap;
mod launch;
mod marking;
mod probes;

use gcscope_model::{CauseKind, Collector, Coverage, RunInfo};

pub(crate) use self::details::{Detail, Details};
pub(crate) use self::heap::Meters;
use crate::support::Support;

pub(crate) const SUPPORT: Support =
    Support { recipe: Some(launch::RECIPE), provider: Some(probes::PROVIDER), ..Support::NONE };

/// Stands for the runtime where a collector names none.
pub(crate) const LIBRARY: &str = "gcscope-emit";

/// Of a collector that says how long its threads took to stop.
pub(crate) const SAFEPOINTS: Coverage = Coverage::Sampled("only the stops for GC pauses");

/// Takes the names that a collector gave its emitter, any of which may be empty.
pub(crate) fn identify(collector: &str, runtime: &str, version: &str, info: &mut RunInfo) {
    info.collector = collector_named(collector);
    info.runtime = Some(if runtime.is_empty() { LIBRARY } else { runtime }.to_owned());
    info.version = Some(version.to_owned()).filter(|version| !version.is_empty());
}

pub(crate) fn collector_named(name: &str) -> Collector {
    if name.is_empty() { Collector::Unknown } else { Collector::Named(name.to_lowercase()) }
}

/// The library's word for a cause is the model's own.
pub(crate) fn cause(word: &str) -> Option<CauseKind> {
    CauseKind::ALL.iter().copied().find(|kind| kind.name() == word)
}

//! What the readers of several runtimes share.

pub(crate) mod anchor;
pub(crate) mod flow;
pub(crate) mod heaps;
pub(crate) mod jvm_options;
pub(crate) mod jvm_sizing;
pub(crate) mod numbered;
pub(crate) mod order;
pub(crate) mod plausible;
pub(crate) mod rows;
pub(crate) mod run;
pub(crate) mod sequence;
pub(crate) mod settings;
pub(crate) mod signal_set;

/// The words in the records of JVMs and of MMTk, which have most of them in common.
pub(crate) const WORDS: &str = include_str!("words.txt");

//! What the benchmarks share.

pub(crate) mod race;
pub(crate) mod unified;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

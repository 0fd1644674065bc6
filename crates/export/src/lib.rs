//! Writes traces for other programs to show or to query.
//!
//! [`Timeline`] is for Perfetto and other trace viewers, and [`MmtkLog`] for MMTk's own visualizer.

mod json;
mod mmtk_log;
mod timeline;

pub use mmtk_log::MmtkLog;
pub use timeline::{Alignment, Timeline};

//! Writes traces for other programs to show or to query.
//!
//! [`Timeline`] is for Perfetto and other trace viewers, and [`MmtkLog`] for MMTk's own visualizer.
//! A [`TableWriter`] takes any number of runs, one [`RunRows`] at a time.

mod json;
mod mmtk_log;
mod tables;
mod timeline;

pub use mmtk_log::MmtkLog;
pub use tables::{Labels, RunRows, Table, TableFormat, TableWriter};
pub use timeline::{Alignment, Timeline};

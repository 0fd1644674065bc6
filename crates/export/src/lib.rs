//! Writes traces for other programs to show or to query.
//!
//! [`Timeline`] is for Perfetto and other trace viewers, and [`MmtkLog`] for MMTk's own visualizer.
//! A [`TableWriter`] takes any number of runs, one [`RunRows`] at a time.
//!
//! ```
//! use gcscope_export::{Labels, RunRows, Table, TableFormat, TableWriter};
//!
//! # let mut traces = gcscope_model::TraceBuilder::default();
//! # let mut decoder = gcscope_input::Decoder::new(gcscope_runtimes::formats(), "gc.log", &mut traces);
//! # decoder.feed(b"[1.0s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) 30.0ms\n\
//! #     [2.0s][info][gc] GC(1) Pause Young (Allocation Failure) 8M->2M(48M) 10.0ms\n", &mut traces);
//! # decoder.finish(&mut traces);
//! # let trace = traces.finish().remove(0);
//! // `trace` is from `gcscope::open`, and has pauses of 30 ms and 10 ms.
//! let run = RunRows::new(trace, Labels::default(), None)?;
//! let mut csv = Vec::new();
//! let mut table = TableWriter::begin(Table::Pauses, TableFormat::Csv, &mut csv)?;
//! table.add(&run, &mut csv)?;
//! table.finish(&mut csv)?;
//! assert_eq!(String::from_utf8(csv)?.lines().count(), 1 + 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod json;
mod mmtk_log;
mod tables;
mod timeline;

pub use mmtk_log::MmtkLog;
pub use tables::{Labels, RunRows, Table, TableFormat, TableWriter};
pub use timeline::{Alignment, Timeline};

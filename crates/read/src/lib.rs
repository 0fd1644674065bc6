//! Reads GC records into the model of `gcscope-model`.
//!
//! [`load`] takes files, directories and archives and returns one trace for each run; [`Survey`]
//! does the same a few runs at a time, and [`Follower`] reads files while they grow and rotate.
//! [`Decoder`] is the layer under them: it does no I/O, takes bytes cut anywhere, and pushes each
//! record to a sink as soon as it is whole.
//!
//! ```
//! use gcscope_model::TraceBuilder;
//! use gcscope_read::Decoder;
//!
//! let mut traces = TraceBuilder::default();
//! let mut decoder = Decoder::new("gc.log", &mut traces);
//! decoder.feed(b"[0.180s][info][gc] GC(0) Pause Young (Allocation Failure) 6M", &mut traces);
//! decoder.feed(b"->2M(48M) 3.278ms\n", &mut traces);
//! decoder.finish(&mut traces);
//! assert_eq!(traces.finish()[0].pauses.rows()[0].extent.duration, 3_278_000);
//! ```

mod calendar;
mod capture;
mod cursor;
mod decode;
mod emitted;
mod flow;
mod formats;
mod hotspot;
mod input;
mod jfr;
mod jvm_options;
mod legacy;
mod memo;
mod mmtk;
mod openj9;
mod order;
mod plausible;
mod reader;
mod run;
mod scans;
mod sequence;
mod signal_set;
mod stages;
mod unified;
mod unsupported;
mod vectors;
mod words;

pub use capture::HitPrinter;
pub use decode::Decoder;
pub use input::{
    Follower, InputError, Limits, Loaded, Precious, Printed, Problem, Progress, Sources, Survey,
    load, print_hits,
};

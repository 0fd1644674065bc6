//! Finds, unpacks, joins and follows GC records, and hands each to the reader of its format.
//!
//! This crate knows no runtime: every way in takes the [`Formats`] to look for. [`Inputs`] reads
//! files, directories and archives, and [`Follower`] reads files while they grow and rotate.
//! [`Decoder`] is the layer under both. It does no I/O, takes bytes cut anywhere, and pushes each
//! record to a sink as soon as it is whole.

mod decode;
mod files;
mod follow;
pub mod formats;
pub mod reader;
mod requests;
pub mod scan;
pub mod text;

pub use decode::{Decoder, LineSplitter, MAX_RUNS, Streams, begins_with_decorator, is_bare};
pub use files::{
    InputError, InputIndex, Inputs, Loaded, Precious, Problem, Progress, Sources, Visited,
    expand_pattern, visit,
};
pub use follow::Follower;
pub use formats::Formats;
pub use requests::{RequestsError, read_requests};

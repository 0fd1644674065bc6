//! Shows what a garbage collector did to a program.
//!
//! [`open`] reads records of any runtime, [`analyze`] judges them, and every result is a
//! [`Document`] that can be written:
//!
//! ```
//! use gcscope::{Document, Format, Options, Style};
//!
//! let loaded = gcscope::open(["samples/g1.log"]).load();
//! let reports = gcscope::analyze(&loaded, &Options::default());
//! assert!(loaded.errors.is_empty());
//! assert_eq!(reports.runs[0].trace.info.collector.name(), "g1");
//!
//! reports.write(Format::Json, Style::default(), &mut std::io::stdout())?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | To | Call |
//! |---|---|
//! | Judge a fleet without holding it in memory | [`rank`], or [`InputIndex::for_each`] |
//! | Hold runs to budgets | [`analysis::check::check`] |
//! | Compare runs before and after a change | [`analysis::compare::compare`] |
//! | Find how much memory runs need | [`size`] |
//! | Find a command's best settings by running it | [`tune`] |
//! | Write timelines and tables | [`export`] |
//! | Follow a record as it is written | [`live::Live`] |
//! | Record a process | [`record::record`] |
//!
//! Without its default feature `cli`, this crate leaves out what only the command line needs.

pub mod live;
mod reports;
mod sizes;
mod tuning;
mod write;

use std::path::{Path, PathBuf};

pub use gcscope_analyze::{self as analysis, Options, Report};
pub use gcscope_capture as capture;
pub use gcscope_export as export;
pub use gcscope_input::{
    Decoder, InputError, InputIndex, Inputs, Loaded, Precious, Problem, Progress, RequestsError,
    Visited, read_requests,
};
pub use gcscope_model as model;
pub use gcscope_record as record;
pub use gcscope_render::tune::{describe_change, describe_trial};
pub use gcscope_render::{EventWriter, TextStyle as Style, instant, printable, requests_mismatch};
pub use gcscope_runtimes::{HitPrinter, formats, hit_printer, print_hits, recipes, switches};

pub use self::reports::{Ranking, Reports, analyze, rank, why_left_out};
pub use self::sizes::size;
pub use self::tuning::{Job, tune};
pub use self::write::{Document, Format};

/// Prepares to read files, directories, archives, and `-` for standard input.
///
/// Formats are told by content, and the parts of a rotation become one run. So do a log and a
/// recording of one process. One bad input does not cost the others: it is listed in
/// [`Loaded::errors`].
pub fn open<'a>(paths: impl IntoIterator<Item: AsRef<Path>>) -> Inputs<'a> {
    Inputs::new(formats(), paths.into_iter().map(|path| PathBuf::from(path.as_ref())).collect())
}

//! Writes reports for people and for programs. Nothing here computes a statistic.
//!
//! The text and Markdown reports are two layouts of one summary. Text from an input stays text in
//! every output.
//!
//! ```
//! use gcscope_analyze::{Options, analyze};
//! use gcscope_render::{TextStyle, write_text};
//!
//! # let mut traces = gcscope_model::TraceBuilder::default();
//! # let mut decoder = gcscope_input::Decoder::new(gcscope_runtimes::formats(), "gc.log", &mut traces);
//! # decoder.feed(b"[1.0s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) 30.0ms\n\
//! #     [2.0s][info][gc] GC(1) Pause Young (Allocation Failure) 8M->2M(48M) 10.0ms\n", &mut traces);
//! # decoder.finish(&mut traces);
//! # let trace = traces.finish().remove(0);
//! // `trace` is from `gcscope::open`, and has pauses of 30 ms and 10 ms.
//! let reports = [analyze(&trace, &Options::default())?];
//! let mut text = Vec::new();
//! write_text(&reports, TextStyle::default(), &mut text)?;
//! assert!(String::from_utf8(text)?.contains("The longest took 30.0 ms."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod check;
pub mod compare;
mod html;
mod json;
mod markdown;
mod page;
mod ranking;
pub mod size;
mod summary;
mod text;
pub mod tune;
mod units;

pub use html::{FetchLines, write_html};
pub use json::write_json;
pub use markdown::write_markdown;
pub use ranking::{write_ranking_markdown, write_ranking_text};
pub use summary::requests::requests_mismatch;
pub use text::{TextStyle, write_text};
pub use units::{describe_span, printable};

// For `gcscope watch`, and not a promise to other users.
#[doc(hidden)]
pub use {json::EventWriter, units::instant};

//! Writes reports for people and for programs. Nothing here computes a statistic.
//!
//! The text and Markdown reports are two layouts of one summary. Text from an input stays text in
//! every output.

pub mod check;
pub mod compare;
mod html;
mod json;
mod markdown;
mod page;
mod ranking;
mod summary;
mod text;
mod units;

pub use html::{FetchLines, write_html};
pub use json::write_json;
pub use markdown::write_markdown;
pub use ranking::{write_ranking_markdown, write_ranking_text};
pub use text::{TextStyle, write_text};
pub use units::{describe_span, printable};

// For `gcscope watch`, and not a promise to other users.
#[doc(hidden)]
pub use {json::EventWriter, units::instant};

//! All that gcscope knows about each runtime, one folder for each.
//!
//! A folder holds the runtime's readers, its collectors' traits, its advice, and how to record it.
//! `common` is what readers share, and `capture` reads what `gcscope record` wrote for any runtime.

mod capture;
mod common;
mod cpython;
mod dotnet;
mod emitted;
mod go;
mod hotspot;
mod mmtk;
mod native_image;
mod openj9;
mod support;
mod unsupported;
mod v8;

use std::sync::LazyLock;

pub use capture::{HitPrinter, print_hits};
use gcscope_input::Formats;
use support::Support;

/// A line goes to the first runtime that claims it. A native image's lines resemble HotSpot's.
const RUNTIMES: &[Support] = &[
    native_image::SUPPORT,
    hotspot::SUPPORT,
    openj9::SUPPORT,
    mmtk::SUPPORT,
    go::SUPPORT,
    dotnet::SUPPORT,
    v8::SUPPORT,
    cpython::SUPPORT,
];

/// Every format that gcscope reads.
pub fn formats() -> &'static Formats {
    static FORMATS: LazyLock<Formats> = LazyLock::new(|| {
        let lines = RUNTIMES.iter().flat_map(|runtime| runtime.lines);
        let bytes = RUNTIMES.iter().flat_map(|runtime| runtime.bytes).chain([&capture::FORMAT]);
        Formats::new(lines.collect(), bytes.collect(), unsupported::recognise)
    });
    &FORMATS
}

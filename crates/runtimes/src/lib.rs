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
#[cfg(test)]
mod toy;
mod unsupported;
mod v8;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

pub use capture::HitPrinter;
use capture::interpreter::{Provider, Providers};
use gcscope_input::formats::ByteFormat;
use gcscope_input::{Formats, Visited};
use gcscope_model::launch::{Recipe, Recipes};
use support::Support;

/// A line goes to the first runtime that claims it. A native image's lines resemble HotSpot's.
/// Where one process fires the probes of several, the last names its collector.
const RUNTIMES: &[Support] = &[
    native_image::SUPPORT,
    hotspot::SUPPORT,
    openj9::SUPPORT,
    mmtk::SUPPORT,
    go::SUPPORT,
    dotnet::SUPPORT,
    v8::SUPPORT,
    cpython::SUPPORT,
    emitted::SUPPORT,
];

const CAPTURE: ByteFormat = capture::format(|| capture::reader(providers(), formats()));

/// Every format that gcscope reads.
pub fn formats() -> &'static Formats {
    static FORMATS: LazyLock<Formats> = LazyLock::new(|| {
        let lines = RUNTIMES.iter().flat_map(|runtime| runtime.lines);
        let bytes = RUNTIMES.iter().flat_map(|runtime| runtime.bytes).chain([&CAPTURE]);
        Formats::new(lines.collect(), bytes.collect(), unsupported::recognise)
    });
    &FORMATS
}

/// Kinds of runtime in alphabetical order, each with what makes it write a record.
pub fn switches() -> Vec<(&'static str, &'static str)> {
    let mut runtimes = Vec::from_iter(RUNTIMES.iter().map(|runtime| runtime.switches));
    runtimes.sort_unstable();
    runtimes.concat()
}

/// How each runtime is recorded.
pub fn recipes() -> Recipes {
    static RECIPES: LazyLock<Vec<&Recipe>> =
        LazyLock::new(|| RUNTIMES.iter().filter_map(|runtime| runtime.recipe.as_ref()).collect());
    &RECIPES
}

fn providers() -> Providers {
    static PROVIDERS: LazyLock<Vec<&Provider>> =
        LazyLock::new(|| RUNTIMES.iter().filter_map(|runtime| runtime.provider.as_ref()).collect());
    &PROVIDERS
}

/// A printer at the start of a capture.
pub fn hit_printer() -> HitPrinter {
    HitPrinter::new(providers())
}

/// Writes every hit of the captures at `paths` to `out`, as [`HitPrinter`] words it. It fails only
/// if `out` does.
pub fn print_hits(paths: &[PathBuf], out: &mut dyn Write) -> io::Result<Visited> {
    capture::print_hits(formats(), providers(), paths, out)
}

#[cfg(test)]
mod tests {
    use gcscope_analyze::{Options, analyze};
    use gcscope_input::Decoder;
    use gcscope_model::TraceBuilder;

    use super::*;

    #[test]
    fn the_example_runtime_gets_a_run_for_each_start_and_its_own_advice() {
        let formats = Formats::new(toy::SUPPORT.lines.iter().collect(), vec![], |_| None);
        let line =
            |second| format!("web-1  | toy-gc end={second} pause=400ms heap=100M->95M/100M\n");
        let mut traces = TraceBuilder::default();
        let mut decoder = Decoder::new(Box::leak(formats.into()), "toy.log", &mut traces);
        decoder.feed(String::from_iter((1..=60).chain(1..=5).map(line)).as_bytes(), &mut traces);
        decoder.finish(&mut traces);
        let runs = traces.finish();
        assert_eq!(Vec::from_iter(runs.iter().map(|run| run.pauses.rows().len())), [60, 5]);
        let findings = analyze(&runs[0], &Options::default()).unwrap().diagnosis.findings;
        assert!(findings[0].options.concat().starts_with("TOY_HEAP_MIB="), "{findings:?}");
    }
}

//! What the fuzz targets share. Each input is a file that `gcscope` can be given as it is.

#[path = "../../tests/suite/every_output.rs"]
mod every_output;
pub mod mutate;

use std::path::PathBuf;

use gcscope_input::Decoder;
use gcscope_model::{Trace, TraceBuilder};
use tempfile::TempDir;

use crate::every_output::OUTPUTS;

/// Declares a target from its check, and a mutation that knows the format. That takes turns with
/// libFuzzer's own, which break the framing that it keeps.
#[macro_export]
macro_rules! target {
    ($check:path, $mutate:path) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $check(bytes));
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate::in_place(bytes, size, most, seed, $mutate)
        });
    };
}

/// Reads `bytes` as one record. Their length picks what else is tried, so that it stays the same
/// while libFuzzer changes single bytes.
pub fn read(bytes: &[u8]) {
    let whole = decode(bytes, usize::MAX, false);
    let piece = 1 + bytes.len() % 251 * (1 + bytes.len() / 4096);
    match bytes.len() % 5 {
        0 => assert!(decode(bytes, piece, false) == whole, "pieces of {piece} bytes differ"),
        1 => write(&decode(bytes, piece, true), bytes.len()),
        _ => write(&whole, bytes.len()),
    }
}

/// Analyses `traces`, and writes the output that `choice` picks.
pub fn write(traces: &[Trace], choice: usize) {
    if !traces.is_empty() {
        OUTPUTS[choice % OUTPUTS.len()](traces);
    }
}

fn decode(bytes: &[u8], piece: usize, following: bool) -> Vec<Trace> {
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(gcscope_runtimes::formats(), "input", &mut builder);
    for piece in bytes.chunks(piece) {
        decoder.feed(piece, &mut builder);
        if following {
            decoder.release(&mut builder);
            decoder.settle(&mut builder);
        }
    }
    decoder.finish(&mut builder);
    builder.finish()
}

/// A file that holds `bytes` for as long as the directory lives.
pub fn file(name: &str, bytes: &[u8]) -> (TempDir, PathBuf) {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    (directory, path)
}

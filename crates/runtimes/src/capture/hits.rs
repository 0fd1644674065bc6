//! Prints the hits of captures, found and decompressed as any other input is.

use std::io::{self, Write};
use std::path::PathBuf;

use gcscope_capture::MAGIC;
use gcscope_input::{Formats, Problem, Visited, visit};

use super::HitPrinter;
use super::interpreter::Providers;

const CHUNK_BYTES: usize = 1 << 16;
const NOT_A_CAPTURE: &str = "it is not a capture; only `gcscope record` keeps probe hits";
const NO_HITS: &str =
    "the capture holds no probe hits; one made through a runtime's own log never does";
const NO_HITS_INSIDE: &str = "no file in it is a capture with probe hits";

pub(crate) fn print_hits(
    formats: &Formats,
    providers: Providers,
    paths: &[PathBuf],
    out: &mut dyn Write,
) -> io::Result<Visited> {
    visit(formats, paths, (&MAGIC, [NOT_A_CAPTURE, NO_HITS_INSIDE]), |name, content, notes| {
        let (mut printer, mut chunk) = (HitPrinter::new(providers), vec![0; CHUNK_BYTES]);
        loop {
            match content.read(&mut chunk) {
                Ok(0) => break,
                Ok(length) => out.write_all(printer.feed(&chunk[..length]).as_bytes())?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    notes.push(format!("{name}: read only in part: {error}"));
                    break;
                }
            }
        }
        out.write_all(printer.finish().as_bytes())?;
        notes.extend(printer.shortfalls().iter().map(|what| format!("{name}: {what}")));
        Ok((printer.printed() == 0).then_some(Problem::Lacking(NO_HITS)))
    })
}

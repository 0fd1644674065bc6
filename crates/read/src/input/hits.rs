//! Prints the hits of captures, found and decompressed as any other input is.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use gcscope_capture::MAGIC;

use super::part::Part;
use super::{InputError, Loaded, Problem, foreign, gather};
use crate::HitPrinter;

const CHUNK_BYTES: usize = 1 << 16;

/// What came of [`print_hits`]. One bad input does not cost the others.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Printed {
    /// The names of the captures that had hits.
    pub sources: Vec<String>,
    /// Things the user should know that did not stop an input from being printed.
    pub notes: Vec<String>,
    /// Inputs that could not be used.
    pub errors: Vec<InputError>,
    /// The captures and archives that were found, even those that gave no hit. No output should replace one.
    pub files: Vec<PathBuf>,
}

/// Writes every hit of the captures at `paths` to `out`, as [`HitPrinter`] words it. It takes the
/// same paths as [`load`](super::load), and fails only if `out` does.
pub fn print_hits(paths: &[PathBuf], out: &mut dyn Write) -> io::Result<Printed> {
    let mut loaded = Loaded::default();
    let gathered = gather::gather(paths, &mut loaded);
    let (mut sources, Loaded { mut notes, mut errors, mut files, .. }) = (Vec::new(), loaded);
    for part in &gathered.parts {
        let name = part.name.clone();
        let problem = print(part, out, &mut notes)?;
        if !matches!(problem, Some(Problem::Foreign(_) | Problem::NotACapture)) {
            files.extend(part.path().map(PathBuf::from));
        }
        match problem {
            None => sources.push(name),
            Some(problem) if part.asked_for => errors.push(InputError::new(name, problem)),
            Some(problem) => notes.push(format!("skipped {}", InputError::new(name, problem))),
        }
    }
    if sources.is_empty() {
        let empty = |name: &String| InputError::new(name.clone(), Problem::NoHitsInside);
        errors.extend(gathered.containers.iter().map(empty));
    }
    Ok(Printed { sources, notes, errors, files })
}

/// Returns why `part` gave no line, if it gave none.
fn print(part: &Part, out: &mut dyn Write, notes: &mut Vec<String>) -> io::Result<Option<Problem>> {
    let mut opened = match part.open() {
        Ok(opened) => opened,
        Err(error) => return Ok(Some(Problem::Unreadable(error))),
    };
    if let Some(problem) = foreign::binary(opened.head()) {
        return Ok(Some(problem));
    }
    if !opened.head().starts_with(&MAGIC) {
        return Ok(Some(Problem::NotACapture));
    }
    let (mut printer, mut chunk) = (HitPrinter::new(), vec![0; CHUNK_BYTES]);
    loop {
        match opened.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => out.write_all(printer.feed(&chunk[..length]).as_bytes())?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => {
                notes.push(format!("{}: read only in part: {error}", part.name));
                break;
            }
        }
    }
    out.write_all(printer.finish().as_bytes())?;
    notes.extend(printer.shortfalls().iter().map(|what| format!("{}: {what}", part.name)));
    Ok((printer.printed() == 0).then_some(Problem::NoHits))
}

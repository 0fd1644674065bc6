//! Gives the content of each input to a caller that reads it in a way of its own.

use std::io::{self, Read};
use std::path::PathBuf;

use super::{InputError, Loaded, Problem, foreign, gather};
use crate::Formats;

/// What came of [`visit`]. One bad input does not cost the others.
#[derive(Default)]
pub struct Visited {
    /// The names of the files that were of use.
    pub sources: Vec<String>,
    /// The notes, errors and files. It holds no trace.
    pub loaded: Loaded,
}

/// Finds and unpacks `paths` as for a report, and calls `each` with the name and content of every
/// file that begins with `magic`, and the notes to add to. `each` says why a file was of no use.
/// `unwanted` is what is wrong with other files, and with a directory that has only those.
pub fn visit(
    formats: &Formats,
    paths: &[PathBuf],
    (magic, unwanted): (&[u8], [&'static str; 2]),
    mut each: impl FnMut(&str, &mut dyn Read, &mut Vec<String>) -> io::Result<Option<Problem>>,
) -> io::Result<Visited> {
    let (mut sources, mut loaded) = (Vec::new(), Loaded::default());
    let gathered = gather::gather(paths, &mut loaded);
    for part in &gathered.parts {
        let (problem, is_record) = match part.open() {
            Err(error) => (Some(Problem::Unreadable(error)), true),
            Ok(mut opened) => match foreign::binary(formats, opened.head()) {
                Some(foreign @ Problem::Foreign(_)) => (Some(foreign), false),
                Some(problem) => (Some(problem), true),
                None if !opened.head().starts_with(magic) => {
                    (Some(Problem::Lacking(unwanted[0])), false)
                }
                None => (each(&part.name, &mut opened, &mut loaded.notes)?, true),
            },
        };
        loaded.files.extend(part.path().filter(|_| is_record).map(PathBuf::from));
        match problem.map(|problem| InputError::new(part.name.clone(), problem)) {
            None => sources.push(part.name.clone()),
            Some(error) if part.asked_for => loaded.errors.push(error),
            Some(error) => loaded.notes.push(format!("skipped {error}")),
        }
    }
    if sources.is_empty() {
        let empty = |name: &String| InputError::new(name.clone(), Problem::Lacking(unwanted[1]));
        loaded.errors.extend(gathered.containers.iter().map(empty));
    }
    Ok(Visited { sources, loaded })
}

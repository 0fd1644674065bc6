//! Expands `gc.log*` where no shell has, as in Windows' `cmd` or between quotes.

use std::io;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::rotation_name::RotationName;
use super::{InputError, Problem};

/// The paths that `path` stands for, in order. It is a pattern only if no file has that name.
pub fn expand_pattern(path: &Path) -> Result<Vec<PathBuf>, InputError> {
    let exists = |path: &Path| path.symlink_metadata().is_ok();
    // What exists is meant as it is spelled, be it all of the path or a directory in it.
    let literal = path.ancestors().find(|it| exists(it)).and_then(Path::to_str).unwrap_or("");
    let rest = path.to_str().and_then(|text| text.strip_prefix(literal));
    let Some(rest) = rest.filter(|rest| rest.contains(['*', '?', '['])) else {
        return Ok(vec![path.to_owned()]);
    };
    let pattern = Pattern::escape(literal) + rest;
    let fail = |problem| InputError::new(path.display().to_string(), problem);
    let options = MatchOptions { case_sensitive: !cfg!(windows), ..MatchOptions::new() };
    let found =
        glob::glob_with(&pattern, options).map_err(|it| fail(Problem::BadPattern(it.msg)))?;
    let found: Result<Vec<_>, _> = found.collect();
    let mut paths = found.map_err(|error| fail(Problem::Unreadable(io::Error::other(error))))?;
    // As in a shell. The library's option for this panics at a name that is not UTF-8.
    paths.retain(|found| hidden_names(found) <= hidden_names(path));
    if paths.is_empty() { Err(fail(Problem::NoMatch)) } else { Ok(paths) }
}

/// The one file, rotation or directory that `path` stands for.
pub(crate) fn expand_to_one(path: &Path) -> Result<PathBuf, InputError> {
    let mut paths = expand_pattern(path)?;
    if paths.len() == 1 {
        return Ok(paths.remove(0));
    }
    let names = Vec::from_iter(paths.iter().map(|it| RotationName::of(&it.to_string_lossy())));
    if names.iter().all(|name| name.is_sibling_of(&names[0])) {
        return Ok(names[0].stem().into());
    }
    let problem = "the pattern matches several logs; to follow them all, give their directory";
    Err(InputError::new(path.display().to_string(), Problem::Lacking(problem)))
}

fn hidden_names(path: &Path) -> usize {
    path.iter().filter(|name| *name != "." && name.as_encoded_bytes().starts_with(b".")).count()
}

//! How much memory the runs in some inputs need.

use std::path::PathBuf;

use gcscope_analyze::Options;
use gcscope_analyze::size::{self, Settings, Sizes, Sizing};
use gcscope_input::{InputIndex, Loaded, expand_pattern};

use crate::reports::summarize_each;

/// Sizes every run in `index`, holding only a few at a time. The [`Loaded`] has no traces, and the
/// messages are for runs that the bounds leave nothing of.
///
/// `paths` are the inputs that `index` was made from. Files that they name are runs of one service.
/// In a directory or an archive, each subdirectory is a service, and so are files whose names differ
/// only in numbers. Containers that share a log are told apart by their labels.
pub fn size(
    index: InputIndex<'_>,
    paths: &[PathBuf],
    options: &Options,
    settings: &Settings,
) -> (Sizes, Vec<String>, Loaded) {
    let (runs, left_out, loaded) = summarize_each(index, options, |it| size::size(it, settings));
    let paths = Vec::from_iter(paths.iter().flat_map(|path| expand_pattern(path)).flatten());
    (Sizes::new(runs, settings, |run| service_of(run, &paths)), left_out, loaded)
}

fn service_of(run: &Sizing, paths: &[PathBuf]) -> String {
    let source = run.sources.first().map_or("", String::as_str);
    let inside = |path: &PathBuf| {
        let rest = source.strip_prefix(path.to_str()?.trim_end_matches('/'))?;
        Some((path.clone(), rest.strip_prefix(['/', '\\', '!', ':'])?.trim_start_matches('/')))
    };
    let place = match paths.iter().find_map(inside) {
        None => String::new(),
        // Of several directories, each is a service.
        Some((path, _)) if paths.len() > 1 => path.display().to_string(),
        Some((_, rest)) => match rest.rsplit_once(['/', '\\']) {
            Some((directory, _)) => directory.to_owned(),
            None => without_numbers(rest),
        },
    };
    match run.info.label.as_deref().filter(|_| !run.shares_process()).map(without_numbers) {
        Some(label) if place.is_empty() => label,
        Some(label) => format!("{place} ({label})"),
        None if place.is_empty() => run.info.runtime.clone().unwrap_or_else(|| source.to_owned()),
        None => place,
    }
}

/// `orders` for `orders-2026-03-01.log.gz` or `orders2.log`.
fn without_numbers(name: &str) -> String {
    const ENDINGS: [&str; 10] =
        ["log", "txt", "xml", "jfr", "gcs", "nettrace", "current", "gz", "zst", "xz"];
    let is_digit = |it: char| it.is_ascii_digit();
    let words = name.split(['-', '_', '.']).filter(|word| !ENDINGS.contains(word));
    // One letter and a digit are a name, as in `h2`.
    let words = words.filter(|word| word.starts_with(|it| !is_digit(it))).map(|word| {
        Some(word.trim_end_matches(is_digit)).filter(|stem| stem.len() > 1).unwrap_or(word)
    });
    Some(Vec::from_iter(words).join("-")).filter(|it| !it.is_empty()).unwrap_or("(numbered)".into())
}

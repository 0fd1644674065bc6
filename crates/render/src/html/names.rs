//! Short names for runs, and for kinds of pause.

use std::collections::HashMap;

use gcscope_analyze::Report;
use gcscope_model::{Name, PauseKind, Terms, Trace};

use crate::summary::words;

/// A kind with more labels than this goes by its own name.
const MAX_LABELS: usize = 2;

/// Names kinds of pause. Those are a JVM's words, so a runtime with others goes by its labels.
pub(super) fn of_kinds(trace: &Trace) -> impl Fn(PauseKind) -> String {
    let mut labels: Vec<Vec<Name>> = vec![Vec::new(); PauseKind::ALL.len()];
    let has_own_words = trace.info.vm.terms() != Terms::USUAL;
    for pause in trace.pauses.rows().iter().take_while(|_| has_own_words) {
        let known = &mut labels[pause.kind as usize];
        if known.len() <= MAX_LABELS && !known.contains(&pause.label) {
            known.push(pause.label);
        }
    }
    move |kind| {
        let mut own: Vec<_> =
            labels[kind as usize].iter().map(|&label| trace.text(label)).collect();
        own.sort_unstable();
        if (1..=MAX_LABELS).contains(&own.len()) { own.join(" or ") } else { words(kind.name()) }
    }
}

/// For each run, as much of the end of its path as no other file shares, and its container if it has one.
pub(super) fn distinct(runs: &[&Report<'_>]) -> Vec<String> {
    let paths =
        runs.iter().map(|run| run.trace.sources.first().map_or("", |&it| run.trace.text(it)));
    let labelled = shortest_endings(&paths.collect::<Vec<_>>()).into_iter().zip(runs);
    let name = |(ending, run): (&str, &&Report<'_>)| match &run.trace.info.label {
        Some(label) => format!("{ending} ({label})"),
        None => ending.to_owned(),
    };
    labelled.map(name).collect()
}

fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(['/', '\\']).map(|(at, _)| &path[at + 1..]).chain([path])
}

fn shortest_endings<'a>(paths: &[&'a str]) -> Vec<&'a str> {
    // An ending belongs to one path, or to none once a second has it.
    let mut owners: HashMap<&str, Option<&str>> = HashMap::new();
    for &path in paths {
        for ending in endings(path) {
            owners.entry(ending).or_insert(Some(path)).take_if(|owner| *owner != path);
        }
    }
    let shortest = |&path: &&'a str| endings(path).find(|it| owners[it].is_some()).unwrap_or(path);
    paths.iter().map(shortest).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_keeps_the_directories_that_tell_it_apart() {
        let paths =
            ["/a/x/gc.log", "/b/x/gc.log", "/b/y/gc.log", "/b/y/gc.log", "c/old.log", "gc.log"];
        let names = ["a/x/gc.log", "b/x/gc.log", "y/gc.log", "y/gc.log", "old.log", "gc.log"];
        assert_eq!(super::shortest_endings(&paths), names);
    }
}

//! Short names that tell runs apart.

use std::collections::HashMap;

use gcscope_analyze::Report;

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

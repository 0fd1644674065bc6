//! The rules of docs/architecture.md that the compiler does not enforce.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::project_path;

/// Each top folder or file of a crate, with the others that its code names.
fn imports(source: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (root, mut imports) = (project_path(source), BTreeMap::<_, BTreeSet<_>>::new());
    for file in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if file.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let top = file.path().strip_prefix(&root).unwrap().iter().next().unwrap();
        let top = top.to_str().unwrap().trim_end_matches(".rs").to_owned();
        let text = fs::read_to_string(file.path()).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let paths = code.flat_map(|line| line.split("crate::").skip(1));
        let first_word = |path: &str| {
            path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap().to_owned()
        };
        let named = Vec::from_iter(paths.map(first_word).filter(|name| *name != top));
        imports.entry(top).or_default().extend(named);
    }
    imports
}

#[test]
fn no_folders_import_each_other() {
    for source in ["crates/input/src", "crates/runtimes/src"] {
        let mut left = imports(source);
        assert!(left.values().any(|named| !named.is_empty()));
        // Takes away those that need nothing which is left. A cycle stays behind.
        while let Some(leaf) =
            left.iter().find(|(_, named)| named.iter().all(|name| !left.contains_key(name)))
        {
            left.remove(&leaf.0.clone());
        }
        assert!(left.is_empty(), "{source}: {left:#?}");
    }
}

#[test]
fn no_runtime_imports_another() {
    let shared = ["capture", "common", "emitted", "support"];
    let imports = imports("crates/runtimes/src");
    for (folder, named) in imports.iter().filter(|(folder, _)| *folder != "lib") {
        let foreign =
            named.iter().find(|it| imports.contains_key(*it) && !shared.contains(&&***it));
        assert_eq!(foreign, None, "{folder}");
    }
}

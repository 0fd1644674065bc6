//! A report speaks its runtime's language.

use std::path::PathBuf;

use serde_json::Value;

use super::record;
use crate::support::{gcscope, outcome, sample_path};

#[rustfmt::skip]
const JVM_WORDS: &[&str] = &[
    "jvm", "jdk", "java ", "hotspot", "jfr", "jcmd", "-xx", "-xm", "-xlog", "system.gc()", "g1", "cms",
    "zgc", "metaspace", "humongous", "tenuring", "safepoint", "remark", "initial mark pause", "eden",
    "soft reference", "heap dump", "classes",
];
const GENERATION_WORDS: &[&str] = &["generation", "young", "old collection", "promot"];

fn inputs(folder: &str, toolchain: &str) -> Vec<PathBuf> {
    let files = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_ours = |path: &PathBuf| {
        path.file_name().unwrap().to_str().unwrap().contains(&format!(".{toolchain}"))
    };
    let records = files(record("").parent().unwrap().to_owned()).filter(is_ours);
    files(sample_path(folder)).chain(records).collect()
}

/// The strings with a space in them. The others are ids, which are the same for every runtime.
fn prose(value: &Value) -> String {
    match value {
        Value::String(text) if text.contains(' ') => format!("{text}\n"),
        Value::Array(items) => items.iter().map(prose).collect(),
        Value::Object(fields) => fields.values().map(prose).collect(),
        _ => String::new(),
    }
}

/// The page without its style and its script, which are the same for every runtime.
fn visible(page: &str) -> String {
    let without = |page: &str, open: &str, close: &str| {
        let (before, rest) = page.split_once(open).unwrap();
        format!("{before}{}", rest.split_once(close).unwrap().1)
    };
    let page =
        without(&without(page, "<style", "</style>"), "<script type=\"module\"", "</script>");
    // Packed numbers spell anything.
    page.split('"').filter(|part| part.contains(' ')).collect::<Vec<_>>().join("\"")
}

fn assert_never_says(folder: &str, toolchain: &str, words: &[&str]) {
    for path in inputs(folder, toolchain) {
        let (folder, name) = (path.parent().unwrap(), path.file_name().unwrap());
        let print = |format| {
            outcome(gcscope().current_dir(folder).arg(name).args(["--full", "--format", format])).1
        };
        let json = prose(&serde_json::from_str(&print("json")).unwrap());
        for output in [print("text"), visible(&print("html")), json] {
            let output = output.to_lowercase();
            for (place, word) in words.iter().flat_map(|word| output.match_indices(word)) {
                let is_inside_a_word =
                    output[..place].ends_with(|it: char| it.is_alphanumeric() || it == '_');
                let around = output.get(place.saturating_sub(60)..output.len().min(place + 60));
                assert!(is_inside_a_word, "{}: {word} in {around:?}", path.display());
            }
        }
    }
}

#[test]
fn go_has_no_jvm_and_no_generations() {
    assert_never_says("go", "go", &[JVM_WORDS, GENERATION_WORDS].concat());
}

#[test]
fn dotnet_has_no_jvm() {
    assert_never_says("dotnet", "dotnet", JVM_WORDS);
}

#[test]
fn node_has_no_jvm() {
    assert_never_says("v8", "node", JVM_WORDS);
}

#[test]
fn python_has_no_jvm() {
    assert_never_says("cpython", "python", JVM_WORDS);
}

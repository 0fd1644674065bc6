//! The verdict, the findings and their advice.

mod advice;
mod any_runtime;
mod causes;
mod harm;
mod leaks;
mod live;
mod logs;
mod planted;
mod reports;
mod rules;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::project_path;

fn planted_path(name: &str) -> PathBuf {
    project_path("tests/planted").join(format!("{name}.gz"))
}

pub(crate) fn finding<'a>(run: &'a Value, id: &str) -> Option<&'a Value> {
    run["findings"].as_array().unwrap().iter().find(|finding| finding["id"] == id)
}

pub(crate) fn severity<'a>(run: &'a Value, id: &str) -> Option<&'a str> {
    finding(run, id)?["severity"].as_str()
}

#[track_caller]
pub(crate) fn advice<'a>(run: &'a Value, id: &str) -> &'a str {
    let found = finding(run, id).unwrap_or_else(|| panic!("no {id} in {:#}", run["findings"]));
    found["advice"].as_str().unwrap()
}

/// The options that the findings say to add, and those that they say to remove.
pub(crate) fn change(run: &Value) -> [String; 2] {
    ["options", "remove_options"].map(|field| {
        let lists = run["findings"].as_array().unwrap().iter().map(|found| &found[field]);
        let all = lists.flat_map(|list| list.as_array().unwrap()).map(|it| it.as_str().unwrap());
        all.collect::<Vec<_>>().join(" ")
    })
}

/// The likeliest cause, or else the answer.
pub(crate) fn verdict(run: &Value) -> &str {
    run["verdict"]["cause"].as_str().or(run["verdict"]["answer"].as_str()).unwrap()
}

//! The verdict, the findings and their advice.

mod advice;
mod live;
mod planted;
mod reports;
mod rules;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::project_path;

fn planted_path(name: &str) -> PathBuf {
    project_path("tests/planted").join(format!("{name}.gz"))
}

fn finding<'a>(run: &'a Value, id: &str) -> Option<&'a Value> {
    run["findings"].as_array().unwrap().iter().find(|finding| finding["id"] == id)
}

fn severity<'a>(run: &'a Value, id: &str) -> Option<&'a str> {
    finding(run, id)?["severity"].as_str()
}

#[track_caller]
fn advice<'a>(run: &'a Value, id: &str) -> &'a str {
    let found = finding(run, id).unwrap_or_else(|| panic!("no {id} in {:#}", run["findings"]));
    found["advice"].as_str().unwrap()
}

//! What the machine did to a process, from captures that are written here and from real ones.

#[cfg(target_os = "linux")]
mod live;
mod scripted;

use serde_json::Value;

const MACHINE: [&str; 3] = ["cpu-throttling", "crowded-host", "swapping"];

/// The findings of a run that are about the machine.
fn named(run: &Value) -> Vec<&str> {
    let ids = run["findings"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
    ids.filter(|id| MACHINE.contains(id)).collect()
}

//! `gcscope tune`: its decisions on a command with planted costs, and its handling of real ones.

#[cfg(target_os = "linux")]
mod commands;
mod planted;

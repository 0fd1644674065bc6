//! What a runtime tells `size` and `tune` about its heap's limit, so that they need not know which
//! it is. Sizes are in bytes.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::path::Path;

use crate::{Change, RunInfo};

/// In bytes.
pub const MEBIBYTE: u64 = 1 << 20;

/// `bytes` times `factor`, rounded down.
pub fn scaled(bytes: u64, factor: f64) -> u64 {
    (bytes as f64 * factor) as u64
}
/// In bytes.
pub const GIBIBYTE: u64 = 1 << 30;

/// The next size that a person would choose: a power of two, or one, two or three quarters more.
pub fn round_up(size: u64) -> u64 {
    size.max(1).checked_next_multiple_of(step(size)).unwrap_or(size)
}

/// The last such size that is no larger.
pub fn round_down(size: u64) -> u64 {
    (size - size % step(size)).max(MEBIBYTE)
}

fn step(size: u64) -> u64 {
    (1 << size.max(1).ilog2().saturating_sub(2)).max(MEBIBYTE)
}

/// Knows how much room a runtime needs, and the options that give it that.
pub trait Sizer: Debug + Sync {
    /// The room that the collector of `run` needs.
    fn needs(&self, run: &RunInfo) -> Needs;

    /// The options that limit the heap of `run` to `size`, a whole number of mebibytes.
    fn limit(&self, size: u64, run: &RunInfo) -> Change;

    /// The ways to run in a heap of about `size` with `live` in it, each under a name such as its
    /// collector's. The likeliest to be fast comes first.
    fn variants(&self, _size: u64, _live: u64, _run: &RunInfo) -> Vec<(&'static str, Change)> {
        Vec::new()
    }

    /// Makes `change` to a command. `None` if it cannot be made to this one. By default, the
    /// options are variables.
    fn apply(&self, change: &Change, command: &mut CommandLine) -> Option<()> {
        change.remove.iter().for_each(|option| command.unset(option_name(option)));
        for option in &change.options {
            let (name, value) = option.split_once('=')?;
            command.set(name, value);
        }
        Some(())
    }
}

/// The room that a collector needs in its heap, and a process beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    /// A limit is safe from this many times the most data that is alive at once ...
    pub headroom: f64,
    /// ... and this much more.
    pub slack: u64,
    /// Beyond this, more heap is no plain gain.
    pub max_useful: Option<u64>,
    /// `None` where no model of it has been checked against real runs.
    pub pace: Option<Pace>,
    /// The memory to assume outside the limit ...
    pub outside: u64,
    /// ... and this share of the limit more.
    pub outside_share: f64,
    /// What that is for, such as `threads and compiled code`.
    pub outside_for: &'static str,
}

/// What decides how often a collector runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// New objects fill a third of the heap.
    ThirdOfHeap,
    /// They fill most of what is free.
    FreeRoom,
    /// The heap grows to a goal, which its limit caps.
    Goal,
}

impl Change {
    /// A change that is nothing but its `options`, which spaces separate.
    pub fn setting(options: impl AsRef<str>) -> Self {
        Self::default().adding(options)
    }

    /// Whether it takes `option` off, or gives it a new value.
    pub fn replaces(&self, option: &str) -> bool {
        self.remove.iter().any(|name| option.starts_with(name.as_str()))
            || self.options.iter().any(|new| option_name(new) == option_name(option))
    }
}

/// An option without its value: `-Xmx` for `-Xmx2g`, and `GOGC` for `GOGC=50`.
pub fn option_name(option: &str) -> &str {
    let number = option.trim_end_matches(['k', 'm', 'g', 't', 'K', 'M', 'G', 'T']);
    let name = number.trim_end_matches(|it: char| it.is_ascii_digit());
    let name = if name.len() < number.len() { name } else { option };
    option.split_once('=').map_or(name, |(name, _)| name)
}

/// A command that is about to be run, and its whole environment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CommandLine {
    /// Its program and arguments.
    pub words: Vec<OsString>,
    /// By name.
    pub variables: BTreeMap<OsString, OsString>,
}

impl CommandLine {
    /// The assignments of a command such as `env A=1 program` are moved to its variables.
    pub fn new(mut words: Vec<OsString>, mut variables: BTreeMap<OsString, OsString>) -> Self {
        if words.first().is_some_and(|word| Path::new(word).ends_with("env")) {
            let assignments = words[1..].iter().map_while(|word| word.to_str()?.split_once('='));
            let own: Vec<(OsString, OsString)> =
                assignments.map(|(name, it)| (name.into(), it.into())).collect();
            let is_plain = |word: &OsString| !word.as_encoded_bytes().starts_with(b"-");
            if words.iter().take(own.len() + 2).filter(|word| is_plain(word)).count()
                == own.len() + 2
            {
                words.drain(..=own.len());
                variables.extend(own);
            }
        }
        Self { words, variables }
    }

    /// Whether its program has this file name.
    pub fn runs(&self, program: &str) -> bool {
        self.words.first().is_some_and(|word| Path::new(word).ends_with(program))
    }

    /// Empty if it is not set.
    pub fn variable(&self, name: &str) -> String {
        self.variables.get(OsStr::new(name)).map(|it| it.display().to_string()).unwrap_or_default()
    }

    /// Replaces any value that it has.
    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    /// Removes a variable.
    pub fn unset(&mut self, name: &str) {
        self.variables.remove(OsStr::new(name));
    }

    /// Adds `options` to those in a variable, which spaces separate.
    pub fn append(&mut self, name: &str, options: &[String]) {
        let all = format!("{} {}", self.variable(name), options.join(" "));
        self.set(name, all.trim());
    }

    /// Takes the options that `is_unwanted` off the command, and out of these `variables`.
    pub fn remove(&mut self, variables: &[&str], is_unwanted: impl Fn(&str) -> bool) {
        self.words.retain(|word| !word.to_str().is_some_and(&is_unwanted));
        for name in variables {
            let value = self.variable(name);
            if value.split(' ').any(&is_unwanted) {
                self.set(
                    name,
                    &Vec::from_iter(value.split(' ').filter(|it| !is_unwanted(it))).join(" "),
                );
            }
        }
    }
}

//! Why an input could not be used.

use std::io;

/// An input that gave no run.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
#[non_exhaustive]
pub struct InputError {
    /// The path as given; a member of an archive follows it after a slash.
    pub name: String,
    pub problem: Problem,
}

impl InputError {
    pub(super) fn new(name: String, problem: Problem) -> Self {
        Self { name, problem }
    }
}

/// What is wrong with an input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    #[error("{}", describe(.0))]
    Unreadable(io::Error),
    #[error("the file is empty")]
    Empty,
    /// Holds what the file is instead.
    #[error("not a GC record that gcscope reads: it is {0}")]
    Foreign(String),
    #[error("it is a runtime's record, but nothing readable in it sums up a collection")]
    NoCollections,
    #[error("no file in it is a GC record")]
    NothingInside,
    #[error("it is not a capture; only `gcscope record` keeps probe hits")]
    NotACapture,
    #[error("the capture holds no probe hits; one made through a JVM's log never does")]
    NoHits,
    #[error("no file in it is a capture with probe hits")]
    NoHitsInside,
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or directory".to_owned(),
        _ => format!("cannot be read: {error}"),
    }
}

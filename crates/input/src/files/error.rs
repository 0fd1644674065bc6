//! Why an input could not be used.

use std::io;

/// An input that gave no run.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
#[non_exhaustive]
pub struct InputError {
    /// The path as given; a member of an archive follows it after a slash.
    pub name: String,
    /// Why it gave none.
    pub problem: Problem,
}

impl InputError {
    /// `name` is what the user knows the input by.
    pub fn new(name: String, problem: Problem) -> Self {
        Self { name, problem }
    }
}

/// What is wrong with an input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It could not be opened, read or decompressed.
    #[error("{}", describe(.0))]
    Unreadable(io::Error),
    /// It holds nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// Holds what the file is instead.
    #[error("not a GC record that gcscope reads: it is {0}")]
    Foreign(String),
    /// It is, or may hold, a GC record in a form that is not read. Holds what it is.
    #[error("gcscope cannot read this: it is {0}")]
    Unsupported(&'static str),
    /// It is in a known format, but tells of no collection.
    #[error("it is a runtime's record, but nothing readable in it sums up a collection")]
    NoCollections,
    /// It is a directory or an archive without any record.
    #[error("no file in it is a GC record")]
    NothingInside,
    /// It is a pattern, such as `gc.log*`, that stands for nothing.
    #[error("no file matches this pattern")]
    NoMatch,
    /// It is neither a file's name nor a pattern. Holds what is wrong with it as a pattern.
    #[error("no file has this name, and it is not a valid pattern: {0}")]
    BadPattern(&'static str),
    /// It lacks what was asked of it. Holds a sentence that says so.
    #[error("{0}")]
    Lacking(&'static str),
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or directory".to_owned(),
        _ => format!("cannot be read: {error}"),
    }
}

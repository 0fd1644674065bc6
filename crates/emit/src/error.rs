//! What can go wrong in setting outputs up. Reporting an event cannot fail.

use std::path::PathBuf;
use std::{fmt, io};

/// Why an output could not be switched or flushed. The emitter goes on working after any of these.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A setting that was not understood, and why. One from the environment has `GCSCOPE_EMIT=`
    /// before it.
    Setting(String, &'static str),
    /// A file that could not be created.
    File(PathBuf, io::Error),
    /// The thread that serves outputs could not be started.
    Thread(io::Error),
    /// That thread belongs to the process from which this one was forked.
    Forked,
    /// Another emitter in this process has the probes.
    ProbesTaken,
    /// A pause or a slow output held up a flush for longer than was allowed.
    TimedOut,
    /// An output failed to write. It keeps what it can, and tries again.
    Write,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting(setting, why) => write!(out, "setting {setting:?}: {why}"),
            Self::File(path, error) => write!(out, "cannot create {}: {error}", path.display()),
            Self::Thread(error) => write!(out, "cannot start the output thread: {error}"),
            Self::Forked => out.write_str("outputs do not survive a fork; make a new emitter"),
            Self::ProbesTaken => out.write_str("another emitter in this process has the probes"),
            Self::TimedOut => out.write_str("outputs were not flushed in time"),
            Self::Write => out.write_str("an output failed to write"),
        }
    }
}

impl std::error::Error for Error {}

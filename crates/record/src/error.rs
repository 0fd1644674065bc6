//! Why something cannot be recorded. Each message names the remedy where there is one.

use std::io;
use std::path::PathBuf;

/// Why something cannot be recorded or listed. Its text names the remedy where there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Recording was asked for on another system.
    #[error("recording needs Linux; here, have the runtime write its own GC log and read that")]
    NotLinux,
    /// This process may not load eBPF programs.
    #[error(
        "recording probes needs {missing}, which this process lacks; run gcscope with sudo, or in a \
         container add the capabilities"
    )]
    Privilege {
        /// The capabilities that it lacks.
        missing: &'static str,
    },
    /// It has the capabilities, and the kernel still refuses.
    #[error(
        "the kernel refuses eBPF although this process has the capabilities for it; a seccomp profile, a \
         user namespace or kernel lockdown does that, so run gcscope on the host"
    )]
    Forbidden,
    /// The kernel is too old, or was built without something.
    #[error(
        "this kernel lacks {feature}; recording probes needs Linux 5.8 or later with CONFIG_UPROBE_EVENTS"
    )]
    KernelFeature {
        /// What it lacks.
        feature: &'static str,
    },
    /// A file cannot be used.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// No process has this id.
    #[error("there is no process {0}")]
    NoProcess(u32),
    /// The process with this id belongs to another user.
    #[error("process {0} belongs to another user; run gcscope as that user or with sudo")]
    OthersProcess(u32),
    /// The target has none of the probes that gcscope knows.
    #[error("{target} has no GC probes; {remedy}")]
    NoProbes {
        /// The file or process.
        target: String,
        /// What to do instead.
        remedy: String,
    },
    /// A pattern matches none of the target's probes.
    #[error("no probe in {target} matches {wanted}; `gcscope probes` lists those that there are")]
    NoMatch {
        /// The file or process.
        target: String,
        /// The pattern.
        wanted: String,
    },
    /// A runtime could not be made to report its collections.
    #[error("cannot record {target}: {problem}")]
    Runtime {
        /// The command or process.
        target: String,
        /// What stood in the way, and what to do.
        problem: String,
    },
    /// A runtime could not be made to write its log.
    #[error("cannot record {target} through its log: {problem}")]
    Log {
        /// The command or process.
        target: String,
        /// What stood in the way.
        problem: String,
    },
    /// A command could not be started.
    #[error("cannot run {program}: {cause}")]
    Launch {
        /// Its first word.
        program: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The [`Sink`](crate::Sink) failed.
    #[error("cannot write the capture: {0}")]
    Write(io::Error),
    /// A system call failed.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was being done.
        action: String,
        /// What the system said.
        cause: io::Error,
    },
    /// Neither probes nor the log could be had.
    #[error("{0}; and {1}")]
    Both(Box<Error>, Box<Error>),
    /// The command with this name ended in failure, and had started no collector by then.
    #[error("{0} failed before it started any collector that gcscope can record")]
    FailedFirst(String),
}

impl Error {
    pub(crate) fn system(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::System { action: action.into(), cause }
    }

    pub(crate) fn file(path: impl Into<PathBuf>, problem: impl ToString) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }
}

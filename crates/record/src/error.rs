//! Why something cannot be recorded. Each message names the remedy where there is one.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("recording needs Linux; here, have the runtime write its own GC log and read that")]
    NotLinux,
    #[error(
        "recording probes needs {missing}, which this process lacks; run gcscope with sudo, or in a \
         container add the capabilities"
    )]
    Privilege { missing: &'static str },
    #[error(
        "the kernel refuses eBPF although this process has the capabilities for it; a seccomp profile, a \
         user namespace or kernel lockdown does that, so run gcscope on the host"
    )]
    Forbidden,
    #[error(
        "this kernel lacks {feature}; recording probes needs Linux 5.8 or later with CONFIG_UPROBE_EVENTS"
    )]
    KernelFeature { feature: &'static str },
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error("there is no process {0}")]
    NoProcess(u32),
    #[error("process {0} belongs to another user; run gcscope as that user or with sudo")]
    OthersProcess(u32),
    #[error("{target} has no GC probes; {remedy}")]
    NoProbes { target: String, remedy: String },
    #[error("no probe in {target} matches {wanted}; `gcscope probes` lists those that there are")]
    NoMatch { target: String, wanted: String },
    #[error("cannot record {target} through its log: {problem}")]
    Log { target: String, problem: String },
    #[error("cannot run {program}: {cause}")]
    Launch { program: String, cause: io::Error },
    #[error("cannot write the capture: {0}")]
    Write(io::Error),
    #[error("cannot {action}: {cause}")]
    System { action: String, cause: io::Error },
    /// Neither probes nor the log could be had.
    #[error("{0}; and {1}")]
    Both(Box<Error>, Box<Error>),
}

impl Error {
    pub(crate) fn system(action: impl Into<String>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::System { action: action.into(), cause }
    }

    pub(crate) fn file(path: impl Into<PathBuf>, problem: impl ToString) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }
}

//! What to record, and how.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use gcscope_model::launch::Recipes;

use crate::Pattern;

/// What to record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A program and its arguments. It and all its descendants are recorded.
    Command(Vec<OsString>),
    /// One running process, by the id that it has in the recorder's namespace.
    Pid(u32),
    /// Every process that runs this executable or library, now or later.
    Binary(PathBuf),
}

/// Where the facts come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Via {
    /// Probes where they can be had, and else what the runtime itself reports.
    #[default]
    Auto,
    /// Probes only.
    Usdt,
    /// Only what the runtime itself reports.
    Log,
}

/// How to record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The runtimes that can be recorded.
    pub recipes: Recipes,
    /// Probes, or the runtime's own record.
    pub via: Via,
    /// Keep work packets for every Nth collection only.
    pub every: u32,
    /// Keep work packets only inside the harness, and stop at its end.
    pub harness: bool,
    /// Probes to record besides the default ones.
    pub probes: Vec<Pattern>,
    /// The size of the kernel's buffer. It is rounded up to a power of two.
    pub buffer_bytes: u32,
    /// Attach with perf events even if the kernel has uprobe-multi links.
    pub perf_events: bool,
    /// Sample what the machine does to each process: its GC threads' states, its CPU time and
    /// memory, and its container's limits.
    pub scheduling: bool,
    /// A command's standard input, output and error. `None` passes on the recorder's own.
    pub command_streams: [Option<Arc<File>>; 3],
    /// A program that calls [`run_helper_if_asked`](crate::run_helper_if_asked) first. It runs
    /// beside a recording without probes, and does what must go on if the recorder is killed.
    pub helper: Option<PathBuf>,
}

impl Options {
    /// The default of [`buffer_bytes`](Self::buffer_bytes).
    pub const BUFFER_BYTES: u32 = 16 << 20;

    /// The defaults, for these runtimes.
    pub fn new(recipes: Recipes) -> Self {
        Self {
            recipes,
            via: Via::Auto,
            every: 1,
            harness: false,
            probes: Vec::new(),
            buffer_bytes: Self::BUFFER_BYTES,
            perf_events: false,
            scheduling: true,
            command_streams: [None, None, None],
            helper: None,
        }
    }

    pub(crate) fn samples_packets(&self) -> bool {
        self.every > 1 || self.harness
    }

    /// Whether a runtime's own record may stand in for probes. It cannot for probes asked for by name.
    pub(crate) fn allows_log(&self) -> bool {
        self.via == Via::Log || (self.via == Via::Auto && self.probes.is_empty())
    }
}

//! The options that say what to record, for any command that records.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gcscope::record::{Options, Pattern, Target, Via};

/// The value of one `--probe`. Under this name, clap does not take it for several values.
type Patterns = Vec<Pattern>;

#[derive(Debug, Args)]
#[group(skip)]
pub(crate) struct TargetArguments {
    /// Record this running process
    #[arg(short, long, conflicts_with = "command", value_parser = clap::value_parser!(u32).range(1..))]
    pid: Option<u32>,

    /// Record every process that runs this executable or library
    #[arg(short = 'm', long, visible_alias = "mmtk", conflicts_with_all = ["command", "pid"])]
    binary: Option<PathBuf>,

    /// Run this command, and record it and whatever it starts
    #[arg(last = true)]
    command: Vec<OsString>,

    /// Record through probes or through the runtime's own log
    #[arg(long, default_value = "auto")]
    via: Route,

    /// Keep work packets for every Nth GC only; every GC's pause is still kept
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,

    /// Keep work packets only between harness_begin and harness_end, and stop there
    #[arg(short = 'H', long)]
    harness: bool,

    /// Record these probes too, as in 'mmtk:alloc_slow_*'; may be repeated. To name and decode
    /// arguments, write 'vm:swept(table:str, entries, at:hex, mode:flags=weak|pinned)'
    #[arg(long, value_name = "PROVIDER:NAME", value_parser = Pattern::list)]
    probe: Vec<Patterns>,

    /// Do not sample GC threads, CPU time, memory and the container's limits
    #[arg(long)]
    no_scheduling: bool,

    /// Size of the kernel's buffer; raise it if hits are lost
    #[arg(long, value_name = "KIB", value_parser = clap::value_parser!(u32).range(4..=1 << 20))]
    #[arg(default_value_t = Options::BUFFER_BYTES >> 10)]
    buffer_kib: u32,

    /// Attach with perf events, as on kernels before 6.6
    #[arg(long)]
    perf_events: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Route {
    /// Probes where they can be had, and else the log
    Auto,
    /// Probes only
    Usdt,
    /// The log only
    Log,
}

impl TargetArguments {
    /// `None` if no target was given.
    pub(crate) fn target(&self) -> Option<Target> {
        let command = (!self.command.is_empty()).then(|| Target::Command(self.command.clone()));
        command.or(self.pid.map(Target::Pid)).or(self.binary.clone().map(Target::Binary))
    }

    pub(crate) fn options(&self) -> anyhow::Result<Options> {
        let needs_probes = self.every > 1 || self.harness || !self.probe.is_empty();
        anyhow::ensure!(
            !(needs_probes && self.via == Route::Log),
            "--every, --harness and --probe choose among probes, so they cannot be used with --via log"
        );
        let mut options = Options::new(gcscope::recipes());
        options.via = match self.via {
            Route::Auto => Via::Auto,
            Route::Usdt => Via::Usdt,
            Route::Log => Via::Log,
        };
        (options.every, options.harness, options.probes) =
            (self.every, self.harness, self.probe.concat());
        (options.buffer_bytes, options.perf_events) = (self.buffer_kib << 10, self.perf_events);
        options.scheduling = !self.no_scheduling;
        options.helper = Some("/proc/self/exe".into());
        Ok(options)
    }
}

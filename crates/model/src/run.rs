//! What is known about a run as a whole.

use std::ops::RangeInclusive;

use crate::{Clock, Format, Interval, OtherRuntime, PauseGoal, Runtime, Signal, Signals};

/// The garbage collector of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collector {
    /// The input does not identify it.
    #[default]
    Unknown,
    /// HotSpot's Serial collector.
    Serial,
    /// HotSpot's Parallel collector.
    Parallel,
    /// Concurrent Mark Sweep.
    Cms,
    /// Garbage First.
    G1,
    /// ZGC with one generation.
    Zgc,
    /// ZGC with two.
    ZgcGenerational,
    /// Shenandoah with one generation.
    Shenandoah,
    /// Shenandoah with two.
    ShenandoahGenerational,
    /// An OpenJ9 policy, an MMTk plan or another collector, by its name in lower case, such as
    /// `gencon`, `go`, `dotnet-server`, `v8` or `cpython`.
    Named(String),
}

impl Collector {
    /// The name used in machine-readable output.
    pub fn name(&self) -> &str {
        match self {
            Self::Unknown => "unknown",
            Self::Serial => "serial",
            Self::Parallel => "parallel",
            Self::Cms => "cms",
            Self::G1 => "g1",
            Self::Zgc => "zgc",
            Self::ZgcGenerational => "zgc-generational",
            Self::Shenandoah => "shenandoah",
            Self::ShenandoahGenerational => "shenandoah-generational",
            Self::Named(name) => name,
        }
    }
}

/// Facts about one run of one process. Readers revise them as the input unfolds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunInfo {
    /// What it was read from.
    pub format: Format,
    /// The virtual machine or framework, such as `HotSpot`.
    pub runtime: Option<String>,
    /// The runtime's version, in its own words.
    pub version: Option<String>,
    /// The collector in use.
    pub collector: Collector,
    /// The runtime's options, where the input lists them.
    pub flags: Vec<String>,
    /// `flags` also lists what the runtime chose for itself, so the user need not have set them.
    pub flags_include_defaults: bool,
    /// The container or service that a shared log names before each of this run's lines.
    pub label: Option<String>,
    /// The id of the process.
    pub pid: Option<u64>,
    /// A number that stays the same all through a process: its pid, or the id of one of its threads.
    pub process_tag: Option<u64>,
    /// What its instants count from; `None` without timestamps.
    pub clock: Option<Clock>,
    /// From the earliest timestamp, or the first pause's start, to the latest timestamp.
    pub span: Option<Interval>,
    /// The input shows the process starting, so no other file can hold an earlier part of it.
    pub started: bool,
    /// The input shows the process exiting, so no other file can hold a later part of it.
    pub exited: bool,
    /// The first and last value of a counter that the runtime carries on through log rotation.
    pub sequence: Option<RangeInclusive<u64>>,
    /// The most the heap may grow to, in bytes.
    pub heap_max: Option<u64>,
    /// The size that the heap starts with, in bytes.
    pub heap_initial: Option<u64>,
    /// The memory of the machine or, if that is less, of the container, in bytes.
    pub memory_limit: Option<u64>,
    /// The size of one region of the heap, in bytes.
    pub region_size: Option<u64>,
    /// The processors that the runtime could use.
    pub cpus: Option<u32>,
    /// Threads that work in pauses.
    pub parallel_workers: Option<u32>,
    /// Threads that work beside the program.
    pub concurrent_workers: Option<u32>,
    /// The goal that the input says the collector works to.
    pub pause_goal: Option<PauseGoal>,
    /// Which kinds of evidence the input holds.
    pub coverage: Signals,
    /// The collector picks a number of workers for each pause, and every one of them leaves a packet.
    pub workers_vary: bool,
    /// Packets below some duration were not recorded, so a worker without one need not be idle.
    pub short_packets_omitted: bool,
    /// Describes the collector to the diagnoses, and words their advice.
    pub vm: &'static dyn Runtime,
    /// The releases that could have written the input: the major version of the JDK, .NET or
    /// Node.js, and the minor version of Go or Python.
    pub releases: RangeInclusive<u32>,
    /// Options that the input shows to be in effect, though `flags` need not list them.
    pub implied_flags: Vec<&'static str>,
    /// What the recorder told its user, and how the process ended if that was by a signal.
    pub notes: Vec<String>,
    /// The input leaves out most causes of collections, and the failures inside them. The text says
    /// how to record those.
    pub causes_omitted: Option<&'static str>,
}

impl RunInfo {
    /// A run of which only the format is known.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            runtime: None,
            version: None,
            collector: Collector::Unknown,
            flags: Vec::new(),
            flags_include_defaults: false,
            label: None,
            pid: None,
            process_tag: None,
            clock: None,
            span: None,
            started: false,
            exited: false,
            sequence: None,
            heap_max: None,
            heap_initial: None,
            memory_limit: None,
            region_size: None,
            cpus: None,
            parallel_workers: None,
            concurrent_workers: None,
            pause_goal: None,
            coverage: Signals::default(),
            workers_vary: false,
            short_packets_omitted: false,
            vm: &OtherRuntime,
            releases: 0..=u32::MAX,
            implied_flags: Vec::new(),
            notes: Vec::new(),
            causes_omitted: None,
        }
    }

    /// Whether the input shows a process starting or collecting. A few stray lines, such as a
    /// warning about the logging options, do not.
    pub fn says_anything(&self) -> bool {
        use Signal::{Concurrent, Heap, Pauses, Safepoints, Stalls, Work};
        let signals = [Pauses, Heap, Concurrent, Safepoints, Stalls, Work];
        self.started || signals.into_iter().any(|signal| self.coverage.has(signal))
    }

    /// Notes that the input shows `flag` to be in effect.
    pub fn imply(&mut self, flag: &'static str) {
        if !self.implied_flags.contains(&flag) {
            self.implied_flags.push(flag);
        }
    }

    /// Widens the span to hold `interval`.
    #[inline]
    pub fn observe(&mut self, interval: Interval) {
        self.span = Some(self.span.map_or(interval, |span| span.hull(interval)));
    }
}

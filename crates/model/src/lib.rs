//! What a garbage collector did to one process, whatever recorded it.
//!
//! Readers push finished [`Record`]s to a [`Sink`]. [`TraceBuilder`] is the sink that keeps them
//! all, as one [`Trace`] for each run of a process. Times are integer nanoseconds, names are
//! interned, and what the input does not tell is `None` or [`Coverage::Absent`], never zero.
//!
//! ```
//! use gcscope_model::{
//!     Extent, Format, MILLISECOND, Pause, PauseKind, Position, Record, RunInfo, SECOND, Sink,
//!     TraceBuilder,
//! };
//!
//! let mut sink = TraceBuilder::default();
//! let run = sink.begin_run(&RunInfo::new(Format::log("example")));
//! let (label, file) = (sink.intern(b"Young"), sink.intern(b"gc.log"));
//! let extent = Extent::ending_at(Some(SECOND), 3 * MILLISECOND);
//! let pause = Pause::new(extent, PauseKind::Young, label, Position::line(file, 7));
//! sink.push(run, Record::Pause(pause, &[]));
//!
//! let trace = sink.finish().remove(0);
//! let pause = trace.pauses.rows().first().expect("one was pushed");
//! assert_eq!((trace.text(pause.label), pause.extent.start), ("Young", Some(997 * MILLISECOND)));
//! ```

/// Declares an enum whose variants each have a stable name for machine-readable output.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// Every variant, in order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// The name used in machine-readable output.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        crate::table::fields!($name, |own| own as i64, |value| {
            Self::ALL.get(value as usize).copied().unwrap_or(Self::ALL[0])
        });
    };
}

mod allocation;
mod batch;
mod counter;
mod coverage;
mod cpu;
mod cycle;
mod damage;
#[doc(hidden)]
pub mod figures;
mod format;
mod fragmentation;
mod heap;
mod incident;
mod interval_set;
pub mod launch;
mod machine;
mod marking;
mod merge;
mod names;
mod nested;
mod options;
mod pause;
mod remedy;
mod requests;
mod run;
mod runtime;
pub mod signature;
mod sink;
pub mod sizing;
mod stop;
mod table;
mod time;
mod trace;
mod work;

pub use allocation::{Allocation, AllocationKind};
pub use batch::PauseBatch;
pub use counter::{Counter, CounterKind, CounterSample, Owner, Unit};
pub use coverage::{Coverage, Signal, Signals};
pub use cpu::CpuUse;
pub use cycle::{Cause, CauseKind, ConcurrentPhase, Cycle, GcId, Objects, Outcome, Scope};
pub use damage::{Damage, DamageKind};
pub use format::{Format, LostStart, Origin};
pub use fragmentation::{Compaction, Fragmentation};
pub use heap::{AgeBucket, Flow, FlowKind, HeapSample, Space, SpaceUse, Tenuring};
pub use incident::{Incident, IncidentKind};
pub use interval_set::{IntervalSet, Scan};
pub use machine::{Activity, MachineUse, Quota, ThreadState, ThreadUse};
pub use marking::{
    AbortKind, AllocationTax, HaltKind, Kickoff, KickoffKind, Marking, MarkingEnd, Percolation,
    PercolationKind, Reason, Tracing,
};
pub use merge::{Identity, merge};
pub use names::{Name, Names, Place, Position};
pub use nested::Nested;
pub use options::is_gc_option;
pub use pause::{CpuTime, GoalReport, Pause, PauseGoal, PauseKind, Phase};
pub use remedy::{Change, Remedy};
pub use requests::{Request, Requests, Stamp};
pub use run::{Collector, RunInfo};
pub use runtime::{Detail, OtherRuntime, Runtime, Terms, Trait};
pub use sink::{Record, RunId, Sink};
pub use stop::{Safepoint, Stall, StallKind};
pub use table::{Fields, Rows, Table, TableWithParts};
pub use time::{
    Anchor, Clock, Extent, Interval, MAX_TIME, MICROSECOND, MILLISECOND, Nanos, SECOND,
};
pub use trace::{Trace, TraceBuilder};
pub use work::{Attribute, Mark, Packet, Packets, Span, Value};

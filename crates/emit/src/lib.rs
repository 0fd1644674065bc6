//! A garbage collector's telemetry: report each event once, and it reaches USDT probes, verbose
//! XML, JFR and any [`Output`] of your own.
//!
//! ```
//! use gcscope_emit::{Cause, Emitter, Heap, Name, PauseKind, Scope};
//!
//! let emitter = Emitter::new("semispace");
//! emitter.configure_from_env()?;
//! let copy = Name::new("copy");
//!
//! let cycle = emitter.cycle(Scope::Whole, Cause::Allocation);
//! let pause = cycle.pause(PauseKind::Full);
//! cycle.heap_before(&Heap::new(1000, 1024));
//! let phase = pause.phase(copy);
//! // Collect here.
//! phase.end();
//! cycle.heap_after(&Heap::new(200, 1024));
//! pause.end();
//! cycle.end();
//! # Ok::<(), gcscope_emit::Error>(())
//! ```
//!
//! Reporting an event never allocates, waits for another thread or touches a file, so it is safe
//! while other threads are stopped at arbitrary points. [`Name::new`] and the methods that switch
//! outputs do all three: call them while the program runs.
//!
//! Instants are nanoseconds on the emitter's clock ([`Emitter::now`]), and sizes are bytes.

/// Declares an enum whose variants each have a number and a label that never change.
macro_rules! coded_enum {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$doc:meta])* $variant:ident = $code:literal $label:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant = $code,)+
        }

        impl $name {
            /// Its number in probes and in C.
            #[inline]
            pub const fn code(self) -> u32 {
                self as u32
            }

            /// The variant with this [`code`](Self::code), if there is one.
            #[inline]
            pub const fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)+
                    _ => None,
                }
            }

            /// Its name in records.
            pub const fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $label,)+
                }
            }
        }
    };
}

#[cfg(any(feature = "jfr", feature = "xml"))]
mod backlog;
mod cycle;
mod details;
mod emitter;
mod error;
mod event;
mod heap;
#[cfg(feature = "jfr")]
mod jfr;
mod kinds;
mod marking;
mod mmu;
#[cfg(all(test, loom))]
mod models;
mod name;
mod os;
mod outputs;
mod pause;
mod probes;
mod queue;
mod settings;
mod stall;
mod steps;
mod work;
mod writer;
#[cfg(feature = "xml")]
mod xml;

/// What the lock-free parts are built from, which loom replaces in order to check them.
mod sync {
    #[cfg(loom)]
    pub(crate) use loom::sync::{Mutex, atomic};
    #[cfg(not(loom))]
    pub(crate) use std::sync::{Mutex, atomic};
}

pub use cycle::Cycle;
pub use emitter::{Builder, Emitter};
pub use error::Error;
pub use event::{Collection, CpuTime, Event, EventKind, Identity, PhaseInfo};
pub use heap::{Heap, Space, Usage};
#[cfg(feature = "jfr")]
pub use jfr::Jfr;
pub use kinds::{Cause, PauseKind, PercolateReason, Scope};
pub use marking::{
    AbortReason, CardCleaningReason, Counter, Ending, Figure, KickoffReason, LanguageMode,
    MarkingSnapshot, MarkingStats, Mode, TaxReport,
};
pub use mmu::{MmuReport, MmuTracker};
pub use name::Name;
pub use outputs::{Losses, Output, OutputId};
pub use pause::Pause;
pub use stall::Stall;
pub use steps::{Packet, Phase};
pub use work::{Attributes, Copied, Value, Work};
#[cfg(feature = "xml")]
pub use xml::{Children, VerboseXml};

/// Locks a mutex whose contents stay valid even if a holder panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

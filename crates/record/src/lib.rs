//! Records USDT probes through eBPF, without bpftrace or libbpf, and copies the records that
//! runtimes make themselves. It knows no runtime: it follows their [`Recipes`].
//!
//! [`record`] streams a capture, in the format of `gcscope-capture`, to a [`Sink`]. It works on
//! Linux only. [`list_file`] works everywhere.
//!
//! ```no_run
//! use std::fs::File;
//! use std::io::{self, Write};
//! use std::sync::atomic::AtomicBool;
//!
//! use gcscope_record::{Options, Sink, Target, record};
//!
//! struct ToFile(File);
//!
//! impl Sink for ToFile {
//!     fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
//!         self.0.write_all(bytes)
//!     }
//! }
//!
//! # let recipes = &[];
//! let target = Target::Command(["java", "-jar", "app.jar"].map(Into::into).into());
//! let mut sink = ToFile(File::create("app.gcs")?);
//! let outcome = record(&target, &Options::new(recipes), &mut sink, &AtomicBool::new(false))?;
//! println!("{} hits, {} lost", outcome.status.hits, outcome.status.lost_hits);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Elsewhere, only the listing of probes is used.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod catalog;
mod elf;
mod error;
#[cfg(target_os = "linux")]
mod linux;
mod listing;
mod measure;
mod operand;
mod options;
mod outcome;
mod pattern;
#[cfg(not(target_os = "linux"))]
mod unsupported;

use std::sync::atomic::AtomicBool;

pub use error::Error;
use gcscope_model::launch::Recipes;
#[cfg(target_os = "linux")]
use linux as system;
pub use listing::{ListedFile, ListedProbe, ListedRuntime, list_file, list_process};
pub use measure::{Allowance, Overrun, Usage, free_memory, measure};
pub use options::{Options, Target, Via};
pub use outcome::{Command, Outcome, Sink, Status};
pub use pattern::Pattern;
#[cfg(not(target_os = "linux"))]
use unsupported as system;

/// Records until the target ends or `stop` is set, and leaves the target as it found it.
///
/// An `Err` means that recording never began, and a command was not run. What goes wrong later is
/// in [`Outcome::failure`].
///
/// To follow a command it uses a thread of its own, and installs a handler for `SIGURG` that does
/// nothing.
pub fn record(
    target: &Target,
    options: &Options,
    sink: &mut dyn Sink,
    stop: &AtomicBool,
) -> Result<Outcome, Error> {
    system::record(target, options, sink, stop)
}

/// Does the work of an [`Options::helper`], if this process was started as one. It should then exit.
pub fn run_helper_if_asked(recipes: Recipes) -> bool {
    system::run_helper_if_asked(recipes)
}

/// Whether this process may record probes on this machine; if not, why.
pub fn check_probe_access() -> Result<(), Error> {
    system::check_probe_access()
}

/// The user and group ids of whoever ran this program through `sudo`.
#[doc(hidden)]
pub fn invoking_user() -> Option<(u32, u32)> {
    system::invoking_user()
}

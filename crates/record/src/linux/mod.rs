//! Recording on Linux.

mod bpf;
mod command;
mod files;
mod followed;
mod journal;
mod log;
mod probes;
mod procfs;
mod session;
mod sys;
mod texts;
mod tracer;

pub(crate) use command::invoking_user;
pub(crate) use files::binaries_of;
pub(crate) use log::run_guard_if_asked;
pub(crate) use session::record;
pub(crate) use sys::ptrace::try_wait;

use crate::{Error, Options};

pub(crate) fn check_probe_access() -> Result<(), Error> {
    bpf::Kernel::open(&Options { buffer_bytes: 0, ..Options::default() }).map(drop)
}

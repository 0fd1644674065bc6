//! Recording on Linux.

mod account;
mod bpf;
mod command;
mod files;
mod followed;
mod guard;
mod helper;
mod hook_log;
mod journal;
mod log;
mod machine;
mod measure;
mod mentions;
mod probes;
mod procfs;
mod relay;
mod scratch;
mod service;
mod session;
mod sys;
mod texts;
mod tracer;

pub(crate) use command::invoking_user;
pub(crate) use files::binaries_of;
pub(crate) use measure::{free_memory, measure};
pub(crate) use session::record;
pub(crate) use sys::ptrace::try_wait;

use gcscope_model::launch::Recipes;

use crate::{Error, Options};

pub(crate) fn check_probe_access() -> Result<(), Error> {
    bpf::Kernel::open(&Options { buffer_bytes: 0, ..Options::new(&[]) }).map(drop)
}

pub(crate) fn run_helper_if_asked(recipes: Recipes) -> bool {
    guard::run_if_asked(recipes).or_else(|| relay::run_if_asked(recipes)).is_some()
}

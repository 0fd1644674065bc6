//! Systems other than Linux, where nothing can be recorded.

use std::sync::atomic::AtomicBool;

use gcscope_capture::ExitStatus;
use gcscope_model::launch::Recipes;

use crate::elf::Binary;
use crate::{Allowance, Error, Options, Outcome, Sink, Target, Usage};

pub(crate) fn record(
    _: &Target,
    _: &Options,
    _: &mut dyn Sink,
    _: &AtomicBool,
) -> Result<Outcome, Error> {
    Err(Error::NotLinux)
}

pub(crate) fn check_probe_access() -> Result<(), Error> {
    Err(Error::NotLinux)
}

pub(crate) fn invoking_user() -> Option<(u32, u32)> {
    None
}

pub(crate) fn binaries_of(_pid: u32, _: Recipes) -> Result<Vec<std::rc::Rc<Binary>>, Error> {
    Err(Error::NotLinux)
}

pub(crate) fn try_wait(_pid: u32) -> Option<ExitStatus> {
    Some(ExitStatus::Unknown)
}

pub(crate) fn run_helper_if_asked(_: Recipes) -> bool {
    false
}

pub(crate) fn measure(_: std::process::Command, _: Allowance<'_>) -> Result<Usage, Error> {
    Err(Error::NotLinux)
}

pub(crate) fn free_memory() -> Result<u64, Error> {
    Err(Error::NotLinux)
}

//! `gcscope record` and `gcscope probes`, on programs that the tests build and start themselves.

mod binding;
mod harm;
mod hits;
mod jvms;
mod listing;
pub(crate) mod rig;
mod targets;

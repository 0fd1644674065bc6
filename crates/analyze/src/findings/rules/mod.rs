//! One file for each check.

pub(super) mod evacuation_failure;

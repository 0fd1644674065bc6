//! Reads a run's settings, and chooses new sizes for them, for the advice of every runtime.

use gcscope_model::figures::bytes;
pub(crate) use gcscope_model::sizing::{GIBIBYTE, MEBIBYTE, round_down, round_up};
use gcscope_model::{Change, RunInfo};

/// What follows `name` in the last option that begins with it.
pub(crate) fn value_of<'a>(name: &str, run: &'a RunInfo) -> Option<&'a str> {
    let mut known = run.implied_flags.iter().copied().chain(run.flags.iter().map(String::as_str));
    known.rfind(|flag| flag.starts_with(name)).map(|flag| &flag[name.len()..])
}

/// Whether the run is known to have an option that begins with `name`.
pub(crate) fn is_set(name: &str, run: &RunInfo) -> bool {
    value_of(name, run).is_some()
}

/// The value of an option such as `-XX:MetaspaceSize=64m` or `-XX:SurvivorRatio=8`.
pub(crate) fn number(name: &str, run: &RunInfo) -> Option<u64> {
    let value = value_of(name, run)?.to_ascii_lowercase();
    let shift = ['k', 'm', 'g', 't'].iter().position(|&unit| value.ends_with(unit));
    let digits = &value[..value.len() - usize::from(shift.is_some())];
    digits.parse::<u64>().ok()?.checked_mul(1 << shift.map_or(0, |index| 10 * (index + 1)))
}

/// Whether a heap of `size` would be large enough, against one of `now`, to make a difference.
pub(crate) fn is_a_gain(size: u64, now: Option<u64>) -> bool {
    now.is_none_or(|now| size >= now.saturating_add(now / 7))
}

/// `change` with the heap's limit raised from `now` to `wanted`, or to as much of that as there is
/// memory for. `reserve` is what the rest of the process needs of a memory, and `options` sets a limit.
pub(crate) fn raise_limit(
    change: Change,
    wanted: u64,
    now: Option<u64>,
    run: &RunInfo,
    reserve: fn(u64) -> u64,
    options: impl Fn(u64) -> String,
) -> Change {
    let room = run.memory_limit.map(|memory| round_down(memory.saturating_sub(reserve(memory))));
    let size = room.map_or(wanted, |room| wanted.min(room));
    if let Some(memory) = run.memory_limit.filter(|_| size < wanted && !is_a_gain(size, now)) {
        let needed = wanted.saturating_add(reserve(wanted.saturating_add(wanted / 3)));
        let action = format!(
            "Give the machine or container {} of memory, and then set {}. Its {} leave no room \
             for a larger heap",
            bytes(round_up(needed)),
            options(wanted).split(' ').next().unwrap_or_default(),
            bytes(memory)
        );
        return change.worded(action).costing("");
    }
    let cost = match now {
        Some(now) => format!("It takes up to {} more memory", bytes(size.saturating_sub(now))),
        None => "It takes more memory".to_owned(),
    };
    let check = if run.memory_limit.is_none() { ", so check that the machine has it" } else { "" };
    change.adding(options(size)).costing(cost + check)
}

/// A budget for new objects of about `factor` times `now`, and at most `max`. The runtime keeps
/// `copies` of it. `None` if there is no room for one that is half as large again.
pub(crate) fn young_budget(
    now: u64,
    factor: u32,
    max: u64,
    copies: u64,
    run: &RunInfo,
) -> Option<u64> {
    /// Less than this is too little for any busy program.
    const MIN: u64 = 32 * MEBIBYTE;
    let room = [run.memory_limit.map(|all| all / 4), run.heap_max.map(|heap| heap / 2)];
    let max = room.into_iter().flatten().map(|room| room / copies).fold(max, u64::min);
    let wanted = now.saturating_mul(factor.min(8).into()).max(MIN).checked_next_power_of_two()?;
    Some(1 << wanted.min(max).checked_ilog2()?).filter(|&size| size >= MEBIBYTE.max(now + now / 2))
}

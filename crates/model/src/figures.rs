//! Figures as people read them, shared by findings, advice and the renderers.

use crate::{MICROSECOND, MILLISECOND, Nanos, SECOND};

pub const MINUTE: Nanos = 60 * SECOND;
pub const HOUR: Nanos = 60 * MINUTE;

fn three_digits(value: f64) -> String {
    let decimals = if value.abs() >= 99.95 {
        0
    } else if value.abs() >= 9.995 {
        1
    } else {
        2
    };
    format!("{value:.decimals$}")
}

fn in_unit(nanos: Nanos) -> (f64, &'static str) {
    // Each limit is where rounding to three digits would reach the next unit.
    let (unit, name) = match nanos {
        ..999_500 => (MICROSECOND, "µs"),
        999_500..999_500_000 => (MILLISECOND, "ms"),
        _ if nanos < 1000 * SECOND => (SECOND, "s"),
        _ if nanos < 2 * HOUR => (MINUTE, "min"),
        _ if nanos < 100 * HOUR => (HOUR, "h"),
        _ => (24 * HOUR, "days"),
    };
    (nanos as f64 / unit as f64, name)
}

/// A measured duration, to three digits.
pub fn duration(nanos: Nanos) -> String {
    let (value, unit) = in_unit(nanos);
    if nanos == 0 { "0 ms".to_owned() } else { format!("{} {unit}", three_digits(value)) }
}

/// A chosen duration, such as a window, with all of its digits and no more.
pub fn setting(nanos: Nanos) -> String {
    let (value, unit) =
        if nanos >= SECOND { (nanos as f64 / SECOND as f64, "s") } else { in_unit(nanos) };
    format!("{value} {unit}")
}

pub fn bytes(bytes: u64) -> String {
    byte_amount(bytes as f64)
}

fn byte_amount(mut value: f64) -> String {
    for unit in ["B", "KiB", "MiB", "GiB"] {
        if value < 1024.0 {
            return if unit == "B" {
                format!("{value:.0} B")
            } else {
                format!("{} {unit}", three_digits(value))
            };
        }
        value /= 1024.0;
    }
    format!("{} TiB", three_digits(value))
}

/// A rate, in a period long enough to give at least a mebibyte where one does.
pub fn byte_rate(per_second: f64) -> String {
    let periods = [(1.0, "s"), (60.0, "min")];
    let fitting = periods
        .into_iter()
        .find(|(seconds, _)| per_second * seconds >= f64::from(1 << 20) || per_second == 0.0);
    let (seconds, period) = fitting.unwrap_or((3600.0, "h"));
    format!("{}/{period}", byte_amount(per_second * seconds))
}

/// A share from 0 to 1, with enough digits that only none reads as 0% and only all as 100%.
pub fn percent(share: f64) -> String {
    let distance = share.min(1.0 - share) * 100.0;
    match (1..=4).find(|&decimals| distance >= 10_f64.powi(-decimals)) {
        _ if distance <= 0.0 => format!("{:.0}%", share * 100.0),
        Some(decimals) => format!("{:.*}%", decimals as usize, share * 100.0),
        None if share < 0.5 => "<0.0001%".to_owned(),
        None => ">99.9999%".to_owned(),
    }
}

/// A share from 0 to 1, where a fraction of a percent makes no difference.
pub fn whole_percent(share: f64) -> String {
    if share < 0.01 { percent(share) } else { format!("{:.0}%", share * 100.0) }
}

/// A quota that is given in thousandths of a CPU: `0.2 CPUs` or `1 CPU`.
pub fn cpus(millicpus: u64) -> String {
    format!("{} CPU{}", millicpus as f64 / 1000.0, if millicpus == 1000 { "" } else { "s" })
}

/// `once`, `twice` or `3 times`.
pub fn times(number: u64) -> String {
    match number {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => counted(number, "time"),
    }
}

/// With commas between thousands.
pub fn count(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 pause` or `2 pauses`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

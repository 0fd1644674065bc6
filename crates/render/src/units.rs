//! Figures, times and places as people read them.

use std::borrow::Cow;

use gcscope_model::{Clock, MICROSECOND, MILLISECOND, Nanos, Place, Position, SECOND, Trace};
use jiff::Timestamp;
use jiff::tz::Offset;

const MINUTE: Nanos = 60 * SECOND;
const HOUR: Nanos = 60 * MINUTE;

/// Whether a terminal would act on `character`, or reorder the text around it.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with control codes written out, such as `\u{1b}`, so that it is safe to print.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let shown = |character: char| {
        if is_unprintable(character) {
            character.escape_default().to_string()
        } else {
            character.into()
        }
    };
    text.chars().map(shown).collect::<String>().into()
}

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
        _ => (HOUR, "h"),
    };
    (nanos as f64 / unit as f64, name)
}

/// A measured duration, to three digits.
pub(crate) fn duration(nanos: Nanos) -> String {
    let (value, unit) = in_unit(nanos);
    if nanos == 0 { "0 ms".to_owned() } else { format!("{} {unit}", three_digits(value)) }
}

/// A chosen duration, such as a window, with all of its digits and no more.
pub(crate) fn setting(nanos: Nanos) -> String {
    let (value, unit) =
        if nanos >= SECOND { (nanos as f64 / SECOND as f64, "s") } else { in_unit(nanos) };
    format!("{value} {unit}")
}

pub(crate) fn bytes(bytes: u64) -> String {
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
pub(crate) fn byte_rate(per_second: f64) -> String {
    let periods = [(1.0, "s"), (60.0, "min")];
    let fitting = periods
        .into_iter()
        .find(|(seconds, _)| per_second * seconds >= f64::from(1 << 20) || per_second == 0.0);
    let (seconds, period) = fitting.unwrap_or((3600.0, "h"));
    format!("{}/{period}", byte_amount(per_second * seconds))
}

/// A share from 0 to 1, with enough digits that only none reads as 0% and only all as 100%.
pub(crate) fn percent(share: f64) -> String {
    let distance = share.min(1.0 - share) * 100.0;
    match (1..=4).find(|&decimals| distance >= 10_f64.powi(-decimals)) {
        _ if distance <= 0.0 => format!("{:.0}%", share * 100.0),
        Some(decimals) => format!("{:.*}%", decimals as usize, share * 100.0),
        None if share < 0.5 => "<0.0001%".to_owned(),
        None => ">99.9999%".to_owned(),
    }
}

/// With commas between thousands.
pub(crate) fn count(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 pause` or `2 pauses`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// An instant as a date and time in the input's own zone, if the input has dates.
pub(crate) fn wall_time(trace: &Trace, time: Nanos) -> Option<String> {
    let in_force = trace.anchors.partition_point(|anchor| anchor.time <= time).saturating_sub(1);
    let anchor = trace.anchors.get(in_force)?;
    let instant = Timestamp::from_nanosecond(anchor.unix_at(time).into()).ok()?;
    Some(match anchor.utc_offset {
        Some(seconds) => {
            format!("{:.3}", instant.display_with_offset(Offset::from_seconds(seconds).ok()?))
        }
        None => format!("{:.3}", Offset::UTC.to_datetime(instant)),
    })
}

/// An instant in a form that `--from` takes back.
pub(crate) fn instant(trace: &Trace, time: Nanos) -> String {
    let seconds = |nanos: Nanos| {
        let millis = nanos.saturating_add(MILLISECOND / 2) / MILLISECOND;
        match millis / 1000 {
            ..3600 => format!("{:.3}s", nanos as f64 / SECOND as f64),
            whole => format!(
                "{}h{:02}m{:02}.{:03}s",
                whole / 3600,
                whole / 60 % 60,
                whole % 60,
                millis % 1000
            ),
        }
    };
    let since_first = || {
        format!("+{}", seconds(time.saturating_sub(trace.info.span.map_or(0, |span| span.start))))
    };
    match trace.info.clock {
        Some(Clock::Uptime) => seconds(time),
        _ => wall_time(trace, time).unwrap_or_else(since_first),
    }
}

/// When a run begins and ends, in the form that bounds take; `None` without timestamps.
pub fn describe_span(trace: &Trace) -> Option<String> {
    trace.info.span.map(|span| between(trace, span.start, span.end))
}

pub(crate) fn between(trace: &Trace, start: Nanos, end: Nanos) -> String {
    let ends = format!("{} to {}", instant(trace, start), instant(trace, end));
    match (trace.info.clock, wall_time(trace, start)) {
        (Some(Clock::Uptime), Some(date)) => format!("uptime {ends}, from {date}"),
        (Some(Clock::Uptime), None) => format!("uptime {ends}"),
        _ => ends,
    }
}

/// `line 12` in a run that has one file, which the heading names; otherwise as [`file_position`].
pub(crate) fn position(trace: &Trace, position: Position) -> String {
    match position.place() {
        _ if trace.sources.len() > 1 => file_position(trace, position),
        Place::Line(line) => format!("line {line}"),
        Place::Byte(offset) => format!("byte {offset}"),
    }
}

/// `gc.log:12` for a line, `app.jfr@4096` for a byte. The heading gives the directory.
pub(crate) fn file_position(trace: &Trace, position: Position) -> String {
    let file_name = |source| trace.text(source).rsplit(['/', '\\']).next().unwrap_or_default();
    let own = position.source();
    let ambiguous =
        trace.sources.iter().any(|&other| other != own && file_name(other) == file_name(own));
    let name = if ambiguous { trace.text(own) } else { file_name(own) };
    match position.place() {
        Place::Line(line) => format!("{name}:{line}"),
        Place::Byte(offset) => format!("{name}@{offset}"),
    }
}

/// One block for each share from 0 to 1, and a space for each that is unknown.
pub(crate) fn sparkline(shares: impl Iterator<Item = Option<f64>>) -> String {
    const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    shares.map(|share| share.map_or(' ', |share| BLOCKS[((share * 8.0) as usize).min(7)])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_never_round_up_past_their_unit() {
        let shown = [9_000, 999_499, 999_500, 34_409_000, 99_960_000, 1_502_000_000, 3 * HOUR]
            .map(duration);
        assert_eq!(
            shown,
            ["9.00 µs", "999 µs", "1.00 ms", "34.4 ms", "100 ms", "1.50 s", "3.00 h"]
        );
    }

    #[test]
    fn only_all_reads_as_a_hundred_percent() {
        let shown = [0.0, 1e-9, 0.00004, 0.41, 0.9996, 1.0 - 1e-9, 1.0].map(percent);
        assert_eq!(shown, ["0%", "<0.0001%", "0.004%", "41.0%", "99.96%", ">99.9999%", "100%"]);
    }

    #[test]
    fn slow_rates_take_a_longer_period() {
        assert_eq!(
            [3.0e8, 5.0e4, 100.0].map(byte_rate),
            ["286 MiB/s", "2.86 MiB/min", "352 KiB/h"]
        );
        assert_eq!(count(1_234_567), "1,234,567");
    }

    #[test]
    fn control_codes_are_written_out() {
        assert_eq!(printable("a\x1b[2J\u{9b}\u{202e}é\n"), r"a\u{1b}[2J\u{9b}\u{202e}é\n");
    }
}

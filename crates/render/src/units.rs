//! Figures, times and places as people read them.

use std::borrow::Cow;

pub(crate) use gcscope_analyze::figures::*;
use gcscope_model::{Clock, MILLISECOND, Nanos, Place, Position, SECOND, Trace};
use jiff::Timestamp;
use jiff::tz::Offset;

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

/// A chosen share, such as a limit, with all of its digits and no more.
pub(crate) fn chosen_percent(share: f64) -> String {
    format!("{}%", (share * 1e10).round() / 1e8)
}

/// CPU time over elapsed time.
pub(crate) fn cores(cores: f64) -> String {
    format!("{cores:.*} cores", if cores < 0.1 { 4 } else { 2 })
}

/// `p99.9` for 999 thousandths.
pub(crate) fn percentile(thousandths: u16) -> String {
    format!("p{}", f64::from(thousandths) / 10.0)
}

/// An instant as a date and time in the input's own zone, if the input has dates.
pub(crate) fn wall_time(trace: &Trace, time: Nanos) -> Option<String> {
    let anchor = trace.anchor_at(time)?;
    let instant = Timestamp::from_nanosecond(anchor.unix_at(time).into()).ok()?;
    Some(match anchor.utc_offset {
        Some(seconds) => {
            format!("{:.3}", instant.display_with_offset(Offset::from_seconds(seconds).ok()?))
        }
        None => format!("{:.3}", Offset::UTC.to_datetime(instant)),
    })
}

/// An instant in a form that `--from` takes back.
pub fn instant(trace: &Trace, time: Nanos) -> String {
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

    const MINUTE: Nanos = 60 * SECOND;
    const HOUR: Nanos = 60 * MINUTE;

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

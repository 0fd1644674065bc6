//! Durations, instants and pause goals as they are typed.

use gcscope::analysis::Bound;
use gcscope::model::{MAX_TIME, Nanos, PauseGoal};
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};

fn in_range(nanos: i128) -> Option<Nanos> {
    Nanos::try_from(nanos).ok().filter(|nanos| (0..MAX_TIME).contains(nanos))
}

fn duration(text: &str) -> Option<Nanos> {
    // jiff would read a time of day as hours, minutes and seconds.
    let span: Span = text.parse().ok().filter(|_| !text.contains(':'))?;
    in_range(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_nanos())
}

/// A duration above zero, with its unit.
pub(crate) fn length(text: &str) -> Result<Nanos, String> {
    duration(text.trim()).filter(|&nanos| nanos > 0).ok_or_else(|| {
        "expected a duration above zero with its unit, such as 500us, 20ms, 1.5s or 5m".to_owned()
    })
}

/// Bytes, from a mebibyte. Units are powers of 1024, as runtimes' options have them.
pub(crate) fn size(text: &str) -> Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text.trim()).ok();
    let bytes = bytes.filter(|bytes| (1 << 20..1 << 56).contains(bytes));
    bytes.ok_or_else(|| "expected a size with its unit, such as 512m, 1.5g or 2GiB".to_owned())
}

pub(crate) fn pause_goal(text: &str) -> Result<PauseGoal, String> {
    let (max, slice) = text.split_once('/').ok_or("expected MAX/SLICE, such as 20ms/100ms")?;
    PauseGoal::new(length(max)?, length(slice)?)
        .ok_or_else(|| "MAX must not be longer than SLICE".to_owned())
}

/// `5%` or `0.05`. A bare `5` could mean either five times or five percent, and is refused.
pub(crate) fn share(text: &str) -> Result<f64, String> {
    ratio(text).filter(|&share| share <= 1.0).ok_or_else(|| {
        "expected a share from 0 to 1, or a percentage with its sign, such as 0.05 or 5%".to_owned()
    })
}

fn ratio(text: &str) -> Option<f64> {
    let text = text.trim();
    // Moving the point keeps 99.9% and 0.999 the same number, which dividing would not.
    let decimal =
        text.strip_suffix('%').map_or(text.to_owned(), |percent| format!("{}e-2", percent.trim()));
    decimal.parse().ok().filter(|ratio: &f64| ratio.is_finite() && ratio.is_sign_positive())
}

/// As [`share`], but above zero, and a percentage may be any.
pub(crate) fn change(text: &str) -> Result<f64, String> {
    ratio(text).filter(|&change| change > 0.0 && (change < 1.0 || text.contains('%'))).ok_or_else(
        || {
            "expected a percentage above zero with its sign, such as 10%, or a share such as 0.1"
                .to_owned()
        },
    )
}

pub(crate) fn bound(text: &str) -> Result<Bound, String> {
    let text = text.trim();
    let elapsed = || duration(text).or_else(|| duration(&format!("{text}s")));
    let instant = || in_range(text.parse::<Timestamp>().ok()?.as_nanosecond());
    let local =
        || in_range(Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok()?.as_nanosecond());
    // jiff would accept a zone after a time of day, and ignore it.
    let time_of_day = || {
        let plain = text.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
        let padded = if text.find(':')? == 1 { format!("0{text}") } else { text.to_owned() };
        in_range(
            padded
                .parse::<Time>()
                .ok()
                .filter(|_| plain)?
                .duration_since(Time::midnight())
                .as_nanos(),
        )
    };
    (elapsed().map(Bound::Elapsed))
        .or_else(|| instant().map(Bound::Instant))
        .or_else(|| local().map(Bound::Local))
        .or_else(|| time_of_day().map(Bound::TimeOfDay))
        .ok_or_else(|| "expected an uptime (90s, 1h30m), a time of day (14:05) or a date and time (2026-03-01T14:05:00+01:00)".to_owned())
}

#[cfg(test)]
mod tests {
    use gcscope::model::{MILLISECOND, SECOND};

    use super::*;

    #[test]
    fn bounds_take_every_form_that_reports_print() {
        assert_eq!(bound("1.250s"), Ok(Bound::Elapsed(1250 * MILLISECOND)));
        assert_eq!(bound("+1.250s"), bound("1.25"));
        assert_eq!(bound("25h30m00.000s"), bound("1d1h30m"));
        assert_eq!(bound("1d1h30m"), Ok(Bound::Elapsed(91_800 * SECOND)));
        assert_eq!(bound("1970-01-01T05:31:00.000+0530"), Ok(Bound::Instant(60 * SECOND)));
        assert_eq!(bound("1970-01-01 00:02"), Ok(Bound::Local(120 * SECOND)));
        assert_eq!(bound("1:02:03.5"), Ok(Bound::TimeOfDay(3_723_500 * MILLISECOND)));
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        assert!(["14:05+02:00", "-5s", "1mo", "yesterday"].iter().all(|text| bound(text).is_err()));
        assert!(["5", "101%", "-0.1", "nan", "%"].iter().all(|text| share(text).is_err()));
        assert!(["1", "10", "0%", "inf"].iter().all(|text| change(text).is_err()));
        assert!(["100", "0ms"].iter().all(|text| length(text).is_err()));
        assert!(["20ms", "100ms/20ms", "20/100"].iter().all(|text| pause_goal(text).is_err()));
    }
}

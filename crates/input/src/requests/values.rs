//! Times and durations in all the ways that they are written.

use gcscope_model::figures::{count, counted};
use gcscope_model::{MAX_TIME, MICROSECOND, MILLISECOND, Nanos, Request, Requests, SECOND, Stamp};

use super::Problem;
use crate::text::calendar::{Calendar, WallTime};
use crate::text::cursor::Cursor;

const UNITS: [(Nanos, &str); 4] = [
    (SECOND, "seconds"),
    (MILLISECOND, "milliseconds"),
    (MICROSECOND, "microseconds"),
    (1, "nanoseconds"),
];
/// A count since the epoch that gives a date outside 2001 to 2096 is something else.
const EPOCH_SECONDS: std::ops::Range<u64> = 1_000_000_000..4_000_000_000;
const MAX_DURATION: Nanos = 86_400 * SECOND;

/// Gathers requests, before the unit of their durations is known.
#[derive(Default)]
pub(super) struct Collector {
    times: Vec<Nanos>,
    durations: Vec<f64>,
    /// The unit that the format or the name of the field gives.
    pub(super) unit: Option<Nanos>,
    /// The durations carried their own units, and are in nanoseconds.
    have_own_units: bool,
    /// They are an access log's whole numbers, which are never seconds or nanoseconds.
    pub(super) are_of_server: bool,
    pub(super) stamp: Option<Stamp>,
    utc_offset: Option<i32>,
    /// How many lines held no request, and the first of them.
    pub(super) skipped: (u64, Option<u64>),
    pub(super) notes: Vec<String>,
    calendar: Calendar,
    /// The last time in the Common Log Format, which most lines repeat.
    last: (Vec<u8>, Option<WallTime>),
}

impl Collector {
    pub(super) fn is_empty(&self) -> bool {
        self.times.is_empty()
    }

    pub(super) fn skip(&mut self, line: u64) {
        self.skipped = (self.skipped.0 + 1, self.skipped.1.or(Some(line)));
    }

    /// `None` if either cannot be read, or is not written as those before it were.
    pub(super) fn add(&mut self, time: WallTime, duration: &[u8]) -> Option<()> {
        let (duration, has_unit) = match duration.last()? {
            b's' => (with_unit(duration)? as f64, true),
            _ => (number(duration)?, false),
        };
        if self.is_empty() {
            (self.utc_offset, self.have_own_units) = (time.utc_offset, has_unit);
        }
        let is_alike = (self.utc_offset.is_some(), self.have_own_units)
            == (time.utc_offset.is_some(), has_unit);
        is_alike.then(|| {
            self.times.push(time.unix);
            self.durations.push(duration);
        })
    }

    /// ISO 8601, the Common Log Format, or a count since the epoch in any unit.
    pub(super) fn time(&mut self, text: &[u8]) -> Option<WallTime> {
        match text {
            [_, _, _, _, b'-', ..] => self.calendar.parse(text).or_else(|| unusual_date(text)),
            [_, _, b'/', ..] | [_, _, _, _, b'/', ..] => {
                if self.last.0 != text {
                    self.last = (text.to_vec(), unusual_date(text));
                }
                self.last.1
            }
            _ => since_epoch(text),
        }
    }

    pub(super) fn finish(mut self, given_unit: Option<Nanos>) -> Result<Requests, Problem> {
        if self.durations.iter().all(|&duration| duration == 0.0) {
            return Err(Problem::CoarseUnit);
        }
        let unit = match given_unit.or(self.unit) {
            _ if self.have_own_units => 1,
            Some(unit) => unit,
            None => self.only_plausible_unit()?,
        };
        let durations =
            self.durations.iter().map(|duration| (duration * unit as f64).round() as Nanos);
        let rows =
            self.times.iter().zip(durations).map(|(&time, duration)| Request { time, duration });
        let mut rows: Vec<_> = rows.filter(|request| request.duration <= MAX_DURATION).collect();
        rows.sort_by_key(|request| request.time);
        let absurd = (self.times.len() - rows.len()) as u64;
        if absurd > 0 {
            self.notes
                .push(format!("Left out as longer than a day: {}.", counted(absurd, "request")));
        }
        if let (lines, Some(first)) = self.skipped {
            let lines = counted(lines, "line");
            self.notes
                .push(format!("Left out as no request: {lines}, from line {}.", count(first)));
        }
        let divides = |step: &Nanos| rows.iter().all(|request| request.time % step == 0);
        let resolution = [SECOND, MILLISECOND].into_iter().find(divides).unwrap_or(0);
        let Self { stamp, utc_offset, notes, .. } = self;
        Ok(Requests { rows, stamp, resolution, utc_offset, notes, given_zone: None })
    }

    /// Most units would make the requests absurdly quick, or longer than the file covers.
    fn only_plausible_unit(&mut self) -> Result<Nanos, Problem> {
        let mut sorted = self.durations.clone();
        let [low, median, high] = [0.01, 0.5, 0.99].map(|share| {
            let rank = (sorted.len() as f64 * share) as usize;
            *sorted.select_nth_unstable_by(rank, f64::total_cmp).1
        });
        let longest = sorted.iter().copied().fold(0.0, f64::max);
        let are_whole = sorted.iter().all(|duration| duration.fract() == 0.0);
        let covered = self.times.iter().max().unwrap_or(&0) - self.times.iter().min().unwrap_or(&0);
        let is_plausible = |&&(unit, _): &&(Nanos, &str)| {
            let is_at_least = |value: f64, least: Nanos| value * unit as f64 >= least as f64;
            // Whole milliseconds round a quick request down to 0.
            let is_rounded = are_whole && unit == MILLISECOND;
            !(unit == SECOND && are_whole || self.are_of_server && unit == 1)
                && (is_rounded
                    || is_at_least(low, 10 * MICROSECOND) && is_at_least(median, 50 * MICROSECOND))
                && !is_at_least(high, 60 * SECOND)
                && !is_at_least(longest, covered + 10 * SECOND)
        };
        match UNITS.iter().filter(is_plausible).collect::<Vec<_>>()[..] {
            [&(unit, name)] => {
                self.notes
                    .push(format!("The durations have no unit. They make sense only as {name}."));
                Ok(unit)
            }
            _ => Err(Problem::UnclearUnit(median)),
        }
    }
}

pub(super) fn number(text: &[u8]) -> Option<f64> {
    text.first().filter(|first| first.is_ascii_digit())?;
    let text = str::from_utf8(text).ok()?;
    // Spreadsheets in many countries write a decimal comma.
    text.parse()
        .or_else(|_| text.replacen(',', ".", 1).parse())
        .ok()
        .filter(|it: &f64| it.is_finite())
}

pub(super) fn with_unit(text: &[u8]) -> Option<Nanos> {
    match text.strip_suffix("µs".as_bytes()) {
        Some(digits) => Cursor(digits).decimal(MICROSECOND),
        None => Cursor(text).duration(),
    }
}

pub(super) fn since_epoch(text: &[u8]) -> Option<WallTime> {
    let whole = Cursor(text).integer()?;
    let is_date = |unit: Nanos| EPOCH_SECONDS.contains(&(whole / (SECOND / unit).unsigned_abs()));
    let (unit, _) = UNITS.into_iter().find(|&(unit, _)| is_date(unit))?;
    let mut rest = Cursor(text);
    rest.integer();
    let fraction = match rest.0 {
        [] => 0.0,
        [b'.' | b',', digits @ ..] => number(digits)? / 10_f64.powi(digits.len() as i32),
        _ => return None,
    };
    let unix = whole.cast_signed() * unit + (fraction * unit as f64).round() as Nanos;
    (unix < MAX_TIME).then_some(WallTime { unix, utc_offset: Some(0) })
}

/// `31/Dec/2026:08:07:01 +0000`, JMeter's `2026/12/31 08:07:01.250`, or a zone after a space.
fn unusual_date(text: &[u8]) -> Option<WallTime> {
    let formats = ["%d/%b/%Y:%T%.f %z", "%d/%b/%Y:%T%.f", "%Y/%m/%d %T%.f", "%F %T%.f %z"];
    let found = formats.iter().find_map(|format| jiff::fmt::strtime::parse(format, text).ok())?;
    let offset = found.offset().unwrap_or(jiff::tz::Offset::UTC);
    let unix = offset.to_timestamp(found.to_datetime().ok()?).ok()?.as_nanosecond();
    let unix = Nanos::try_from(unix).ok().filter(|unix| (0..MAX_TIME).contains(unix))?;
    Some(WallTime { unix, utc_offset: found.offset().map(|offset| offset.seconds()) })
}

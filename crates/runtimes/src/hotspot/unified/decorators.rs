//! The bracketed fields before each message. Any subset occurs, always in HotSpot's one order.

use gcscope_model::{Clock, GcId, MILLISECOND, Nanos, SECOND};
use memchr::memchr_iter;

use gcscope_input::text::cursor::{Cursor, after, find_either_near, find_near};

/// A count of milliseconds past this (30 years) is since the epoch, not since the JVM started.
const LONGEST_UPTIME: Nanos = 30 * 365 * 86_400 * SECOND;
/// Bounds the search of a program's line that is full of brackets.
const MAX_TRIES: usize = 32;

/// The tag sets that the reader tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tags {
    Gc,
    Start,
    Phases,
    PhasesStart,
    Heap,
    Cpu,
    Marking,
    Mmu,
    Age,
    Init,
    Exit,
    Stats,
    OtherGc,
    Safepoint,
    NotGc,
}

impl Tags {
    /// GC's tags at the start of `text`, and what follows their padding and closing bracket.
    #[inline(always)]
    pub(super) fn split_gc(text: &[u8]) -> Option<(Self, &[u8])> {
        let rest = text.strip_prefix(b"gc")?;
        let (subtags, padded) = rest.split_at(find_either_near(rest, b' ', b']')?);
        Some((Self::after_gc(subtags)?, &padded[find_near(padded, b']')? + 1..]))
    }

    #[inline]
    fn of_gc_or_safepoint(text: &[u8]) -> Option<Self> {
        match text {
            b"safepoint" => Some(Self::Safepoint),
            _ => Self::after_gc(text.strip_prefix(b"gc")?),
        }
    }

    #[inline(always)]
    fn after_gc(subtags: &[u8]) -> Option<Self> {
        let [b',', subtags @ ..] = subtags else { return subtags.is_empty().then_some(Self::Gc) };
        Some(match subtags {
            b"start" => Self::Start,
            b"phases" => Self::Phases,
            b"phases,start" => Self::PhasesStart,
            b"heap" | b"metaspace" => Self::Heap,
            b"cpu" => Self::Cpu,
            b"marking" => Self::Marking,
            b"mmu" => Self::Mmu,
            b"age" | b"reloc" => Self::Age,
            b"init" | b"heap,coops" => Self::Init,
            b"exit" | b"heap,exit" => Self::Exit,
            b"stats" => Self::Stats,
            _ => Self::OtherGc,
        })
    }
}

/// Which decorators a line has, as far as that can be told. It is the same all through one output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) count: usize,
    date_length: Option<usize>,
    uptime_and_level: (bool, bool),
}

/// A line's decorators, its GC id and its message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry<'a> {
    /// How many decorators there are.
    pub(super) count: usize,
    pub(super) date: Option<&'a [u8]>,
    pub(super) since_epoch: Option<Nanos>,
    pub(super) uptime: Option<Nanos>,
    /// `timenanos`, or an `uptimenanos` that stands alone and so looks the same.
    pub(super) nanos: Option<Nanos>,
    /// The first of `pid` and `tid`.
    pub(super) number: Option<u64>,
    /// Both are present, so `number` is the pid.
    pub(super) number_is_pid: bool,
    /// Whether the level is debug or trace, if it is given.
    pub(super) verbose: Option<bool>,
    pub(super) tags: Option<Tags>,
    pub(super) id: Option<GcId>,
    pub(super) text: &'a [u8],
}

/// Where the parts of a line begin, as distances from its end.
pub(super) struct Offsets {
    pub(super) last_decorator: usize,
    /// The text with its GC id.
    pub(super) message: usize,
    pub(super) text: usize,
}

impl<'a> Entry<'a> {
    /// `None` if the line opens with brackets that cannot be decorators.
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        let mut entry = Self::default();
        entry.fill(line).map(|_| entry)
    }

    /// Parses into a default entry, for callers that cannot afford to move one on every line.
    #[inline(always)]
    pub(super) fn fill(&mut self, line: &'a [u8]) -> Option<Offsets> {
        let (mut rest, mut last_decorator) = (line, line.len());
        while let [b'[', inside @ ..] = rest {
            (self.count, last_decorator) = (self.count + 1, rest.len());
            rest = match self.decorate_as_default(inside) {
                Some(rest) => rest,
                None => {
                    let end = find_near(inside, b']')?;
                    self.decorate(inside[..end].trim_ascii_end())?;
                    &inside[end + 1..]
                }
            };
        }
        if self.count > 0 && !rest.is_empty() {
            rest = rest.strip_prefix(b" ")?;
        }
        let message = rest.len();
        if let Some((id, text)) = split_id(rest) {
            (self.id, rest) = (Some(id), text);
        }
        self.text = rest.trim_ascii_end();
        Some(Offsets { last_decorator, message, text: rest.len() })
    }

    /// Finds a decorated entry after other text, as when the program printed half a line.
    pub(super) fn embedded_in(line: &'a [u8]) -> Option<Self> {
        let mut entries = memchr_iter(b'[', line)
            .take(MAX_TRIES)
            .filter_map(|at| Some((at, Self::parse(&line[at..])?)));
        let (at, entry) = entries.find(|(_, entry)| entry.is_about_gc())?;
        // Straight after another bracket, it is the rest of a line whose timestamp was cut off.
        (entry.clock().is_some() || !line[..at].ends_with(b"]")).then_some(entry)
    }

    /// The entry that `line` is or, if that could be a program's, one embedded in it.
    pub(super) fn anywhere_in(line: &'a [u8]) -> Option<Self> {
        let whole = Self::parse(line);
        whole.filter(Self::is_unmistakable).or_else(|| Self::embedded_in(line)).or(whole)
    }

    /// The steadiest clock among the decorators.
    #[inline]
    pub(super) fn clock(&self) -> Option<Clock> {
        if self.uptime.is_some() {
            Some(Clock::Uptime)
        } else if self.nanos.is_some() {
            Some(Clock::Monotonic)
        } else {
            (self.date.is_some() || self.since_epoch.is_some()).then_some(Clock::Wall)
        }
    }

    #[inline]
    pub(super) fn layout(&self) -> Layout {
        let uptime_and_level = (self.uptime.is_some(), self.verbose.is_some());
        Layout { count: self.count, date_length: self.date.map(<[u8]>::len), uptime_and_level }
    }

    /// Whether it has a GC id, or GC's tags with more than a program's own `[gc]` would have.
    pub(super) fn is_about_gc(&self) -> bool {
        let is_decorated = self.clock().is_some() || self.verbose.is_some();
        self.id.is_some() || self.has_gc_tags() && (is_decorated || self.tags != Some(Tags::Gc))
    }

    fn has_gc_tags(&self) -> bool {
        self.tags.is_some_and(|tags| tags != Tags::NotGc)
    }

    /// Whether the tags are `tags`, or are not given and so might be.
    #[inline]
    pub(super) fn may_be(&self, tags: Tags) -> bool {
        self.tags.is_none_or(|own| own == tags)
    }

    /// Whether the decorators or the id are such as only HotSpot writes.
    #[inline]
    pub(super) fn is_unmistakable(&self) -> bool {
        self.id.is_some() || self.has_gc_tags() || self.uptime.is_some() && self.verbose.is_some()
    }

    /// A short cut through the `uptime`, `level` and `tags` that most lines of most logs have.
    #[inline(always)]
    fn decorate_as_default(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        if let Some(rest) = text.strip_prefix(b"info]") {
            self.verbose = Some(false);
            return Some(rest);
        }
        if let Some((tags, rest)) = Tags::split_gc(text) {
            self.tags = Some(tags);
            return Some(rest);
        }
        let mut cursor = Cursor(text);
        let seconds = cursor
            .narrow::<u32>()
            .map(Nanos::from)
            .filter(|&seconds| seconds < LONGEST_UPTIME / SECOND)?;
        let [
            b'.' | b',',
            tenths @ b'0'..=b'9',
            hundredths @ b'0'..=b'9',
            thousandths @ b'0'..=b'9',
            b's',
            b']',
            rest @ ..,
        ] = cursor.0
        else {
            return None;
        };
        let millis = [tenths, hundredths, thousandths]
            .iter()
            .fold(0, |value, &digit| value * 10 + Nanos::from(digit - b'0'));
        self.uptime.get_or_insert(seconds * SECOND + millis * MILLISECOND);
        Some(rest)
    }

    #[inline]
    fn decorate(&mut self, field: &'a [u8]) -> Option<()> {
        match field {
            [b'0'..=b'9', ..] if self.number_or_time(field).is_some() => {}
            b"info" | b"warning" | b"error" => self.verbose = Some(false),
            b"debug" | b"trace" => self.verbose = Some(true),
            _ => match Tags::of_gc_or_safepoint(field) {
                Some(tags) => self.tags = Some(tags),
                None if field.contains(&b' ') || field.contains(&b'[') => return None,
                None if self.verbose.is_some() || field.contains(&b',') => {
                    self.tags = Some(Tags::NotGc);
                }
                // A host name, or a lone tag where no level marks it as one.
                None => {}
            },
        }
        Some(())
    }

    #[inline]
    fn number_or_time(&mut self, field: &'a [u8]) -> Option<()> {
        match field {
            [_, _, _, _, b'-', _, _, b'-', _, _, b'T', ..] => {
                // `time` comes before `utctime`, and knows the zone.
                self.date.get_or_insert(field);
            }
            [.., b's'] => {
                let mut cursor = Cursor(field);
                let time = cursor.duration().filter(|_| cursor.0.is_empty())?;
                if field.ends_with(b"ns") {
                    let agrees =
                        self.uptime.is_some_and(|uptime| (uptime - time).abs() <= 2 * MILLISECOND);
                    *(if agrees || self.nanos.is_some() {
                        &mut self.uptime
                    } else {
                        &mut self.nanos
                    }) = Some(time);
                } else if time > LONGEST_UPTIME {
                    self.since_epoch = Some(time);
                } else {
                    self.uptime.get_or_insert(time);
                }
            }
            _ => {
                let mut cursor = Cursor(field);
                let number = cursor.integer().filter(|_| cursor.0.is_empty())?;
                self.number_is_pid = self.number.is_some();
                self.number.get_or_insert(number);
            }
        }
        Some(())
    }
}

#[inline(always)]
fn split_id(text: &[u8]) -> Option<(GcId, &[u8])> {
    let mut cursor = after(text, b"GC(")?;
    let id = cursor.long_integer()?.try_into().ok()?;
    cursor.eat(b") ")?;
    Some((GcId(id), cursor.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Entry<'_> {
        Entry::parse(line.as_bytes()).unwrap()
    }

    #[test]
    fn look_alike_decorators_are_told_apart() {
        let all = parse(
            "[2026-12-25T13:01:27.355+0100][2026-12-25T12:01:27.355+0000][0.005s][1798200087355ms]\
             [5ms][357939321060ns][5188469ns][0vm][3649][3650 ][info][gc,init ] GC(7) text",
        );
        assert_eq!(all.date, Some(&b"2026-12-25T13:01:27.355+0100"[..]));
        assert_eq!(all.since_epoch, Some(1_798_200_087_355 * MILLISECOND));
        assert_eq!((all.uptime, all.nanos), (Some(5_188_469), Some(357_939_321_060)));
        assert_eq!((all.number, all.number_is_pid), (Some(3649), true));
        assert_eq!((all.tags, all.id, all.text), (Some(Tags::Init), Some(GcId(7)), &b"text"[..]));
    }

    #[test]
    fn nanoseconds_refine_only_the_uptime_they_agree_with() {
        assert_eq!(parse("[0,336s][336123456ns] x").uptime, Some(336_123_456));
        assert_eq!(parse("[0,336s][99336123456ns] x").uptime, Some(336_000_000));
    }

    #[test]
    fn an_entry_is_found_after_half_a_line_of_other_output() {
        let line = b"loading [3 of 9][1.5s][info][gc] GC(4) Pause Full (System.gc()) 1ms";
        let entry = Entry::embedded_in(line).unwrap();
        assert_eq!((entry.count, entry.uptime, entry.id), (3, Some(1_500_000_000), Some(GcId(4))));
    }
}

//! The fixed-size header that begins each chunk.

use gcscope_input::formats::ChunkState;
use gcscope_model::{MAX_TIME, Nanos, SECOND};

/// `FLR\0` and major version 2. Earlier versions are another format under the same name.
pub(super) const MAGIC: &[u8] = b"FLR\0\0\x02";
pub(super) const LENGTH: usize = 68;

/// Leaves room to add and subtract a few times without overflow.
const TIME_LIMIT: Nanos = MAX_TIME / 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    /// The chunk's length in bytes; while it is being written, the part of it last flushed.
    pub(super) size: usize,
    pub(super) metadata_offset: usize,
    /// Since the Unix epoch.
    pub(super) unix_start: Nanos,
    pub(super) duration: Nanos,
    /// On the JVM's own clock.
    pub(super) start: Nanos,
    pub(super) tick_rate: TickRate,
    pub(super) finished: bool,
}

impl Header {
    /// `None` unless `bytes` begin with a header that a recorder could have written.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.first_chunk::<LENGTH>().filter(|bytes| bytes.starts_with(MAGIC))?;
        let word = |at: usize| bytes[at..].first_chunk().map(|word| i64::from_be_bytes(*word));
        let offset = |at| usize::try_from(word(at).filter(|&offset| offset < 1 << 48)?).ok();
        let tick_rate = TickRate::new(word(56).filter(|&rate| rate > 0)?);
        let (minor_version, flush_count) = ([bytes[6], bytes[7]], bytes[64]);
        let filled_in = || {
            let size = offset(8).filter(|&size| size >= LENGTH)?;
            Some(Self {
                size,
                metadata_offset: offset(24)?,
                unix_start: word(32).filter(|start| (0..MAX_TIME).contains(start))?,
                duration: word(40).filter(|&nanos| (-TIME_LIMIT..TIME_LIMIT).contains(&nanos))?,
                start: tick_rate.nanos(word(48)?)?,
                tick_rate,
                finished: size > LENGTH && flush_count == 0,
            })
        };
        filled_in().or((minor_version == [0, 0]).then_some(Self::blank(tick_rate)))
    }

    /// JDK 8 to 13 fill in a header when they finish its chunk. Until then it holds stale bytes.
    fn blank(tick_rate: TickRate) -> Self {
        let (unix_start, duration, start) = (0, 0, 0);
        Self {
            size: 0,
            metadata_offset: 0,
            unix_start,
            duration,
            start,
            tick_rate,
            finished: false,
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.size == 0
    }

    pub(super) fn unix_end(&self) -> Nanos {
        self.unix_start + self.duration
    }

    /// When the JVM's clock read zero, since the Unix epoch.
    pub(super) fn origin(&self) -> Nanos {
        self.unix_start - self.start
    }

    /// A recorder stamps the end of one chunk and the start of the next with one reading.
    pub(super) fn is_followed_by(&self, next: &Self) -> bool {
        self.finished && self.unix_end() == next.unix_start && self.start < next.start
    }
}

/// What a header says of a chunk that a JVM may still be writing.
pub(super) fn state(bytes: &[u8]) -> ChunkState {
    /// The count of flushes while the other fields are being changed.
    const GUARD: u8 = 0xff;
    match Header::parse(bytes) {
        _ if !bytes.starts_with(MAGIC) => ChunkState::Unreadable,
        Some(header) if header.finished => ChunkState::Finished(header.size as u64),
        Some(header) if header.size > LENGTH && bytes[64] != GUARD => {
            ChunkState::Flushed(header.size as u64)
        }
        _ => ChunkState::Pending,
    }
}

/// Ticks a second: a thousand million, unless the JVM reads the processor's counter.
#[derive(Clone, Copy, Debug)]
pub(super) struct TickRate {
    rate: i64,
    /// The nanoseconds in a tick as a fraction of 2^64, if that is less than one.
    fraction: Option<u64>,
}

impl TickRate {
    fn new(rate: i64) -> Self {
        Self { rate, fraction: ((i128::from(SECOND) << 64) / i128::from(rate)).try_into().ok() }
    }

    /// `None` beyond 31 years.
    #[inline]
    pub(super) fn nanos(self, ticks: i64) -> Option<Nanos> {
        let nanos = match self.fraction {
            _ if self.rate == SECOND => ticks,
            // Every event has two times, and dividing is slow. The product is exact or one short.
            Some(fraction) if ticks >= 0 => {
                let nanos = ((i128::from(ticks) * i128::from(fraction)) >> 64) as Nanos;
                let rest = ticks.wrapping_mul(SECOND).wrapping_sub(nanos.wrapping_mul(self.rate));
                nanos + Nanos::from(rest.cast_unsigned() >= self.rate.cast_unsigned())
            }
            _ => self.divide(ticks)?,
        };
        (nanos.unsigned_abs() < TIME_LIMIT.unsigned_abs()).then_some(nanos)
    }

    #[inline(never)]
    fn divide(self, ticks: i64) -> Option<Nanos> {
        (i128::from(ticks) * i128::from(SECOND) / i128::from(self.rate)).try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplying_gives_exactly_what_dividing_does() {
        for rate in [1, SECOND - 1, SECOND, SECOND + 1, 2_400_000_000, 2_999_999_873, i64::MAX] {
            let clock = TickRate::new(rate);
            let wholes = [0, rate, rate.saturating_mul(86_400), TIME_LIMIT, i64::MAX, i64::MIN];
            for ticks in wholes.iter().flat_map(|at| (-99..99).map(|it| at.saturating_add(it))) {
                let exact = clock.divide(ticks).filter(|it| it.saturating_abs() < TIME_LIMIT);
                assert_eq!(clock.nanos(ticks), exact, "{ticks} at {rate}");
            }
        }
    }
}

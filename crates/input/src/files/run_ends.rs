//! What is remembered of a file once it has been read: enough to tell what it joins.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::sync::{Mutex, PoisonError};

use gcscope_model::{Anchor, Extent, Interval, Nanos, RunInfo, Trace};
use tempfile::SpooledTempFile;

/// The ends of a run.
#[derive(Debug)]
pub(super) struct RunEnds {
    pub(super) info: RunInfo,
    pub(super) first_anchor: Option<Anchor>,
    pub(super) last_anchor: Option<Anchor>,
    pub(super) first_pause: Option<Extent>,
    /// The longest time in which no pause ends.
    pub(super) longest_silence: Nanos,
}

impl RunEnds {
    pub(super) fn of(trace: &Trace) -> Self {
        let mut info = trace.info.clone();
        info.flags = Vec::new();
        let pauses = || trace.pauses.rows().iter().map(|pause| pause.extent);
        Self {
            info,
            first_anchor: trace.anchors.first().copied(),
            last_anchor: trace.anchors.last().copied(),
            first_pause: pauses().next(),
            longest_silence: longest_silence(trace.info.span, pauses()),
        }
    }
}

pub(super) fn longest_silence(
    span: Option<Interval>,
    pauses: impl Iterator<Item = Extent>,
) -> Nanos {
    let Some(span) = span else { return 0 };
    let ends = pauses.filter_map(Extent::end);
    let steps = ends
        .chain([span.end])
        .scan(span.start, |last, end| Some(end - std::mem::replace(last, end)));
    steps.max().unwrap_or(0)
}

/// A pause's start and duration.
pub(super) type PauseKey = [u8; 16];

pub(super) fn key_of(pause: Extent) -> PauseKey {
    let start = i128::from(pause.start.unwrap_or(Nanos::MIN));
    (start << Nanos::BITS | i128::from(pause.duration.cast_unsigned())).to_le_bytes()
}

/// The pauses of runs that are let go, for finding the files that repeat each other. They move to a
/// temporary file once they are many, so that memory does not grow with a fleet.
pub(super) struct PauseLedger(Mutex<io::Result<Entries>>);

struct Entries {
    keys: BufWriter<SpooledTempFile>,
    /// The index of a file, with how many of the keys are its own.
    files: Vec<(usize, usize)>,
}

impl PauseLedger {
    pub(super) fn new(bytes_in_memory: u64) -> Self {
        let keys = SpooledTempFile::new(bytes_in_memory.try_into().unwrap_or(usize::MAX));
        Self(Mutex::new(Ok(Entries { keys: BufWriter::new(keys), files: Vec::new() })))
    }

    /// Takes each pause with the index of its file. A failure is kept for [`replay`](Self::replay).
    pub(super) fn add(&self, mut pauses: impl Iterator<Item = (usize, Extent)>) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(Entries { keys, files }) = &mut *entries else { return };
        let written = pauses.try_for_each(|(file, pause)| {
            match files.last_mut() {
                Some((last, count)) if *last == file => *count += 1,
                _ => files.push((file, 1)),
            }
            keys.write_all(&key_of(pause))
        });
        if let Err(error) = written {
            *entries = Err(error);
        }
    }

    /// Gives `each` every pause with the index of its file.
    pub(super) fn replay(self, mut each: impl FnMut(usize, PauseKey)) -> io::Result<()> {
        let Entries { keys, files } =
            self.0.into_inner().unwrap_or_else(PoisonError::into_inner)?;
        let mut keys = BufReader::new(keys.into_inner()?);
        keys.rewind()?;
        let mut key = PauseKey::default();
        for file in files.iter().flat_map(|&(file, count)| std::iter::repeat_n(file, count)) {
            keys.read_exact(&mut key)?;
            each(file, key);
        }
        Ok(())
    }
}

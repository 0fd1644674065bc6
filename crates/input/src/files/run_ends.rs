//! What is remembered of a file once it has been read alone: enough to tell what it joins.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use gcscope_model::{Anchor, Extent, Nanos, RunInfo, Trace};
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
        Self {
            info,
            first_anchor: trace.anchors.first().copied(),
            last_anchor: trace.anchors.last().copied(),
            first_pause: trace.pauses.rows().first().map(|pause| pause.extent),
            longest_silence: longest_silence(trace),
        }
    }
}

fn longest_silence(trace: &Trace) -> Nanos {
    let Some(span) = trace.info.span else { return 0 };
    let ends = trace.pauses.rows().iter().filter_map(|pause| pause.extent.end());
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

/// Every pause of every file, for finding the files that repeat each other. They move to a
/// temporary file once they are many, so that memory does not grow with a fleet.
pub(super) struct PauseLedger {
    keys: BufWriter<SpooledTempFile>,
    /// Each file's index, with how many pauses it has.
    files: Vec<(usize, usize)>,
}

impl PauseLedger {
    pub(super) fn new(bytes_in_memory: u64) -> Self {
        let keys = SpooledTempFile::new(bytes_in_memory.try_into().unwrap_or(usize::MAX));
        Self { keys: BufWriter::new(keys), files: Vec::new() }
    }

    pub(super) fn add(&mut self, file: usize, traces: &[Trace]) -> io::Result<()> {
        let mut pauses = traces.iter().flat_map(|trace| trace.pauses.rows());
        self.files.push((file, pauses.clone().count()));
        pauses.try_for_each(|pause| self.keys.write_all(&key_of(pause.extent)))
    }

    /// Gives `each` every pause with the index of its file.
    pub(super) fn replay(self, mut each: impl FnMut(usize, PauseKey)) -> io::Result<()> {
        let mut keys = BufReader::new(self.keys.into_inner()?);
        keys.rewind()?;
        let mut key = PauseKey::default();
        for file in self.files.iter().flat_map(|&(file, count)| std::iter::repeat_n(file, count)) {
            keys.read_exact(&mut key)?;
            each(file, key);
        }
        Ok(())
    }
}

//! Goes back to the files that were read, for the few lines that a report quotes.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::Crc;

use super::compression::Opened;
use super::part::Part;
use super::stored::Stored;
use crate::Formats;
use crate::decode::Quoter;

/// The files behind some traces. Members of archives stay unpacked until this is dropped.
#[derive(Default)]
pub struct Sources {
    kept: Option<(&'static Formats, Files)>,
    /// Whether [`lines`](Self::lines) gives what the program wrote among the records too.
    pub with_program_output: bool,
}

impl Sources {
    pub(super) fn new(formats: &'static Formats, files: Option<Files>) -> Self {
        Self { kept: Some(formats).zip(files), with_program_output: false }
    }

    /// The lines of the source called `name` that lie in `wanted`, by number, without the
    /// program's own output, options and whatever a log service has wrapped around them.
    /// Fails unless the file still begins with the very bytes that were read; it may have grown.
    pub fn lines(
        &self,
        name: &str,
        wanted: &[RangeInclusive<u64>],
    ) -> io::Result<BTreeMap<u64, String>> {
        let (formats, files) =
            self.kept.as_ref().ok_or(io::Error::other("its lines were not kept"))?;
        let (stored, max_bytes, first) = match lock(&files.0).get(name).cloned() {
            Some(Some(file)) => file,
            Some(None) => return Err(io::Error::other("several inputs have this name")),
            None => return Err(io::Error::other("a pipe can be read only once")),
        };
        let (again, (length, sum)) = (Checksum::default(), first.value());
        let mut opened = again.open(&stored, length, max_bytes)?;
        let mut quoter = Quoter::new(formats, opened.head(), wanted);
        // A cut compressed file fails where it did before, and the checksum catches any other failure.
        let _ = io::copy(&mut opened, &mut quoter);
        if again.value() != (length, sum) {
            return Err(io::Error::other("the file has changed since it was read"));
        }
        Ok(quoter.finish(self.with_program_output))
    }
}

/// A file, what it may expand to, and what was last read from it.
type Reread = (Stored, Option<u64>, Checksum);

/// The file that each name stands for; `None` for a name that several share.
#[derive(Clone, Default)]
pub(super) struct Files(Arc<Mutex<HashMap<String, Option<Reread>>>>);

impl Files {
    /// Opens `part`, and remembers what is read from it in place of any earlier reading.
    pub(super) fn open(&self, part: &Part) -> io::Result<Opened> {
        let Some(stored) = part.stored() else { return part.open() };
        let checksum = Checksum::default();
        let file = Some((stored.clone(), part.max_bytes(), checksum.clone()));
        let mut by_name = lock(&self.0);
        let known = by_name.entry(part.name.clone()).or_insert_with(|| file.clone());
        *known = file.filter(|_| known.as_ref().is_some_and(|(known, ..)| known == stored));
        drop(by_name);
        checksum.open(stored, u64::MAX, part.max_bytes())
    }
}

/// The length and CRC of the stored bytes that have been read so far, on whatever thread.
#[derive(Clone, Default)]
struct Checksum(Arc<Mutex<(u64, Crc)>>);

impl Checksum {
    fn open(&self, stored: &Stored, length: u64, max_bytes: Option<u64>) -> io::Result<Opened> {
        let stored = Summed { inner: stored.open()?.take(length), checksum: self.clone() };
        Opened::new(stored, max_bytes)
    }

    fn value(&self) -> (u64, u32) {
        let (length, crc) = &*lock(&self.0);
        (*length, crc.sum())
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Summed<R> {
    inner: R,
    checksum: Checksum,
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        let (length, crc) = &mut *lock(&self.checksum.0);
        *length += read as u64;
        crc.update(&buffer[..read]);
        Ok(read)
    }
}

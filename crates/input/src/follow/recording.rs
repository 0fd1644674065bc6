//! Reads the chunks in a directory, or in one file, as the runtime flushes them.
//!
//! A flush rewrites its chunk's header as well as adding to its end, so the chunk is read afresh
//! each time. The reader takes from it only what it has not seen.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gcscope_model::Sink;

use super::bookmark::read_at;
use super::{ABSENCE, Identity, open_file};
use crate::formats::{ByteFormat, ChunkState, Chunks};
use crate::reader::ByteReader;

/// A runtime may delete a chunk as soon as it is finished, so those still to be read are kept open.
const MAX_OPEN: usize = 32;
/// Recorders begin a new chunk after 12 MB.
const LARGEST_CHUNK: u64 = 1 << 31;

struct ChunkFile {
    chunks: &'static Chunks,
    identity: Identity,
    path: PathBuf,
    /// `None` while all of it has been read.
    file: Option<File>,
    /// Its first header and its length when all of it had been read.
    when_read: (Vec<u8>, u64),
    /// Where the first chunk that is not finished and read begins.
    offset: u64,
    /// That chunk's header when it was last read.
    header: Vec<u8>,
    last_listed: Instant,
}

pub(super) struct Recording {
    chunks: &'static Chunks,
    path: PathBuf,
    /// In the order written.
    files: Vec<ChunkFile>,
    reader: Box<dyn ByteReader>,
    has_read: bool,
}

impl Recording {
    /// `None` unless `format` has chunks.
    pub(super) fn new(format: &'static ByteFormat, path: &Path) -> Option<Self> {
        let (chunks, reader) = (format.chunks.as_ref()?, (format.reader)());
        Some(Self { chunks, path: path.to_owned(), files: Vec::new(), reader, has_read: false })
    }

    /// Reads at most one chunk, and returns whether there was any.
    pub(super) fn poll(&mut self, sink: &mut dyn Sink) -> io::Result<bool> {
        self.list()?;
        // A chunk is finished before the next one begins, so looking at the newest first never
        // finds a later chunk under way and an earlier one as it was before its end.
        let mut oldest = None;
        for (index, file) in self.files.iter_mut().enumerate().rev() {
            oldest = file.news()?.map(|news| (index, news)).or(oldest);
        }
        let Some((index, (header, length))) = oldest else {
            return Ok(false);
        };
        self.files[index].read(header, length, self.reader.as_mut(), sink)?;
        self.reader.release(sink);
        self.has_read = true;
        Ok(true)
    }

    pub(super) fn settle(&mut self, sink: &mut dyn Sink) {
        self.reader.settle(sink);
    }

    pub(super) fn finish(mut self, sink: &mut dyn Sink) {
        // What a runtime left unfinished can still be read with the chunk before it.
        for file in &mut self.files {
            if let Some(header) = file.current_header().filter(|_| file.header.is_empty())
                && self.has_read
            {
                // There is nobody left to tell of a failure.
                let _ = file.read(header, LARGEST_CHUNK, self.reader.as_mut(), sink);
            }
        }
        if self.has_read {
            self.reader.finish(sink);
        }
    }

    fn list(&mut self) -> io::Result<()> {
        let mut paths = match self.path.read_dir() {
            Ok(entries) => {
                let paths = entries.filter_map(|entry| Some(entry.ok()?.path()));
                paths.filter(|path| self.chunks.may_be_in(path) && path.is_file()).collect()
            }
            Err(_) => Vec::from_iter(self.path.is_file().then(|| self.path.clone())),
        };
        // Chunks are named by date.
        paths.sort_by(|first, second| first.file_stem().cmp(&second.file_stem()));
        let now = Instant::now();
        let mut open = self.files.iter().filter(|known| known.file.is_some()).count();
        for path in paths {
            let Some((file, identity)) = open_file(&path)? else { continue };
            let state = (read_at(&file, 0, self.chunks.header_length)?, file.metadata()?.len());
            let known = self.files.iter().position(|known| known.identity == identity);
            if let Some(index) = known {
                let known = &mut self.files[index];
                (known.path, known.last_listed) = (path.clone(), now);
                if known.file.is_some() || known.when_read == state {
                    continue;
                }
            }
            if open < MAX_OPEN {
                open += 1;
                let mut found = ChunkFile::new(self.chunks, identity, path, file);
                // Either chunks were appended, or it is another file by now.
                if let Some(old) = known.map(|index| self.files.remove(index))
                    && old.when_read.0 == state.0
                    && old.offset <= state.1
                {
                    found.offset = old.offset;
                }
                self.files.push(found);
            }
        }
        self.files.retain(|known| known.file.is_some() || now - known.last_listed < ABSENCE);
        Ok(())
    }
}

impl ChunkFile {
    fn new(chunks: &'static Chunks, identity: Identity, path: PathBuf, file: File) -> Self {
        Self {
            chunks,
            identity,
            path,
            file: Some(file),
            when_read: (Vec::new(), 0),
            offset: 0,
            header: Vec::new(),
            last_listed: Instant::now(),
        }
    }

    fn current_header(&self) -> Option<Vec<u8>> {
        let header = read_at(self.file.as_ref()?, self.offset, self.chunks.header_length).ok()?;
        (header.len() as u64 == self.chunks.header_length).then_some(header)
    }

    /// The header and length of a chunk that has been flushed since it was last read.
    fn news(&mut self) -> io::Result<Option<(Vec<u8>, u64)>> {
        let Some(file) = &self.file else { return Ok(None) };
        let header = self.current_header();
        let available = file.metadata()?.len().saturating_sub(self.offset);
        let length = match header.as_deref().map(self.chunks.state) {
            Some(ChunkState::Finished(size) | ChunkState::Flushed(size)) if size <= available => {
                size
            }
            Some(ChunkState::Unreadable) => available,
            _ => 0,
        };
        let news = header.filter(|header| length > 0 && *header != self.header);
        let is_done = available == 0 && self.offset > 0;
        if news.is_none() && (is_done || self.last_listed.elapsed() > ABSENCE) {
            self.when_read = (read_at(file, 0, self.chunks.header_length)?, self.offset);
            self.file = None;
        }
        Ok(news.map(|header| (header, length)))
    }

    fn read(
        &mut self,
        header: Vec<u8>,
        length: u64,
        reader: &mut dyn ByteReader,
        sink: &mut dyn Sink,
    ) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let mut bytes = read_at(file, self.offset, length.min(LARGEST_CHUNK))?;
        // Another flush may have rewritten it since.
        bytes.iter_mut().zip(&header).for_each(|(byte, then)| *byte = *then);
        let source = sink.intern(self.path.display().to_string().as_bytes());
        reader.begin_source(source, self.offset, sink);
        reader.feed(&bytes, sink);
        reader.end_source(sink);
        match (self.chunks.state)(&header) {
            ChunkState::Flushed(_) | ChunkState::Pending => self.header = header,
            ChunkState::Finished(_) | ChunkState::Unreadable => {
                (self.offset, self.header) = (self.offset + bytes.len() as u64, Vec::new());
            }
        }
        Ok(())
    }
}

//! Reads files while they are written, through rotations and restarts.

mod bookmark;
mod log;
mod parts;
mod recording;

use std::cmp::Reverse;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use gcscope_model::Sink;

use self::log::Log;
use self::recording::Recording;
use super::rotation_name::RotationName;
use super::{InputError, Problem, foreign};
use crate::Decoder;

/// Enough to tell a recording, an archive or a foreign file.
const HEAD_LENGTH: u64 = 512;
/// A repository has a directory for each JVM, and Kubernetes one for each pod and container.
const DEEPEST: usize = 3;
const MOST_SOURCES: usize = 256;
/// How often a directory is searched while there is a backlog to read.
const SEARCH_INTERVAL: Duration = Duration::from_millis(100);
/// A log that vanishes for less than this is being rotated.
const ABSENCE: Duration = Duration::from_secs(5);

/// The files of one process, or of several that ran one after another.
enum Source {
    Log(Box<Log>),
    Recording(Box<Recording>),
}

impl Source {
    fn poll(&mut self, sink: &mut dyn Sink) -> io::Result<bool> {
        match self {
            Self::Log(log) => log.poll(sink),
            Self::Recording(recording) => recording.poll(sink),
        }
    }

    fn settle(&mut self, sink: &mut dyn Sink) {
        match self {
            Self::Log(log) => log.settle(sink),
            Self::Recording(recording) => recording.settle(sink),
        }
    }

    fn finish(self, sink: &mut dyn Sink) {
        match self {
            Self::Log(log) => log.finish(sink),
            Self::Recording(recording) => recording.finish(sink),
        }
    }
}

struct Found {
    /// The name that a rotation shares, or a repository's directory.
    key: PathBuf,
    source: Source,
    last_listed: Instant,
}

/// Follows a log through its rotations, a JFR recording or repository, or a directory of these.
///
/// A log is read from the start of the file that is being written, and a directory from its oldest
/// file. The path need not exist yet. Every call must be given the same sink.
pub struct Follower {
    path: PathBuf,
    /// The one that was found first comes first.
    sources: Vec<Found>,
    /// The path is a file, or stands for the parts of a rotation.
    is_single: bool,
    /// The path was once found missing, so whatever appears there is new.
    was_missing: bool,
    last_search: Option<Instant>,
    last_settled: Instant,
    has_backlog: bool,
}

impl Follower {
    /// Follows a file or a directory, which need not exist yet.
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            sources: Vec::new(),
            is_single: false,
            was_missing: false,
            last_search: None,
            last_settled: Instant::now(),
            has_backlog: false,
        }
    }

    /// Reads a bounded amount of what is new, without waiting. Returns whether there was any, and
    /// so may be more. After an error, nothing is lost and the call can be repeated.
    pub fn poll(&mut self, sink: &mut dyn Sink) -> Result<bool, InputError> {
        let is_due = self.last_search.is_none_or(|last| last.elapsed() > SEARCH_INTERVAL);
        if !self.is_single && (is_due || !self.has_backlog) {
            self.last_search = Some(Instant::now());
            self.search(sink)?;
        }
        let mut failure = None;
        self.has_backlog = false;
        for Found { key, source, .. } in &mut self.sources {
            match source.poll(sink) {
                Ok(found) => self.has_backlog |= found,
                Err(error) => failure = Some(unreadable(key, error)),
            }
            // One source's backlog after another's keeps each run's records together.
            if self.has_backlog {
                return Ok(true);
            }
        }
        if self.last_settled.elapsed() >= Decoder::SETTLE_INTERVAL {
            self.sources.iter_mut().for_each(|found| found.source.settle(sink));
            self.last_settled = Instant::now();
        }
        failure.map_or(Ok(false), Err)
    }

    /// Whether a file to follow has been found.
    pub fn has_found_input(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Stops following, and pushes the records that were waiting for more.
    pub fn finish(self, sink: &mut dyn Sink) {
        self.sources.into_iter().for_each(|found| found.source.finish(sink));
    }

    fn search(&mut self, sink: &mut dyn Sink) -> Result<(), InputError> {
        if self.path.is_dir() {
            self.search_directory(sink);
            return Ok(());
        }
        let source = match head_of(&self.path) {
            Ok(head) if head.starts_with(crate::jfr::FORMAT.magic) => {
                Source::Recording(Recording::new(&self.path).into())
            }
            Ok(head) => match foreign::unfollowable(&head) {
                Some(what) => {
                    let name = self.path.display().to_string();
                    return Err(InputError::new(name, Problem::Foreign(what.to_owned())));
                }
                // Too short to tell a recording from a log.
                None if crate::jfr::FORMAT.magic.starts_with(&head) && is_chunk(&self.path) => {
                    return Ok(());
                }
                None => self.single_log()?,
            },
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(unreadable(&self.path, error));
            }
            Err(_)
                if !parts::siblings(&self.path).is_ok_and(|parts| !parts.is_empty())
                    || !self.sources.is_empty() =>
            {
                self.was_missing = true;
                return Ok(());
            }
            Err(_) => self.single_log()?,
        };
        self.sources.push(Found { key: self.path.clone(), source, last_listed: Instant::now() });
        self.is_single = true;
        Ok(())
    }

    fn single_log(&self) -> Result<Source, InputError> {
        let mut log = Log::new(&self.path);
        if !self.was_missing {
            log.skip_older_parts().map_err(|error| unreadable(&self.path, error))?;
        }
        Ok(Source::Log(log.into()))
    }

    fn search_directory(&mut self, sink: &mut dyn Sink) {
        let walk = walkdir::WalkDir::new(&self.path).follow_links(true).max_depth(DEEPEST);
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        // An entry that cannot be listed has most likely just been deleted.
        let entries = walk.into_iter().filter_entry(is_shown).filter_map(Result::ok);
        let mut files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).collect();
        files.sort_by_cached_key(|file| Reverse(file.metadata().ok().as_ref().map(modified)));

        let (now, mut listed, mut new) = (Instant::now(), Vec::new(), Vec::new());
        for path in files.iter().map(walkdir::DirEntry::path) {
            let key = match path.parent().filter(|_| is_chunk(path)) {
                Some(directory) => directory.to_owned(),
                None => RotationName::of(&path.to_string_lossy()).stem().into(),
            };
            if listed.len() == MOST_SOURCES || listed.contains(&key) {
                continue;
            }
            match self.sources.iter_mut().find(|found| found.key == key) {
                Some(found) => found.last_listed = now,
                None => {
                    let Some(source) = source_for(path, &key) else { continue };
                    new.push(Found { key: key.clone(), source, last_listed: now });
                }
            }
            listed.push(key);
        }
        let has_backlog = self.has_backlog;
        let is_gone = |found: &mut Found| !has_backlog && now - found.last_listed > ABSENCE;
        for Found { mut source, .. } in self.sources.extract_if(.., is_gone) {
            while source.poll(sink).unwrap_or(false) {}
            source.finish(sink);
        }
        self.sources.extend(new.into_iter().rev());
    }
}

/// The source that `file`, found in a directory, belongs to; `None` if it is no GC record.
fn source_for(file: &Path, key: &Path) -> Option<Source> {
    if is_chunk(file) {
        return Some(Source::Recording(Recording::new(key).into()));
    }
    let head = head_of(file).ok()?;
    foreign::unfollowable(&head).is_none().then(|| Source::Log(Log::new(key).into()))
}

/// JDK 8 to 13 call the chunk that they are writing `.part`.
fn is_chunk(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jfr" || extension == "part")
}

fn head_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(HEAD_LENGTH).read_to_end(&mut head)?;
    Ok(head)
}

fn unreadable(path: &Path, error: io::Error) -> InputError {
    InputError::new(path.display().to_string(), Problem::Unreadable(error))
}

fn modified(metadata: &std::fs::Metadata) -> SystemTime {
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Tells a file from all others that exist at the same time, whatever their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Identity(u64);

/// `None` if the file has gone since it was listed.
fn open_file(path: &Path) -> io::Result<Option<(File, Identity)>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let mut hasher = DefaultHasher::new();
    same_file::Handle::from_file(file.try_clone()?)?.hash(&mut hasher);
    Ok(Some((file, Identity(hasher.finish()))))
}

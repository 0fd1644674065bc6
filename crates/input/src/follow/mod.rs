//! Reads files while they are written, through rotations and restarts.

mod bookmark;
mod directory;
mod listings;
mod log;
mod parts;
mod recording;

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use gcscope_model::Sink;

use self::directory::Directory;
use self::listings::Listings;
use self::log::Log;
use self::recording::Recording;
use crate::files::{InputError, Problem, foreign, patterns};
use crate::{Decoder, Formats};

/// Enough to tell a recording, an archive or a foreign file.
const HEAD_LENGTH: u64 = 512;
/// A log that vanishes for less than this is being rotated.
const ABSENCE: Duration = Duration::from_secs(5);

/// The files of one process, or of several that ran one after another.
enum Source {
    Log(Box<Log>),
    Recording(Box<Recording>),
}

impl Source {
    fn poll(&mut self, listings: &mut Listings, sink: &mut dyn Sink) -> io::Result<bool> {
        match self {
            Self::Log(log) => log.poll(listings, sink),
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
    /// Of its newest file, in a directory.
    modified: SystemTime,
    last_listed: Instant,
}

/// Follows a log through its rotations, a recording in chunks, or a directory of these.
///
/// A log is read from the start of the file that is being written, and a directory from its oldest
/// file. The path need not exist yet. Every call must be given the same sink.
pub struct Follower {
    formats: &'static Formats,
    path: PathBuf,
    /// The one that was found first comes first.
    sources: Vec<Found>,
    /// The path is a file, or stands for the parts of a rotation.
    is_single: bool,
    /// The path was once found missing, so whatever appears there is new.
    was_missing: bool,
    directory: Directory,
    listings: Listings,
    max_open: usize,
    round: Option<Round>,
    effort: Duration,
    last_settled: Instant,
}

/// Each source in turn is read to its end, which keeps each run's records together.
#[derive(Default)]
struct Round {
    next: usize,
    failure: Option<InputError>,
}

impl Follower {
    /// Follows a file or a directory, which need not exist yet. A pattern must match one, or the
    /// parts of one rotation.
    pub fn new(formats: &'static Formats, path: &Path) -> Self {
        Self {
            formats,
            path: path.to_owned(),
            sources: Vec::new(),
            is_single: false,
            was_missing: false,
            directory: Directory::default(),
            listings: Listings::default(),
            max_open: usize::MAX,
            round: None,
            effort: Duration::ZERO,
            last_settled: Instant::now(),
        }
    }

    /// Keeps only this many logs open between polls. The others are followed too, but lose what is
    /// written between the last poll and their deletion.
    pub fn keep_open(&mut self, logs: usize) {
        self.max_open = logs;
    }

    /// Reads a bounded amount of what is new, without waiting. Returns true until each file has
    /// been read to its end in turn. After an error, nothing is lost and the call can be repeated.
    pub fn poll(&mut self, sink: &mut dyn Sink) -> Result<bool, InputError> {
        let mut started = Instant::now();
        if self.round.is_none() {
            self.effort = Duration::ZERO;
            if !self.is_single {
                self.search(sink)?;
            }
        }
        let round = self.round.get_or_insert_default();
        // The newest come last, and are the likeliest to be written.
        let first_open = self.sources.len().saturating_sub(self.max_open);
        for Found { key, source, .. } in &mut self.sources[round.next..] {
            match source.poll(&mut self.listings, sink) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(error) => round.failure = Some(unreadable(key, error)),
            }
            if let Source::Log(log) = source
                && round.next < first_open
            {
                log.close();
            }
            round.next += 1;
            self.effort += std::mem::replace(&mut started, Instant::now()).elapsed();
        }
        if self.last_settled.elapsed() >= Decoder::SETTLE_INTERVAL {
            self.sources.iter_mut().for_each(|found| found.source.settle(sink));
            self.last_settled = Instant::now();
        }
        self.effort += started.elapsed();
        self.round.take().and_then(|round| round.failure).map_or(Ok(false), Err)
    }

    /// How long the last round of the files took, apart from reading what was new.
    pub fn effort(&self) -> Duration {
        self.effort
    }

    /// Something that the user should know, once.
    pub fn take_note(&mut self) -> Option<String> {
        self.directory.take_note(&self.path)
    }

    /// Pushes the facts of every run that a log may still add to.
    pub fn publish(&mut self, sink: &mut dyn Sink) {
        for found in &mut self.sources {
            if let Source::Log(log) = &mut found.source {
                log.publish(sink);
            }
        }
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
        self.path = patterns::expand_to_one(&self.path)?;
        if self.path.is_dir() {
            for Found { mut source, .. } in
                self.directory.search(self.formats, &self.path, &mut self.sources)
            {
                while source.poll(&mut self.listings, sink).unwrap_or(false) {}
                source.finish(sink);
            }
            return Ok(());
        }
        let head = head_of(&self.path);
        let binary = head.as_ref().ok().and_then(|head| self.formats.binary(head));
        let source = match (binary.and_then(|format| Recording::new(format, &self.path)), head) {
            (Some(recording), _) => Source::Recording(recording.into()),
            (_, Ok(head)) => match foreign::unfollowable(self.formats, &head) {
                Some(what) => {
                    let name = self.path.display().to_string();
                    return Err(InputError::new(name, Problem::Foreign(what.to_owned())));
                }
                // Too short to tell a recording from a log.
                None if self
                    .formats
                    .chunked(&self.path)
                    .is_some_and(|it| it.magic.starts_with(&head)) =>
                {
                    return Ok(());
                }
                None => self.single_log()?,
            },
            (_, Err(error)) if error.kind() != io::ErrorKind::NotFound => {
                return Err(unreadable(&self.path, error));
            }
            _ if !self.listings.siblings(&self.path).is_ok_and(|parts| !parts.is_empty())
                || !self.sources.is_empty() =>
            {
                self.was_missing = true;
                return Ok(());
            }
            _ => self.single_log()?,
        };
        let (key, modified) = (self.path.clone(), SystemTime::now());
        self.sources.push(Found { key, source, modified, last_listed: Instant::now() });
        self.is_single = true;
        Ok(())
    }

    fn single_log(&mut self) -> Result<Source, InputError> {
        let mut log = Log::new(self.formats, &self.path);
        if !self.was_missing {
            log.skip_older_parts(&mut self.listings)
                .map_err(|error| unreadable(&self.path, error))?;
        }
        Ok(Source::Log(log.into()))
    }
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

//! Keeps up with the logs and repositories in a directory, as they come and go.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::log::Log;
use super::recording::Recording;
use super::{ABSENCE, Found, Source, head_of, modified};
use crate::Formats;
use crate::files::foreign;
use crate::files::rotation_name::RotationName;

/// A repository has a directory for each JVM, and Kubernetes one for each pod and container.
const DEEPEST: usize = 3;
const MAX_SOURCES: usize = 4096;
/// At the limit, a log that has been silent for this long makes room for a newer one.
const SILENCE: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(super) struct Directory {
    /// Those that made room. Following one again would count its pauses twice.
    retired: HashSet<PathBuf>,
    /// How many were not followed at the last search, and when that was last told.
    left_out: usize,
    told: usize,
}

impl Directory {
    /// Adds what is new to `sources`, the oldest first, and returns those that are over.
    pub(super) fn search(
        &mut self,
        formats: &'static Formats,
        path: &Path,
        sources: &mut Vec<Found>,
    ) -> Vec<Found> {
        let (now, mut unknown) = (Instant::now(), newest_files(formats, path));
        self.retired.retain(|key| unknown.remove(key).is_some());
        for found in sources.iter_mut() {
            if let Some((modified, _)) = unknown.remove(&found.key) {
                (found.modified, found.last_listed) = (modified, now);
            }
        }
        let is_gone = |found: &mut Found| now - found.last_listed > ABSENCE;
        let mut over: Vec<Found> = sources.extract_if(.., is_gone).collect();
        let mut unknown =
            Vec::from_iter(unknown.into_iter().map(|(key, (time, file))| (time, key, file)));
        unknown.sort_unstable();
        let mut new = Vec::new();
        while let Some((modified, key, file)) = unknown.last() {
            let is_full = sources.len() + new.len() >= MAX_SOURCES;
            let stalest = || (0..sources.len()).min_by_key(|&index| sources[index].modified);
            let is_silent = |&index: &usize| {
                modified.duration_since(sources[index].modified).is_ok_and(|time| time > SILENCE)
            };
            let replaced = is_full.then(stalest).flatten().filter(is_silent);
            if is_full && replaced.is_none() {
                break;
            }
            if let Some(source) = source_for(formats, file, key) {
                let retired = replaced.map(|index| sources.remove(index));
                self.retired.extend(retired.as_ref().map(|found| found.key.clone()));
                over.extend(retired);
                new.push(Found { key: key.clone(), source, modified: *modified, last_listed: now });
            }
            unknown.pop();
        }
        sources.extend(new.into_iter().rev());
        self.left_out = unknown.len() + self.retired.len();
        over
    }

    /// Tells of the limit when it is passed, and whenever twice as many are left out.
    pub(super) fn take_note(&mut self, path: &Path) -> Option<String> {
        (self.left_out > 0 && self.left_out >= 2 * self.told).then(|| {
            self.told = self.left_out;
            format!(
                "{}: at most {MAX_SOURCES} logs are followed, which leaves out {}; move old logs \
                 away, or watch each part of the directory on its own",
                path.display(),
                self.left_out
            )
        })
    }
}

/// For the name that a rotation shares, or a repository's directory, its newest file.
fn newest_files(formats: &Formats, directory: &Path) -> HashMap<PathBuf, (SystemTime, PathBuf)> {
    let walk = walkdir::WalkDir::new(directory).follow_links(true).max_depth(DEEPEST);
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    // An entry that cannot be listed has most likely just been deleted.
    let entries = walk.into_iter().filter_entry(is_shown).filter_map(Result::ok);
    let mut newest = HashMap::new();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        let time = entry.metadata().map_or(SystemTime::UNIX_EPOCH, |it| modified(&it));
        let path = entry.into_path();
        let key: PathBuf = match path.parent().filter(|_| formats.chunked(&path).is_some()) {
            Some(directory) => directory.to_owned(),
            None => RotationName::of(&path.to_string_lossy()).stem().into(),
        };
        // logrotate's last compressed part can be newer than the file that is being written.
        let rank = (!super::listings::is_compressed(&path), time, path);
        if newest.get(&key).is_none_or(|known| *known < rank) {
            newest.insert(key, rank);
        }
    }
    newest.into_iter().map(|(key, (_, time, path))| (key, (time, path))).collect()
}

/// The source that `file` belongs to; `None` if it is no GC record. A log that cannot be read says
/// so when it is polled.
fn source_for(formats: &'static Formats, file: &Path, key: &Path) -> Option<Source> {
    if let Some(format) = formats.chunked(file) {
        return Some(Source::Recording(Recording::new(format, key)?.into()));
    }
    let may_be_log = match head_of(file) {
        Ok(head) => foreign::unfollowable(formats, &head).is_none(),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    };
    may_be_log.then(|| Source::Log(Log::new(formats, key).into()))
}

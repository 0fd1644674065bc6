//! The files of one rotation: how far each has been read, and which comes next.
//!
//! A file is known by its identity, which survives a rename, and by a [`Bookmark`], which shows
//! when it has been truncated or its identity reused. A copy is known by its content.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::bookmark::Bookmark;
use super::listings::Listings;
use super::{ABSENCE, Identity, modified, open_file};
use crate::files::rotation_name::RotationName;

pub(super) struct Part {
    pub(super) identity: Identity,
    pub(super) path: PathBuf,
    name: RotationName,
    length: u64,
    modified: SystemTime,
    pub(super) bookmark: Bookmark,
    /// Some of its present content has been passed on.
    pub(super) is_begun: bool,
    /// It is a copy that holds the rest of a file that was being read.
    pub(super) takes_over: bool,
    /// So far it only repeats the live file.
    is_copy: bool,
    is_listed: bool,
    last_listed: Instant,
}

pub(super) struct Parts {
    path: PathBuf,
    all: Vec<Part>,
    /// A live file has been seen. There is none between its renaming and the making of the next.
    has_had_live: bool,
}

impl Parts {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), all: Vec::new(), has_had_live: false }
    }

    pub(super) fn get(&mut self, identity: Identity) -> Option<&mut Part> {
        self.all.iter_mut().find(|part| part.identity == identity)
    }

    /// Leaves unread only the file that was named or else is being written, and any newer one.
    pub(super) fn skip_older(&mut self, listings: &mut Listings) -> io::Result<()> {
        self.index(None, listings)?;
        let named = self.all.iter().find(|part| part.path.file_name() == self.path.file_name());
        let in_place = self.all.iter().filter(|part| part.name.is_written_in_place());
        let first = named.or(in_place.max_by_key(|part| (part.modified, part.name.number())));
        let first = first.map(|part| (part.identity, part.modified, part.name.is_live()));
        for part in &mut self.all {
            let is_wanted = first.is_some_and(|(identity, modified, is_live)| {
                part.identity == identity || !is_live && part.modified > modified
            });
            if !is_wanted && let Some(file) = part.open()? {
                part.bookmark = Bookmark::after(&file, part.length)?;
            }
        }
        Ok(())
    }

    /// Looks at the directory again. The file that is `open` is remembered even if it has gone.
    pub(super) fn index(
        &mut self,
        open: Option<Identity>,
        listings: &mut Listings,
    ) -> io::Result<()> {
        if let Some(part) = open.and_then(|open| self.get(open)) {
            part.last_listed = Instant::now();
        }
        let live = self.all.iter().find(|part| part.is_listed && part.name.is_live());
        let before =
            live.filter(|part| part.is_under_way()).map(|it| (it.identity, it.bookmark.clone()));
        self.list(listings)?;
        if let Some((identity, bookmark)) = before {
            let is_lost = |parts: &mut Self| {
                parts.get(identity).is_none_or(|part| !part.is_listed || !part.is_under_way())
            };
            if is_lost(self) {
                // The copy was made before the loss, but perhaps after the listing.
                self.list(listings)?;
                if is_lost(self) {
                    self.hand_over(identity, &bookmark)?;
                }
            }
        }
        self.find_copies()
    }

    /// The oldest file with something unread. `last` is the one that was read last.
    pub(super) fn next(&self, last: Option<Identity>) -> Option<Identity> {
        let number = |part: &Part| part.name.number().map(i64::from);
        let last = self.all.iter().find(|part| Some(part.identity) == last);
        // Runtimes count up and wrap. logrotate counts down to 1.
        let counts_up = !self.has_had_live || self.all.iter().any(|part| number(part) == Some(0));
        // Under logrotate, the number that a deleted file last had says nothing of the others.
        let last = last.filter(|part| counts_up || part.is_listed).and_then(number);
        // File times are too coarse to order rotations that come in a burst.
        let turn = |part: &Part| match number(part) {
            Some(own) if last.is_some_and(|last| own > last) => (0, own),
            own => (1, own.map_or(0, |own| if counts_up { own } else { -own })),
        };
        let unread = |part: &&Part| part.is_listed && part.length > part.bookmark.offset;
        let candidates = self.all.iter().filter(unread).filter(|part| !part.is_copy);
        let order = |part: &&Part| {
            (
                !part.is_under_way(),
                part.name.is_live(),
                part.modified,
                turn(part),
                part.path.clone(),
            )
        };
        candidates.min_by_key(order).map(|part| part.identity)
    }

    fn list(&mut self, listings: &mut Listings) -> io::Result<()> {
        let now = Instant::now();
        let mut listed = Vec::new();
        for (path, name) in listings.siblings(&self.path)? {
            let (file, identity) = match open_file(&path) {
                Ok(Some(opened)) => opened,
                Err(error) if path == self.path || name.is_written_in_place() => return Err(error),
                // logrotate can leave old parts to another owner.
                Ok(None) | Err(_) => continue,
            };
            let metadata = file.metadata()?;
            let mut part = Part {
                identity,
                path,
                name,
                length: metadata.len(),
                modified: modified(&metadata),
                bookmark: Bookmark::default(),
                is_begun: false,
                takes_over: false,
                is_copy: false,
                is_listed: true,
                last_listed: now,
            };
            if let Some(known) = self.get(identity)
                && known.bookmark.fits(&file)?
            {
                (part.is_begun, part.takes_over) = (known.is_begun, known.takes_over);
                part.bookmark = known.bookmark.clone();
            }
            // A link gives one file two names, as does a rename during the listing.
            listed.retain(|other: &Part| other.identity != identity);
            listed.push(part);
        }
        // A listing can miss a file that is being renamed.
        let was_listed = |part: &Part| part.is_listed || now - part.last_listed < ABSENCE;
        let mut missing = std::mem::take(&mut self.all);
        missing
            .retain(|old| was_listed(old) && listed.iter().all(|it| it.identity != old.identity));
        for part in missing.iter_mut().filter(|part| part.is_listed) {
            (part.is_listed, part.last_listed) = (false, now);
        }
        self.has_had_live |= listed.iter().any(|part| part.name.is_live());
        self.all = listed;
        self.all.append(&mut missing);
        Ok(())
    }

    /// Finds the copy of a live file that has been truncated or replaced, and goes on there.
    fn hand_over(&mut self, lost: Identity, bookmark: &Bookmark) -> io::Result<()> {
        for part in &mut self.all {
            if part.identity == lost || part.is_begun || !part.is_listed {
                continue;
            }
            let Some(file) = part.open()? else { continue };
            if bookmark.fits(&file)? {
                (part.bookmark, part.takes_over) = (bookmark.clone(), true);
            } else if part.length < bookmark.offset
                && !part.name.is_live()
                && bookmark.begins_like(&file)?
            {
                part.bookmark = Bookmark::after(&file, part.length)?;
            }
        }
        // A later copy may be given the identity of one that was replaced, and fit its bookmark.
        if self.has_successor_other_than(lost) {
            self.all.retain(|part| part.is_listed || part.identity != lost);
        }
        Ok(())
    }

    /// Between logrotate's copy and its truncation, two files hold the same lines.
    fn find_copies(&mut self) -> io::Result<()> {
        let live = self.all.iter().find(|part| part.is_listed && part.name.is_live());
        let Some(live) = live else { return Ok(()) };
        let (Some(live_file), read) = (live.open()?, live.bookmark.offset) else { return Ok(()) };
        for part in self.all.iter_mut().filter(|part| !part.name.is_live() && !part.is_begun) {
            if part.length > part.bookmark.offset
                && !part.takes_over
                && let Some(file) = part.open()?
            {
                let end = Bookmark::after(&file, part.length)?;
                part.is_copy = end.fits(&live_file)?;
                if part.is_copy && end.offset <= read {
                    part.bookmark = end;
                }
            }
        }
        Ok(())
    }

    /// Whether a copy holds all that `lost` did before it was truncated or replaced.
    pub(super) fn has_successor_other_than(&self, lost: Identity) -> bool {
        self.all.iter().any(|part| part.takes_over && part.identity != lost)
    }

    pub(super) fn forget_successors(&mut self) {
        self.all.iter_mut().for_each(|part| part.takes_over = false);
    }
}

impl Part {
    /// Its next bytes carry on from some that have been passed on.
    pub(super) fn is_under_way(&self) -> bool {
        self.is_begun || self.takes_over
    }

    /// `None` if it has been renamed or deleted since it was listed.
    pub(super) fn open(&self) -> io::Result<Option<File>> {
        let opened = open_file(&self.path)?;
        Ok(opened.filter(|(_, identity)| *identity == self.identity).map(|(file, _)| file))
    }
}

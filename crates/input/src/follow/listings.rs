//! Finds the files of a rotation, without listing a crowded directory again for every log in it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::files::compression::SUFFIXES;
use crate::files::rotation_name::RotationName;

/// A directory with fewer files is always listed afresh.
const CROWDED: usize = 64;
/// Some file systems do not update the time of a directory.
const LONGEST_TRUST: Duration = Duration::from_secs(2);
/// Changes this close together can leave a directory with one time.
const TICK: Duration = Duration::from_millis(20);
/// The same where times are whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

struct Listing {
    /// The directory's time, and when it was first seen to have that.
    modified: (SystemTime, Instant),
    taken: Instant,
    by_stem: HashMap<String, Vec<OsString>>,
}

impl Listing {
    /// Whether every change since it was taken would have given the directory another time.
    fn is_current(&self, modified: SystemTime) -> bool {
        let (known, since) = self.modified;
        let time = known.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let tick = if time.subsec_nanos() == 0 { COARSE_TICK } else { TICK };
        known == modified && self.taken > since + tick && self.taken.elapsed() < LONGEST_TRUST
    }
}

#[derive(Default)]
pub(super) struct Listings(HashMap<PathBuf, Listing>);

impl Listings {
    /// The uncompressed files of the rotation that `path` belongs to.
    pub(super) fn siblings(&mut self, path: &Path) -> io::Result<Vec<(PathBuf, RotationName)>> {
        let own = name_of(path.file_name().unwrap_or_default());
        let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let directory = directory.unwrap_or(Path::new("."));
        let select = |listing: &Listing| {
            let names = listing.by_stem.get(own.stem()).into_iter().flatten();
            let files = names.map(|name| (path.with_file_name(name), name_of(name)));
            files.filter(|(file, _)| !is_compressed(file) && file.is_file()).collect()
        };
        let modified =
            directory.metadata().map_or(SystemTime::UNIX_EPOCH, |it| super::modified(&it));
        let known = self.0.get(directory);
        if let Some(listing) = known.filter(|listing| listing.is_current(modified)) {
            return Ok(select(listing));
        }
        let taken = Instant::now();
        let unchanged = known.map(|it| it.modified).filter(|(known, _)| *known == modified);
        let modified = unchanged.unwrap_or((modified, taken));
        let mut listing = Listing { modified, taken, by_stem: HashMap::new() };
        // A file can be readable in a directory that is not.
        let Ok(entries) = directory.read_dir() else {
            return Ok(Vec::from_iter(path.is_file().then(|| (path.to_owned(), own))));
        };
        for entry in entries {
            let name = entry?.file_name();
            listing.by_stem.entry(name_of(&name).stem().to_owned()).or_default().push(name);
        }
        let found = select(&listing);
        if listing.by_stem.len() >= CROWDED {
            self.0.retain(|_, other| other.taken.elapsed() < LONGEST_TRUST);
            self.0.insert(directory.to_owned(), listing);
        }
        Ok(found)
    }
}

fn name_of(name: &OsStr) -> RotationName {
    RotationName::of(&name.to_string_lossy())
}

pub(super) fn is_compressed(file: &Path) -> bool {
    file.extension().is_some_and(|end| SUFFIXES.iter().any(|known| end == &known[1..]))
}

//! Tells a file that cannot be made again from one that an output may replace.

use std::fs::File;
use std::path::Path;

use super::archive::is_archive;
use super::compression::Opened;
use super::rotation_name::RotationName;
use super::{Inputs, foreign};
use crate::Formats;
use crate::text::cursor::starts_with_any;

/// What a file holds that would be lost with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precious {
    /// A capture made by `gcscope record`.
    Capture,
    /// A runtime's own GC record.
    Record,
    /// Nothing to tell by yet, but a runtime may be writing to it: its rotated parts are records.
    LivePart,
    /// An archive, a heap dump or the like, or a file that may not be read.
    Other,
}

impl Precious {
    /// `None` if `path` is no file, is an earlier output, or holds nothing that is known.
    pub fn at(formats: &'static Formats, path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let Ok(opened) = File::open(path).and_then(|file| Opened::new(file, None)) else {
            return Some(Self::Other);
        };
        match opened.head() {
            head if is_own_output(head) => None,
            head if head.starts_with(&gcscope_capture::MAGIC) => Some(Self::Capture),
            head if is_archive(head) || foreign::binary(formats, head).is_some() => {
                Some(Self::Other)
            }
            _ if is_record(formats, path) => Some(Self::Record),
            _ => is_live_part(formats, path).then_some(Self::LivePart),
        }
    }
}

/// Pages and MMTk logs would pass for records, and the others can take long to search.
fn is_own_output(head: &[u8]) -> bool {
    const STARTS: &[&str] = &[
        "Exported by gcscope\n",
        "{\"displayTimeUnit\":",
        "{\"run_id\":",
        "{\"table\":",
        "run_id,",
        "PAR1",
    ];
    let is_protobuf = head.starts_with(b"\n") && head.iter().take(16).any(|it| (1..8).contains(it));
    foreign::is_own_page(head) || is_protobuf || starts_with_any(head, STARTS)
}

fn is_record(formats: &'static Formats, path: &Path) -> bool {
    !Inputs::new(formats, vec![path.to_owned()]).index().files().is_empty()
}

fn is_live_part(formats: &'static Formats, path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else { return false };
    let name_of = |path: &Path| RotationName::of(&path.to_string_lossy());
    let own = name_of(&path);
    let entries = path.parent().and_then(|directory| directory.read_dir().ok());
    let mut others = entries.into_iter().flatten().flatten().map(|entry| entry.path());
    own.is_written_in_place()
        && others.any(|other| {
            other != path
                && name_of(&other).is_sibling_of(&own)
                && other.is_file()
                && is_record(formats, &other)
        })
}

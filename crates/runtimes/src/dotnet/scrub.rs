//! Blanks the command line and the paths in a nettrace before it is stored. Lengths stay the same.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use gcscope_model::launch::Filter;

use super::blobs::Blobs;
use super::events::{EventType, Provider};
use super::objects::{self, Item, Kind};

/// `RuntimeInformation` has this many bytes of numbers, and then the command line and a path.
const INFORMATION_NUMBERS: usize = 25;

#[derive(Default)]
pub(super) struct Scrubber {
    /// The start of an item that is not yet whole, and how many bytes came before it.
    held: Vec<u8>,
    offset: u64,
    types: HashMap<u32, EventType>,
}

impl Scrubber {
    /// The parts of a block's `content` to blank. `None` if it cannot all be read.
    fn secrets(&mut self, kind: Kind, content: &[u8]) -> Option<Vec<Range<usize>>> {
        if !matches!(kind, Kind::Metadata | Kind::Events) {
            return Some(Vec::new());
        }
        let (mut blobs, mut secrets) = (Blobs::new(content)?, Vec::new());
        for blob in &mut blobs {
            if kind == Kind::Metadata {
                self.types.extend(EventType::parse(blob.payload));
                continue;
            }
            // Only the runtime's GC events were asked for, and those hold none of the program's text.
            let kept = match self.types.get(&blob.metadata).map(|it| (it.provider, it.id)) {
                Some((Provider::Runtime | Provider::Rundown, 187)) => INFORMATION_NUMBERS,
                Some((Provider::Runtime, _) | (Provider::Rundown, 10)) => continue,
                _ => 0,
            };
            let start = blob.payload.as_ptr().addr() - content.as_ptr().addr();
            secrets.push(start + kept.min(blob.payload.len())..start + blob.payload.len());
        }
        (blobs.unread() == 0).then_some(secrets)
    }
}

impl Filter for Scrubber {
    fn pass(&mut self, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let (mut all, mut done) = (std::mem::take(&mut self.held), 0);
        all.extend(bytes);
        while let Some((item, length)) = objects::next(&all[done..], self.offset)
            && done + length <= all.len()
        {
            let (start, secrets) = match item {
                Item::Object { kind, content, start } => {
                    (done + start, self.secrets(kind, content))
                }
                Item::Begin | Item::End => (done, Some(Vec::new())),
                Item::Unreadable => (done, None),
            };
            let unknown =
                || io::Error::other("its events are in a format that needs a newer gcscope");
            secrets
                .ok_or_else(unknown)?
                .into_iter()
                .for_each(|secret| all[start..][secret].fill(0));
            (done, self.offset) = (done + length, self.offset + length as u64);
        }
        self.held = all.split_off(done);
        Ok(all)
    }
}

//! Finds the text that a hit points to, and defines it in the capture.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

use gcscope_capture::{Record, Text};

use super::bpf::RawHit;
use super::journal::Journal;
use super::probes::Armed;
use super::procfs;
use gcscope_model::launch::TextArgument;

const LONGEST: u64 = 4096;
/// Past this many, texts are defined afresh, so that memory stays bounded.
const MAX_REMEMBERED: usize = 50_000;

#[derive(Default)]
pub(super) struct Texts {
    defined: u64,
    by_content: HashMap<Vec<u8>, u64>,
    /// By site, link-time address and length, which are the same in every process.
    in_files: HashMap<(usize, u64, usize), u64>,
}

impl Texts {
    /// Tries the kernel's copy, then the file, which outlives the process, and then its memory.
    pub(super) fn id(
        &mut self,
        hit: RawHit,
        armed: &Armed,
        text: TextArgument,
        journal: &mut Journal,
    ) -> Option<u64> {
        let pointer = hit.argument(&armed.shape, text.index)?;
        let length = hit.argument(&armed.shape, text.index + 1)?.min(LONGEST) as usize;
        if let Some(bytes) = hit.text(&armed.shape, text, length) {
            return Some(self.define(bytes, journal));
        }
        let address = pointer.wrapping_sub(hit.address()).wrapping_add(armed.site.location.address);
        let key = (hit.site(), address, length);
        if let Some(&id) = self.in_files.get(&key) {
            return Some(id);
        }
        if let Some(bytes) = armed.binary.constant(address, length) {
            let id = self.define(bytes, journal);
            self.in_files.insert(key, id);
            return Some(id);
        }
        let memory =
            (!hit.is_foreign()).then(|| File::open(procfs::path(hit.pid(), "mem")))?.ok()?;
        let mut bytes = vec![0; length];
        memory.read_exact_at(&mut bytes, pointer).ok()?;
        Some(self.define(bytes, journal))
    }

    fn define(&mut self, bytes: Vec<u8>, journal: &mut Journal) -> u64 {
        if self.by_content.len().max(self.in_files.len()) > MAX_REMEMBERED {
            *self = Self { defined: self.defined, ..Self::default() };
        }
        *self.by_content.entry(bytes).or_insert_with_key(|bytes| {
            self.defined += 1;
            journal.push(Record::Text(Text::new(self.defined, &String::from_utf8_lossy(bytes))));
            self.defined
        })
    }
}

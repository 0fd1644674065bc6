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
/// Fewer printable bytes than this are as likely to be part of a number.
const SHORTEST_LITERAL: usize = 3;
/// Past this many, texts are defined afresh, so that memory stays bounded.
const MAX_REMEMBERED: usize = 50_000;

#[derive(Default)]
pub(super) struct Texts {
    defined: u64,
    by_content: HashMap<Vec<u8>, u64>,
    /// By site, link-time address and length, which are the same in every process.
    in_files: HashMap<(usize, u64, usize), Option<u64>>,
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
        let length = match text.is_terminated {
            true => None,
            false => Some(hit.argument(&armed.shape, text.index + 1)?.min(LONGEST) as usize),
        };
        let copy = hit.text(&armed.shape, text, length.unwrap_or(text.copied));
        // The kernel ends with a NUL even a text that it had to cut.
        let is_uncut = |bytes: &Vec<u8>| length.is_some() || bytes.len() + 1 < text.copied;
        if let Some(bytes) = copy.and_then(|bytes| whole(bytes, length)).filter(is_uncut) {
            return Some(self.define(bytes, journal));
        }
        let (address, most) = (as_linked(pointer, hit, armed), length.unwrap_or(LONGEST as usize));
        let key = (hit.site(), address, most);
        if let Some(&id) = self.in_files.get(&key) {
            return id;
        }
        if let Some(bytes) = armed.binary.constant(address, most).and_then(|it| whole(it, length)) {
            let id = Some(self.define(bytes, journal));
            self.in_files.insert(key, id);
            return id;
        }
        let memory =
            (!hit.is_foreign()).then(|| File::open(procfs::path(hit.pid(), "mem")))?.ok()?;
        let mut bytes = vec![0; most];
        let read = memory.read_at(&mut bytes, pointer).ok()?;
        bytes.truncate(read);
        Some(self.define(whole(bytes, length)?, journal))
    }

    /// The string constant of the probe's own binary that argument `index` points to, if it does.
    pub(super) fn literal(
        &mut self,
        hit: RawHit,
        armed: &Armed,
        index: usize,
        journal: &mut Journal,
    ) -> Option<u64> {
        // Where a program is loaded low, a count could pass for one of its addresses.
        let pointer = hit.argument(&armed.shape, index).filter(|&it| it > u32::MAX.into())?;
        let address = as_linked(pointer, hit, armed);
        armed.binary.is_constant_data(address).then_some(())?;
        // Rust's probes declare every argument signed, and its strings need the length that follows.
        let operands = &armed.shape.operands;
        let next = (index + 1 < operands.len()).then(|| hit.argument(&armed.shape, index + 1));
        let length = next.flatten().filter(|&it| operands[index].argument.signed && it <= LONGEST);
        let length = length.map(|length| length as usize);
        let key = (hit.site(), address, length.unwrap_or(usize::MAX));
        if let Some(&id) = self.in_files.get(&key) {
            return id;
        }
        let is_readable = |bytes: &Vec<u8>| {
            bytes.len() >= SHORTEST_LITERAL
                && str::from_utf8(bytes).is_ok_and(|text| !text.contains(char::is_control))
        };
        let bytes = armed.binary.constant(address, length.unwrap_or(LONGEST as usize));
        let id = (bytes.and_then(|bytes| whole(bytes, length)).filter(is_readable))
            .map(|bytes| self.define(bytes, journal));
        self.bound_memory();
        self.in_files.insert(key, id);
        id
    }

    fn bound_memory(&mut self) {
        if self.by_content.len().max(self.in_files.len()) > MAX_REMEMBERED {
            *self = Self { defined: self.defined, ..Self::default() };
        }
    }

    fn define(&mut self, bytes: Vec<u8>, journal: &mut Journal) -> u64 {
        self.bound_memory();
        *self.by_content.entry(bytes).or_insert_with_key(|bytes| {
            self.defined += 1;
            journal.push(Record::Text(Text::new(self.defined, &String::from_utf8_lossy(bytes))));
            self.defined
        })
    }
}

fn as_linked(pointer: u64, hit: RawHit, armed: &Armed) -> u64 {
    pointer.wrapping_sub(hit.address()).wrapping_add(armed.site.location.address)
}

/// The text that `bytes` begin with, if they hold all of it. Without a `length`, a NUL ends it.
fn whole(mut bytes: Vec<u8>, length: Option<usize>) -> Option<Vec<u8>> {
    let length = length.or_else(|| bytes.iter().position(|&byte| byte == 0))?;
    bytes.truncate(length);
    (bytes.len() == length).then_some(bytes)
}

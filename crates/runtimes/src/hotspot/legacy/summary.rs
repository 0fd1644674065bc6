//! The heap summaries that name the collector and show the JVM exiting.

use gcscope_model::RunInfo;

use super::facts::Facts;
use super::token::Family;
use gcscope_input::text::cursor::{Cursor, after, contains};

const HEAPS: [(&[u8], Family); 9] = [
    (b" def new generation ", Family::DefNew),
    (b" par new generation ", Family::ParNew),
    (b" tenured generation ", Family::Tenured),
    (b" concurrent mark-sweep generation ", Family::Cms),
    (b" PSYoungGen ", Family::Parallel),
    (b" ParOldGen ", Family::Parallel),
    (b" PSOldGen ", Family::Parallel),
    (b" garbage-first heap ", Family::G1),
    (b"Shenandoah Heap", Family::Shenandoah),
];

/// A summary titled `Heap` is written at exit, but also after a thread dump and, up to JDK 5, by
/// `PrintHeapAtGC`.
#[derive(Debug, Default)]
pub(super) struct Summaries {
    next_is_not_final: bool,
    after_final_title: bool,
    /// The JVM's count of collections in the last title before one, and the pauses read by then.
    counts: Option<(u64, u64)>,
}

impl Summaries {
    /// Whether `line` is a title of `PrintHeapAtGC` that counts more new collections than were read.
    #[inline]
    pub(super) fn shows_loss(&mut self, line: &[u8], pauses: u64) -> bool {
        let mut cursor = Cursor(line);
        let title = line.ends_with(b"):").then(|| cursor.skip_past(b"Heap before GC invocations="));
        let Some(counted) = title.flatten().and_then(|()| cursor.integer()) else { return false };
        let last = self.counts.replace((counted, pauses));
        pauses > 0 && last.is_some_and(|last| counted.saturating_sub(last.0) > pauses - last.1)
    }

    /// Returns whether `line` is part of a summary.
    pub(super) fn read(&mut self, line: &[u8], facts: &mut Facts, info: &mut RunInfo) -> bool {
        let is_final = std::mem::take(&mut self.after_final_title);
        let heap = matches!(line, [b' ', b'A'..=b'Z' | b'a'..=b'z', ..] | [b'S', ..])
            .then(|| HEAPS.iter().find(|(name, _)| line.starts_with(name)));
        if let Some((_, family)) = heap.flatten() {
            facts.suggest(*family);
            info.exited |= is_final;
            self.next_is_not_final = false;
            return true;
        }
        if let Some(size) = after(line, b"  region size ").and_then(|mut cursor| cursor.size()) {
            info.region_size = Some(size);
            return true;
        }
        if line.trim_ascii_end() == b"Heap" {
            self.after_final_title = !self.next_is_not_final;
        }
        self.next_is_not_final |= line.starts_with(b"Full thread dump ")
            || line.ends_with(b":") && contains(line, b" invocations=");
        false
    }
}

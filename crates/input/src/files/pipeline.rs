//! Reads one file on several threads. On two cores, a large log takes 45% longer without it.
//!
//! Each thread takes a block through four steps: read, scan, decode, store. Any number scan at
//! once, and each other step is taken in the order of the blocks, so the result is that of one
//! thread. A block never leaves the cache of the core that read it.

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use gcscope_model::TraceBuilder;

use super::compression::Opened;
use super::excerpt::Excerpt;
use super::expansion::over_limit;
use super::ticket_lock::TicketLock;
use crate::Decoder;
use crate::MAX_RUNS;
use crate::decode::{BLOCK_LENGTH, Block, ScanHint};

/// More would only wait for their turns.
const MAX_HELPERS: usize = 3;
/// A file of fewer blocks is not worth a thread.
const BLOCKS_ALONE: usize = 8;

/// Shares threads among the files that are being read, and counts what they have read.
pub(super) struct ThreadBudget {
    size: NonZeroUsize,
    busy: AtomicUsize,
    stored_bytes_read: AtomicU64,
}

impl ThreadBudget {
    pub(super) fn new(size: NonZeroUsize) -> Self {
        Self { size, busy: AtomicUsize::new(0), stored_bytes_read: AtomicU64::new(0) }
    }

    pub(super) fn stored_bytes_read(&self) -> u64 {
        self.stored_bytes_read.load(Ordering::Relaxed)
    }

    pub(super) fn count_as_read(&self, stored_bytes: u64) {
        self.stored_bytes_read.fetch_add(stored_bytes, Ordering::Relaxed);
    }

    /// Gives `decoder` all of `content`, or what comes before an error. Returns its length.
    pub(super) fn decode(
        &self,
        content: Opened,
        excerpt: Option<&mut Excerpt>,
        decoder: &mut Decoder,
        builder: &mut TraceBuilder,
    ) -> (u64, io::Result<()>) {
        let mut stored = TraceBuilder::default();
        builder.move_bulk_to(&mut stored);
        let mut source =
            Source { content, excerpt, blocks: 0, length: 0, counted: 0, outcome: None };
        let pipeline = BlockPipeline {
            threads: self,
            has_helper: AtomicBool::new(false),
            source: Mutex::new(&mut source),
            decoding: TicketLock::new((decoder, &mut *builder)),
            storing: TicketLock::new(&mut stored),
        };
        let mut helpers = 0;
        self.busy.fetch_add(1, Ordering::Relaxed);
        std::thread::scope(|scope| {
            pipeline.run(|blocks| {
                if blocks >= BLOCKS_ALONE && helpers < MAX_HELPERS && self.enlist() {
                    helpers += 1;
                    pipeline.has_helper.store(true, Ordering::Relaxed);
                    // Where no thread can be had, the others do its share.
                    let _ = std::thread::Builder::new().spawn_scoped(scope, || pipeline.run(drop));
                }
            })
        });
        self.busy.fetch_sub(1 + helpers, Ordering::Relaxed);
        stored.move_bulk_to(builder);
        (source.length, source.outcome.unwrap_or(Ok(())))
    }

    fn enlist(&self) -> bool {
        let one_more = |busy| (busy < self.size.get()).then_some(busy + 1);
        self.busy.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok()
    }
}

struct Source<'a> {
    content: Opened,
    excerpt: Option<&'a mut Excerpt>,
    blocks: u64,
    length: u64,
    /// The stored bytes that the threads has been told of.
    counted: u64,
    /// How it ended.
    outcome: Option<io::Result<()>>,
}

impl Source<'_> {
    /// The next block, with its number.
    fn next<'a>(
        &mut self,
        buffer: &'a mut [u8],
        threads: &ThreadBudget,
    ) -> Option<(u64, &'a [u8])> {
        while self.outcome.is_none() {
            match self.content.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                ended @ (Ok(0) | Err(_)) => self.outcome = Some(ended.map(drop)),
                Ok(length) => {
                    let read = self.content.stored_bytes_read();
                    threads.count_as_read(read - std::mem::replace(&mut self.counted, read));
                    self.excerpt.iter_mut().for_each(|it| it.add(&buffer[..length], read));
                    (self.blocks, self.length) = (self.blocks + 1, self.length + length as u64);
                    return Some((self.blocks - 1, &buffer[..length]));
                }
            }
        }
        None
    }
}

struct BlockPipeline<'a, 'e> {
    threads: &'a ThreadBudget,
    has_helper: AtomicBool,
    source: Mutex<&'a mut Source<'e>>,
    decoding: TicketLock<(&'a mut Decoder, &'a mut TraceBuilder)>,
    /// Decoding is the slowest ordered step, so rows are packed in a step of their own.
    storing: TicketLock<&'a mut TraceBuilder>,
}

impl BlockPipeline<'_, '_> {
    /// Takes blocks until there are none, and tells `after_block` how many it has taken.
    fn run(&self, mut after_block: impl FnMut(usize)) -> Option<()> {
        let _releasing_others = OnPanic(|| {
            self.decoding.abandon();
            self.storing.abandon();
        });
        let mut buffer = vec![0; BLOCK_LENGTH];
        let (mut scan_hint, mut rows) = (ScanHint::default(), TraceBuilder::default());
        for blocks in 1.. {
            let (ticket, bytes) = self.source.lock().ok()?.next(&mut buffer, self.threads)?;
            let block = Block::scan(bytes, scan_hint);
            scan_hint = self.decoding.take(ticket, |(decoder, builder)| {
                if self.has_helper.load(Ordering::Relaxed) {
                    decoder.allow_second_thread();
                }
                // Lends the builder this thread's empty tables, which are in this core's cache.
                rows.move_bulk_to(builder);
                if builder.run_count() <= MAX_RUNS {
                    decoder.feed_block(&block, *builder);
                } else if let Ok(mut source) = self.source.lock() {
                    let cause = format!("it holds more than {MAX_RUNS} runs");
                    source.outcome = Some(Err(over_limit(cause)));
                }
                builder.move_bulk_to(&mut rows);
                decoder.scan_hint()
            })?;
            self.storing.take(ticket, |stored| rows.move_bulk_to(stored))?;
            after_block(blocks);
        }
        None
    }
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

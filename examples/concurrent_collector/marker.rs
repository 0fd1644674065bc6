//! The marking work that the program's thread and the helper share. Work is counted in bytes.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use gcscope_emit::{Counter, Emitter, MarkingStats, Mode, Name};

use crate::heap::{CARDS, Heap, OBJECT_BYTES, Reference};

const STACK_LIMIT: usize = 1024;
const HELPER_PACKET_BYTES: u64 = 32 << 10;

pub(crate) struct Marker<'a> {
    pub(crate) heap: &'a Heap,
    pub(crate) stats: MarkingStats,
    /// Objects that are marked and not yet scanned.
    stack: Mutex<Vec<Reference>>,
    next_card: AtomicUsize,
    /// The helper holds this while it works.
    helping: Mutex<()>,
    pub(crate) cycle: AtomicU32,
    pub(crate) dismissed: AtomicBool,
}

impl<'a> Marker<'a> {
    pub(crate) fn new(heap: &'a Heap) -> Self {
        Self {
            heap,
            stats: MarkingStats::new(),
            stack: Mutex::default(),
            next_card: AtomicUsize::new(0),
            helping: Mutex::default(),
            cycle: AtomicU32::new(0),
            dismissed: AtomicBool::new(false),
        }
    }

    /// The helper thread: traces in packets whenever there is something to trace.
    pub(crate) fn help(&self, emitter: &Emitter) {
        let [name, bytes] = ["trace", "bytes"].map(Name::new);
        let can_help = || match self.stats.mode() {
            Mode::TraceOnly => !self.is_stack_empty(),
            mode => mode == Mode::CleanTrace && !self.is_exhausted(),
        };
        while !self.dismissed.load(SeqCst) {
            let helping = self.helping.lock().unwrap();
            if can_help() {
                let packet = emitter.packet(self.cycle.load(SeqCst), 0, name);
                let done = self.work(
                    HELPER_PACKET_BYTES,
                    Counter::HelperTraced,
                    Counter::HelperCardCleaned,
                );
                packet.end_with(&[(bytes, (done as i64).into())]);
            } else {
                drop(helping);
                thread::sleep(Duration::from_micros(100));
            }
        }
    }

    /// Waits for the helper to finish its packet, and keeps it from starting another.
    pub(crate) fn stop_helper(&self) -> MutexGuard<'_, ()> {
        self.helping.lock().unwrap()
    }

    /// Does about `budget` of concurrent work, adds it to the two counters, and returns it.
    pub(crate) fn work(&self, budget: u64, traced: Counter, card_cleaned: Counter) -> u64 {
        let from_stack = self.trace(budget);
        self.stats.add(traced, from_stack);
        if self.stats.mode() != Mode::CleanTrace {
            return from_stack;
        }
        let (cards, from_cards) = self.clean_cards(budget.saturating_sub(from_stack));
        self.stats.add(Counter::Cards, cards);
        self.stats.add(card_cleaned, from_cards);
        from_stack + from_cards
    }

    pub(crate) fn shade(&self, object: Reference) {
        if self.heap.mark(object) {
            let mut stack = self.stack.lock().unwrap();
            if stack.len() < STACK_LIMIT {
                stack.push(object);
            } else {
                // Cleaning its card will scan it instead.
                self.heap.dirty(object);
                self.stats.add(Counter::Overflows, 1);
                self.stats.set_overflowed(true);
            }
        }
    }

    /// Scans objects from the stack until it is empty or `budget` is spent.
    pub(crate) fn trace(&self, budget: u64) -> u64 {
        let pop = || self.stack.lock().unwrap().pop();
        let objects = std::iter::from_fn(pop).take((budget / OBJECT_BYTES) as usize);
        objects.map(|object| self.scan(object)).sum()
    }

    /// Goes on through the card table. Returns the cards that were dirty and the bytes on them.
    pub(crate) fn clean_cards(&self, budget: u64) -> (u64, u64) {
        let (mut cards, mut bytes) = (0, 0);
        while bytes < budget
            && let card @ ..CARDS = self.next_card.fetch_add(1, SeqCst)
        {
            if let Some(objects) = self.heap.clean(card) {
                cards += 1;
                bytes += objects.map(|object| self.scan(object)).sum::<u64>();
            }
        }
        (cards, bytes)
    }

    pub(crate) fn rewind_cards(&self) {
        self.next_card.store(0, SeqCst);
    }

    pub(crate) fn discard_stack(&self) {
        self.stack.lock().unwrap().clear();
    }

    pub(crate) fn is_stack_empty(&self) -> bool {
        self.stack.lock().unwrap().is_empty()
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.next_card.load(SeqCst) >= CARDS && self.is_stack_empty()
    }

    fn scan(&self, object: Reference) -> u64 {
        (0..2).filter_map(|field| self.heap.read(object, field)).for_each(|it| self.shade(it));
        OBJECT_BYTES
    }
}

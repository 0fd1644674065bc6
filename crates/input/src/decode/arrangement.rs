//! Puts right a file whose lines are newest first, out of order, doubled or wrapped.
//!
//! No rule tells those from a log with restarts in it. So the first lines are read on trial, as
//! given and in each other way, and another way is taken only if it clearly makes more sense.

use gcscope_model::{DamageKind, Name, Record, RunId, RunInfo, Sink, Trace, TraceBuilder};

use super::cleaning::Cleaning;
use super::piece::Piece;
use super::wrapping::{Joiner, Wrapping};
use crate::Formats;
use crate::MAX_RUNS;

/// Trials are held after this many lines, and again while those have too few collections.
const SAMPLES: [usize; 4] = [128, 512, 4096, 16384];
const TELLING_COLLECTIONS: usize = 4;
const TELLING_PAIRS: usize = 16;
const LARGEST_SAMPLE: usize = 8 << 20;
/// Past this, lines are put in order a batch at a time, and the seams between batches are damage.
const MAX_BYTES: usize = 2 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Order {
    is_reversed: bool,
    /// By the times at which a log service received the lines. Those of one instant stay as they are.
    is_sorted: bool,
    /// Each line is followed by a copy, as when two shippers collect one log.
    is_doubled: bool,
}

impl Order {
    fn apply<'a>(self, pieces: &'a [Piece<'static>]) -> Vec<&'a Piece<'static>> {
        let mut pieces = if self.is_doubled {
            pieces.chunk_by(is_copy).flat_map(|copies| copies.iter().step_by(2)).collect()
        } else {
            Vec::from_iter(pieces)
        };
        if self.is_reversed {
            pieces.reverse();
        }
        if self.is_sorted {
            pieces.sort_by_key(|piece| piece.content.received);
        }
        pieces
    }
}

fn is_copy(one: &Piece<'_>, other: &Piece<'_>) -> bool {
    one.content.text == other.content.text && one.content.label == other.content.label
}

fn is_doubled(formats: &Formats, sample: &[Piece<'_>]) -> bool {
    let (pairs, _) = sample.as_chunks();
    pairs.iter().all(|[one, other]| is_copy(one, other))
        && sample.chunk_by(is_copy).count() >= TELLING_PAIRS
        && sample.iter().any(|piece| formats.may_be_about_gc(&piece.content.text))
}

/// What came of reading some lines in one way.
#[derive(Clone, Copy, Debug, Default)]
struct Trial {
    runs: usize,
    damage: usize,
    collections: usize,
    /// Records of all the kinds that a cut line can cost.
    records: usize,
}

impl Trial {
    fn of(formats: &'static Formats, pieces: &[&Piece<'_>], wrapping: Option<Wrapping>) -> Self {
        let (mut cleaning, mut builder) = (Cleaning::new(formats), TraceBuilder::default());
        let mut joiner = Joiner::new(wrapping);
        for piece in pieces {
            joiner.take(piece, &mut |piece| cleaning.take(piece, &mut builder));
        }
        joiner.release(&mut |piece| cleaning.take(piece, &mut builder));
        cleaning.release(&mut builder);
        cleaning.streams.finish(&mut builder);
        let traces = builder.finish();
        let sum = |count: fn(&Trace) -> usize| traces.iter().map(count).sum();
        Self {
            runs: traces.len(),
            damage: sum(|run| run.damage.len()),
            collections: sum(|run| run.cycles.len()),
            records: sum(|run| {
                let spaces: usize = run.heap.iter().map(|(_, spaces)| 1 + spaces.len()).sum();
                run.pauses.rows().len() + run.safepoints.len() + run.stalls.len() + spaces
            }),
        }
    }

    fn faults(self) -> usize {
        self.runs + self.damage
    }
}

/// Holds the lines of one file for as long as their order is in doubt.
#[derive(Default)]
pub(super) struct Arrangement {
    held: Vec<Piece<'static>>,
    bytes: usize,
    /// The order will be chosen only at the end of the file.
    holds_all: bool,
    /// Set once lines pass in the order given.
    joiner: Option<Joiner>,
}

impl Arrangement {
    /// For an export, whose records may come in any order however it begins.
    pub(super) fn holding_all() -> Self {
        Self { holds_all: true, ..Self::default() }
    }

    /// Whether lines now pass unchanged.
    pub(super) fn is_idle(&self) -> bool {
        self.joiner.as_ref().is_some_and(Joiner::is_idle)
    }

    pub(super) fn take(&mut self, mut piece: Piece<'_>, next: &mut Cleaning, sink: &mut dyn Sink) {
        if let Some(joiner) = &mut self.joiner {
            return joiner.take(&piece, &mut |piece| next.take(piece, sink));
        }
        let last = self.held.last().and_then(|last| last.content.received);
        piece.content.received = piece.content.received.or(last);
        self.bytes += size_of_val(&piece) + piece.content.text.len() + piece.content.label.len();
        self.held.push(piece.into_owned());
        let is_last_sample = self.held.len() == SAMPLES[3] || self.bytes > LARGEST_SAMPLE;
        if self.holds_all {
            if self.bytes > MAX_BYTES {
                self.finish(next, sink);
            }
        } else if SAMPLES.contains(&self.held.len()) || is_last_sample {
            let (order, wrapping, trial) = choose(next.streams.formats, &self.held);
            if order != Order::default() {
                self.holds_all = true;
            } else if trial.collections >= TELLING_COLLECTIONS || is_last_sample {
                self.joiner = Some(self.hand_on(order, wrapping, next, sink));
            }
        }
    }

    /// Hands on all that is held.
    pub(super) fn finish(&mut self, next: &mut Cleaning, sink: &mut dyn Sink) {
        let mut joiner = self.joiner.take().unwrap_or_else(|| {
            let (order, wrapping, _) =
                choose(next.streams.formats, &self.held[..self.held.len().min(SAMPLES[3])]);
            self.hand_on(order, wrapping, next, sink)
        });
        joiner.release(&mut |piece| next.take(piece, sink));
    }

    fn hand_on(
        &mut self,
        order: Order,
        wrapping: Option<Wrapping>,
        next: &mut Cleaning,
        sink: &mut dyn Sink,
    ) -> Joiner {
        let mut joiner = Joiner::new(wrapping);
        let sink = &mut Counting { inner: sink, runs: 0 };
        for piece in order.apply(&std::mem::take(&mut self.held)) {
            if sink.runs > MAX_RUNS {
                next.streams.damage(DamageKind::UnreadableInput, piece.position, sink);
                break;
            }
            joiner.take(piece, &mut |piece| next.take(piece, sink));
        }
        self.bytes = 0;
        joiner
    }
}

/// A way to read some lines, and what it gives.
type Way = (Order, Option<Wrapping>, Trial);

fn choose(formats: &'static Formats, sample: &[Piece<'static>]) -> Way {
    if !sample.iter().any(|piece| formats.may_be_about_gc(&piece.content.text))
        && sample.len() > SAMPLES[0]
    {
        return Way::default();
    }
    let is_doubled = is_doubled(formats, sample);
    let read = |(is_reversed, is_sorted)| {
        let order = Order { is_reversed, is_sorted, is_doubled };
        (order, None, Trial::of(formats, &order.apply(sample), None))
    };
    let given = read((false, false));
    let times = sample.iter().map(|piece| piece.content.received);
    if !times.clone().is_sorted() {
        // On a draw, the lines of one instant are taken to run the same way as the others.
        let is_reversed = times.clone().flatten().next() > times.flatten().next_back();
        let [likely, other] = [(is_reversed, true), (!is_reversed, true)].map(read);
        return soundest(&[likely, other, given, read((true, false))]);
    }
    if given.2.faults() > 2 {
        // A service may also give only the lines of each instant newest first.
        let best = soundest(&[given, read((true, false)), read((true, true))]);
        if 2 * best.2.faults() < given.2.faults() {
            return best;
        }
    }
    if is_doubled {
        return given;
    }
    let rejoined = Wrapping::candidates(formats, sample).into_iter().map(|wrapping| {
        (
            Order::default(),
            Some(wrapping),
            Trial::of(formats, &Vec::from_iter(sample), Some(wrapping)),
        )
    });
    let merit = |trial: &Trial| (trial.records, std::cmp::Reverse(trial.faults()));
    rejoined.fold(given, |best, other| if merit(&other.2) > merit(&best.2) { other } else { best })
}

/// The first of `ways` with the fewest faults. One that finds little has few, and does not count.
fn soundest(ways: &[Way]) -> Way {
    let most = ways.iter().map(|(.., trial)| trial.records).max().unwrap_or(0);
    let telling = ways.iter().filter(|(.., trial)| 4 * trial.records >= 3 * most);
    *telling.min_by_key(|(.., trial)| trial.faults()).unwrap_or(&ways[0])
}

/// Counts the runs that begin, since held lines reach the sink all at once.
struct Counting<'a> {
    inner: &'a mut dyn Sink,
    runs: usize,
}

impl Sink for Counting<'_> {
    fn intern(&mut self, text: &[u8]) -> Name {
        self.inner.intern(text)
    }

    fn begin_run(&mut self, info: &RunInfo) -> RunId {
        self.runs += 1;
        self.inner.begin_run(info)
    }

    fn push(&mut self, run: RunId, record: Record<'_>) {
        self.inner.push(run, record);
    }
}

//! The runs whose lines share one stream: those of restarts, child processes and worker threads.

use std::collections::VecDeque;

use gcscope_model::{Coverage, DamageKind, Format, Nanos, Position, RunInfo, Signal, Sink};

use super::run::{Run, Writer};

/// Past this many, the run seen longest ago is closed. If it writes again, that is a new run.
const MAX_OPEN: usize = 256;
/// How many of a run's last records are recognised if they come again.
const MAX_REMEMBERED: usize = 4096;

/// What a reader keeps for each run.
pub(crate) trait HeapState: Default + Send {
    const FORMAT: Format;

    /// Fills in what holds for every run of the format.
    fn describe(info: &mut RunInfo);
}

/// Notes that the input holds all of each of `signals`.
pub(crate) fn cover(info: &mut RunInfo, signals: &[Signal]) {
    signals.iter().for_each(|&signal| info.coverage.set(signal, Coverage::Complete));
}

/// One open run.
pub(crate) struct Heap<State> {
    pub(crate) run: Run,
    pub(crate) state: State,
    remembered: VecDeque<u64>,
    is_published: bool,
}

impl<State> Heap<State> {
    /// A writer for a record that is stamped with `time`, and the reader's state beside it.
    #[inline]
    pub(crate) fn at<'a>(
        &'a mut self,
        position: Position,
        time: Option<Nanos>,
        sink: &'a mut dyn Sink,
    ) -> (Writer<'a>, &'a mut State) {
        self.is_published = false;
        (self.run.at(position, time, sink), &mut self.state)
    }

    /// Notes a record by its [`fingerprint`].
    #[inline]
    pub(crate) fn remember(&mut self, fingerprint: u64) {
        if self.remembered.len() == MAX_REMEMBERED {
            self.remembered.pop_front();
        }
        self.remembered.push_back(fingerprint);
    }

    pub(crate) fn remembers(&self, fingerprint: u64) -> bool {
        self.remembered.contains(&fingerprint)
    }

    /// Whether the run began with this record, and has gone on since.
    pub(crate) fn began_with(&self, fingerprint: u64) -> bool {
        (2..MAX_REMEMBERED).contains(&self.remembered.len()) && self.remembered[0] == fingerprint
    }
}

/// Mixes the figures that tell one record from any other.
#[inline]
pub(crate) fn fingerprint<const N: usize>(figures: [u64; N]) -> u64 {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    figures.iter().fold(0, |hash, figure| (hash ^ figure).wrapping_mul(MIXER).rotate_left(29))
}

pub(crate) struct Heaps<State> {
    label: Option<String>,
    /// The one seen most recently is last.
    open: Vec<Heap<State>>,
}

impl<State: HeapState> Heaps<State> {
    pub(crate) fn new(label: Option<&str>) -> Self {
        Self { label: label.map(str::to_owned), open: Vec::new() }
    }

    /// Opens a run, which becomes the latest.
    #[cold]
    pub(crate) fn begin(&mut self, sink: &mut dyn Sink) -> &mut Heap<State> {
        if self.open.len() == MAX_OPEN {
            self.open.remove(0).run.publish(sink);
        }
        let mut run = Run::begin(State::FORMAT, self.label.as_deref(), sink);
        State::describe(&mut run.info);
        let (state, remembered) = Default::default();
        self.open.push(Heap { run, state, remembered, is_published: false });
        self.latest_or_begin(sink)
    }

    /// The run seen most recently.
    #[inline]
    pub(crate) fn latest(&mut self) -> Option<&mut Heap<State>> {
        self.open.last_mut()
    }

    #[inline]
    pub(crate) fn latest_or_begin(&mut self, sink: &mut dyn Sink) -> &mut Heap<State> {
        match self.open.len().checked_sub(1) {
            Some(last) => &mut self.open[last],
            None => self.begin(sink),
        }
    }

    /// The run of a record that is stamped with `time` and names neither its process nor its number.
    /// A time before the latest run's end shows a restart.
    #[inline]
    pub(crate) fn by_time(&mut self, time: Option<Nanos>, sink: &mut dyn Sink) -> &mut Heap<State> {
        let span = self.latest().and_then(|heap| heap.run.info.span);
        match span.zip(time).is_some_and(|(span, time)| time < span.end) {
            true => self.begin(sink),
            false => self.latest_or_begin(sink),
        }
    }

    /// Makes the most recent run that `fits` the latest. Says how many others were seen since.
    #[inline]
    pub(crate) fn select(&mut self, fits: impl Fn(&Heap<State>) -> bool) -> Option<usize> {
        let others = self.open.iter().rev().position(fits)?;
        if others > 0 {
            let index = self.open.len() - 1 - others;
            self.open[index..].rotate_left(1);
        }
        Some(others)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Heap<State>> {
        self.open.iter_mut()
    }

    pub(crate) fn publish(&mut self, sink: &mut dyn Sink) {
        for heap in self.open.iter_mut().filter(|heap| !heap.is_published) {
            heap.run.publish(sink);
            heap.is_published = true;
        }
    }

    /// A writer for a line without a stamp, which is taken to follow the latest run's last record.
    pub(crate) fn after_latest<'a>(
        &'a mut self,
        position: Position,
        sink: &'a mut dyn Sink,
    ) -> Writer<'a> {
        let heap = self.latest_or_begin(sink);
        heap.at(position, heap.run.info.span.map(|span| span.end), sink).0
    }

    pub(crate) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.after_latest(position, sink).damage(kind, 1);
    }
}

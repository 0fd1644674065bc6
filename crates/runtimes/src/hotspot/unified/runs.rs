//! Sorts entries into runs, through restarts, clock changes and JVMs that share a file.

use gcscope_model::{DamageKind, Nanos, Position, Sink};

use super::decorators::Entry;
use super::jvm::{Fit, Jvm};
use super::pause_name;
use super::scanner::Entries;

use gcscope_input::reader::{KeptLine, Line, Reader, WholeLines};

/// After this many lines that stay behind in time, the clock is taken to have moved for good.
const MAX_DEFERRED: usize = 256;
/// How many other JVMs may be writing to the same file at once.
const MAX_PARKED: usize = 64;

/// Lines stamped well before the latest, kept until later ones show why.
#[derive(Debug, Default)]
struct Deferred {
    lines: Vec<KeptLine>,
    first_lag: Nanos,
    last_lag: Nanos,
    saw_fresh_id: bool,
    /// No line has been added since the reader was last asked to settle.
    has_waited: bool,
}

#[derive(Debug, Default)]
pub(super) struct Runs {
    label: Option<String>,
    pub(super) current: Option<Jvm>,
    /// JVMs that another has taken over from, and that may yet write again.
    parked: Vec<Jvm>,
    deferred: Deferred,
}

impl Runs {
    pub(super) fn new(label: Option<&str>) -> Self {
        Self { label: label.map(str::to_owned), ..Self::default() }
    }

    /// Reads `entry`, which is line `index`, and the rows after it if they need no placing of their
    /// own. Returns the index of the next line.
    #[inline]
    pub(super) fn read_with_rows<'a>(
        &mut self,
        entry: &mut Entry<'a>,
        scan: &Entries<'a>,
        lines: &WholeLines<'_>,
        index: usize,
        sink: &mut dyn Sink,
    ) -> usize {
        if let Some(jvm) = &mut self.current
            && self.parked.is_empty()
            && self.deferred.lines.is_empty()
            && (entry.number.is_none() || jvm.has_number(entry))
            && let time = jvm.time_of(entry)
            && jvm.fit(entry, time) == Fit::Follows
        {
            jvm.read(entry, lines.line(index), time, sink);
            return jvm.read_rows(entry, scan, lines, index + 1, time, sink);
        }
        self.read(entry, lines.line(index), sink);
        index + 1
    }

    /// Returns whether anything in the entry was recognised.
    pub(super) fn read(&mut self, entry: &Entry<'_>, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        if entry.number.is_some() {
            self.switch_by_number(entry, sink);
        }
        if !self.parked.is_empty() {
            self.switch_by_gc_id(entry, line.position, sink);
        }
        let jvm = self
            .current
            .get_or_insert_with(|| Jvm::begin(entry, line.position, self.label.as_deref(), sink));
        let time = jvm.time_of(entry);
        let waiting = !self.deferred.lines.is_empty();
        match jvm.fit(entry, time) {
            Fit::Follows if !waiting => return jvm.read(entry, line, time, sink),
            Fit::Repeats => {
                self.deferred = Deferred::default();
                jvm.skip_repeated(entry, line.position, sink);
                return true;
            }
            Fit::Behind(_) if !waiting && jvm.retract_outlier(time, sink) => {}
            Fit::Behind(lag) => {
                self.defer(entry, line, lag, sink);
                return true;
            }
            Fit::Follows => {
                // Time that jumps forward as far as it went back was only wrong for those lines.
                let recovered = self.deferred.last_lag - jvm.lag(time);
                let step =
                    if recovered >= self.deferred.first_lag { 0 } else { self.deferred.first_lag };
                self.resume(step, sink);
            }
            Fit::Starts => {
                jvm.hand_over(time);
                self.begin_next(None, sink);
            }
            Fit::Foreign => {
                let went_back = waiting || jvm.lag(time) > 0;
                self.begin_next(went_back.then_some((entry, line.position)), sink);
            }
        }
        self.read_at_least(entry, line, false, sink)
    }

    /// Reads a line whose place has been decided; if `in_order`, no earlier than the latest.
    fn read_at_least(
        &mut self,
        entry: &Entry<'_>,
        line: Line<'_>,
        in_order: bool,
        sink: &mut dyn Sink,
    ) -> bool {
        let jvm = self
            .current
            .get_or_insert_with(|| Jvm::begin(entry, line.position, self.label.as_deref(), sink));
        let time = jvm.time_of(entry);
        jvm.read(entry, line, time.max(jvm.latest().filter(|_| in_order)), sink)
    }

    /// Makes the JVM whose pid is on `entry` the current one.
    fn switch_by_number(&mut self, entry: &Entry<'_>, sink: &mut dyn Sink) {
        let Some(current) = self.current.as_ref().filter(|jvm| !jvm.has_number(entry)) else {
            return;
        };
        if current.disowns_number(entry) || self.parked.iter().any(|jvm| jvm.has_number(entry)) {
            self.settle_deferred(sink);
            self.switch_to(self.parked.iter().rposition(|jvm| jvm.has_number(entry)), sink);
        }
    }

    /// With no pid to go by, finds a JVM whose numbering `entry` carries on.
    fn switch_by_gc_id(&mut self, entry: &Entry<'_>, position: Position, sink: &mut dyn Sink) {
        let Some(current) = self.current.as_mut().filter(|jvm| !jvm.has_number(entry)) else {
            return;
        };
        if !current.is_puzzled_by(entry) {
            return;
        }
        if let Some(index) =
            self.parked.iter_mut().rposition(|jvm| jvm.is_carried_on_by(entry, current))
        {
            // Lines without an id may have gone to the wrong one of the two.
            current.note_interleaving(position, sink);
            self.parked[index].note_interleaving(position, sink);
            self.resume(0, sink);
            self.switch_to(Some(index), sink);
        }
    }

    /// Parks the current JVM, and takes up the parked one at `index` or none.
    fn switch_to(&mut self, index: Option<usize>, sink: &mut dyn Sink) {
        let next = index.map(|index| self.parked.remove(index));
        if let Some(previous) = std::mem::replace(&mut self.current, next) {
            self.parked.push(previous);
        }
        if self.parked.len() > MAX_PARKED {
            self.parked.remove(0).finish(sink);
        }
    }

    fn defer(&mut self, entry: &Entry<'_>, line: Line<'_>, lag: Nanos, sink: &mut dyn Sink) {
        let deferred = &mut self.deferred;
        if deferred.lines.is_empty() {
            deferred.first_lag = lag;
        }
        (deferred.last_lag, deferred.has_waited) = (lag, false);
        deferred.saw_fresh_id |= entry.id.is_some() && pause_name::has_fresh_id(entry.text);
        deferred.lines.push(KeptLine::new(line));
        if deferred.lines.len() == MAX_DEFERRED {
            self.settle_deferred(sink);
        }
    }

    /// Decides about the deferred lines without waiting for more.
    fn settle_deferred(&mut self, sink: &mut dyn Sink) {
        let (Some(jvm), Some(first)) = (&self.current, self.deferred.lines.first()) else { return };
        if self.deferred.lines.len() == 1 || jvm.may_go_on(self.deferred.saw_fresh_id) {
            return self.resume(self.deferred.first_lag, sink);
        }
        let position = first.line().position;
        self.begin_next(None, sink);
        self.damage(DamageKind::TimeBackwards, position, sink);
    }

    /// Reads the deferred lines as part of the current run, whose clock was set back by `step`.
    fn resume(&mut self, step: Nanos, sink: &mut dyn Sink) {
        if let (Some(jvm), Some(first)) = (&mut self.current, self.deferred.lines.first()) {
            jvm.step_clock(step);
            jvm.damage(DamageKind::TimeBackwards, first.line().position, sink);
        }
        self.replay(true, sink);
    }

    /// Parks the current run, and gives the deferred lines to the next. `went_back` is the line
    /// that shows time running backwards with no JVM starting.
    fn begin_next(&mut self, went_back: Option<(&Entry<'_>, Position)>, sink: &mut dyn Sink) {
        self.switch_to(None, sink);
        if let Some((entry, position)) = went_back {
            let first = self.deferred.lines.first().map_or(position, |kept| kept.line().position);
            let jvm = self.current.insert(Jvm::begin(entry, first, self.label.as_deref(), sink));
            jvm.damage(DamageKind::TimeBackwards, first, sink);
        }
        self.replay(false, sink);
    }

    fn replay(&mut self, in_order: bool, sink: &mut dyn Sink) {
        for kept in std::mem::take(&mut self.deferred).lines {
            let line = kept.line();
            if let Some(entry) = Entry::anywhere_in(line.text) {
                self.read_at_least(&entry, line, in_order, sink);
            }
        }
    }
}

impl Reader for Runs {
    fn publish(&mut self, sink: &mut dyn Sink) {
        for jvm in self.parked.iter_mut().chain(&mut self.current) {
            jvm.publish(sink);
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        if let Some(jvm) = &mut self.current {
            jvm.damage(kind, position, sink);
        }
    }

    fn settle(&mut self, sink: &mut dyn Sink) {
        if self.deferred.saw_fresh_id && std::mem::replace(&mut self.deferred.has_waited, true) {
            self.settle_deferred(sink);
        }
        for jvm in self.parked.iter_mut().chain(&mut self.current) {
            jvm.settle(sink);
        }
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        self.settle_deferred(sink);
        for jvm in self.parked.drain(..).chain(self.current.take()) {
            jvm.finish(sink);
        }
    }
}

//! The sink that keeps running totals, and a bounded window on each of the latest runs.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant, SystemTime};

use gcscope_analyze::{Options, Report, analyze};
use gcscope_model::{
    Format, HeapSample, Name, Nanos, Origin, PauseGoal, Record, RunId, RunInfo, SECOND, Signal,
    Sink, Trace,
};

use super::kept::Kept;
use super::names::{NameTable, Passing};
use super::totals::Totals;
use super::window::Window;

/// Below this many runs, those that have ended are not looked for.
const FEW_RUNS: usize = 64;
/// A recording in chunks does not say that it goes on, so its run ends after this long without a record.
const LONGEST_FLUSH: Duration = Duration::from_secs(3600);
/// How many records the window of the run that is shown may hold.
const MAX_RECORDS: usize = 1_000_000;
/// The other runs keep only what their totals need.
const MAX_OTHER_RECORDS: usize = 1_000;
/// How many records a window may take on before it is trimmed.
const SLACK: usize = 4_000;
/// After this long without a record from the run that is shown, an older one may take its place.
const SILENCE: Duration = Duration::from_secs(60);

/// What the rolling figures are over, and what following may use.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The length of the window.
    pub length: Nanos,
    /// As in [`Options`].
    pub mmu_windows: Vec<Nanos>,
    /// As in [`Options`].
    pub pause_goal: Option<PauseGoal>,
    /// Logs beyond this many are closed between polls, and lose their end if they are deleted.
    pub max_open_files: usize,
}

impl Default for Settings {
    /// Five minutes, and half of the lowest limit on open files that systems commonly set.
    fn default() -> Self {
        Self {
            length: 300 * SECOND,
            mmu_windows: Vec::new(),
            pause_goal: None,
            max_open_files: 128,
        }
    }
}

struct Run {
    window: Window,
    /// Given once the run is more than a few stray lines.
    number: Option<u64>,
    /// What it was last announced as.
    announced: Option<RunInfo>,
    events: Vec<Kept>,
    /// Its clock has moved, or it has had a record, since the last digest.
    is_active: bool,
    /// It is among the monitor's `touched`.
    is_touched: bool,
    last_active: Instant,
    last_heap: Option<HeapSample>,
    /// It logs concurrent cycles without their starts.
    hides_concurrent_time: bool,
}

/// What has happened in one run since the last digest.
pub struct NewRecords<'a> {
    /// Runs are numbered from 1, as they are found.
    pub run: u64,
    /// Has the run's facts, names and anchors, and no rows.
    pub context: &'a Trace,
    /// The run is new, or more is known about what it is.
    pub is_redescribed: bool,
    events: &'a [Kept],
}

impl NewRecords<'_> {
    /// Its pauses, stalls, heap samples, concurrent cycles, incidents and damage.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.events.iter().map(Kept::record)
    }
}

/// The state of things at one moment.
pub struct WatchState<'a> {
    /// As they were given.
    pub settings: &'a Settings,
    /// Over all runs, since following began.
    pub totals: &'a Totals,
    /// When a record was last read.
    pub last_read: Option<SystemTime>,
    /// `None` until there is a run.
    pub shown: Option<Shown<'a>>,
}

/// The run that the rolling figures are of.
pub struct Shown<'a> {
    /// Its number.
    pub run: u64,
    /// The analysis of its window.
    pub report: Report<'a>,
    /// Its latest heap sample, even if that is older than the window.
    pub last_heap: Option<HeapSample>,
}

pub(super) struct Monitor {
    settings: Settings,
    names: NameTable,
    totals: Totals,
    runs: BTreeMap<RunId, Run>,
    /// The runs that have been pushed anything since the last digest.
    touched: Vec<RunId>,
    /// How many runs were left when the ended ones were last dropped.
    open: usize,
    begun: usize,
    shown: Option<RunId>,
    last_read: Option<SystemTime>,
    has_told_of_short_window: bool,
    /// An older run has gone on beside the one that is shown.
    has_overlapping_runs: bool,
    has_told_of_overlap: bool,
}

impl Run {
    fn new(info: RunInfo) -> Self {
        Self {
            window: Window::new(info),
            number: None,
            announced: None,
            events: Vec::new(),
            is_active: false,
            is_touched: false,
            last_active: Instant::now(),
            last_heap: None,
            hides_concurrent_time: false,
        }
    }

    /// Returns whether its description differs from the one that was announced.
    fn redescribe(&mut self) -> bool {
        let info = &self.window.info;
        let is_same = self.announced.as_ref().is_some_and(|old| {
            (&old.collector, &old.version, &old.coverage, old.pid, old.clock, old.heap_max)
                == (
                    &info.collector,
                    &info.version,
                    &info.coverage,
                    info.pid,
                    info.clock,
                    info.heap_max,
                )
        });
        if !is_same {
            self.announced = Some(info.clone());
        }
        !is_same
    }

    fn tally(&mut self, settings: &Settings, names: &NameTable, totals: &mut Totals) {
        let mut tally = self.window.tally(settings.pause_goal, &names.share());
        self.hides_concurrent_time |=
            tally.concurrent.is_none() && self.window.info.coverage.has(Signal::Concurrent);
        // Such a run seems to spend no time in the stretches that hold no cycle.
        tally.concurrent = tally.concurrent.filter(|_| !self.hides_concurrent_time);
        totals.add_tally(tally);
    }
}

impl Monitor {
    pub(super) fn new(settings: Settings) -> Self {
        Self {
            settings,
            names: NameTable::default(),
            totals: Totals::default(),
            runs: BTreeMap::new(),
            touched: Vec::new(),
            open: 0,
            begun: 0,
            shown: None,
            last_read: None,
            has_told_of_short_window: false,
            has_overlapping_runs: false,
            has_told_of_overlap: false,
        }
    }

    pub(super) fn has_runs(&self) -> bool {
        self.totals.runs > 0
    }

    /// Tells of what was pushed since the last call, and drops what is no longer needed. Readers
    /// publish a run's facts after its records, so call it between their turns. Returns whether
    /// anything has changed.
    pub(super) fn digest<E>(
        &mut self,
        mut tell: impl FnMut(NewRecords<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (mut newest_active, mut has_changed) = (None, false);
        let mut touched = std::mem::take(&mut self.touched);
        touched.sort_unstable();
        for &id in &touched {
            let Some(run) = self.runs.get_mut(&id) else { continue };
            run.is_touched = false;
            if run.number.is_none() && (run.window.info.says_anything() || !run.events.is_empty()) {
                self.totals.runs += 1;
                (run.number, run.is_active) = (Some(self.totals.runs), true);
            }
            let Some(number) = run.number else { continue };
            if std::mem::take(&mut run.is_active) {
                let is_shown_beside = self.shown.is_some_and(|shown| shown > id);
                self.has_overlapping_runs |= is_shown_beside;
                (run.last_active, newest_active) = (Instant::now(), Some(id));
                has_changed = true;
            }
            let is_redescribed = run.redescribe();
            if is_redescribed || !run.events.is_empty() {
                has_changed = true;
                self.totals.note_coverage(&run.window.info);
                let (context, events) = (run.window.context(self.names.share()), &run.events);
                tell(NewRecords { run: number, context: &context, is_redescribed, events })?;
                run.events.clear();
            }
        }
        if let Some(active) = newest_active {
            self.last_read = Some(SystemTime::now());
            let shown = self.shown.and_then(|id| self.runs.get(&id));
            let is_over = |run: &Run| run.window.info.exited || run.last_active.elapsed() > SILENCE;
            if Some(active) > self.shown || shown.is_none_or(is_over) {
                touched.extend(self.shown.replace(active));
            }
        }
        self.tidy(&touched, SLACK);
        Ok(has_changed)
    }

    /// Call it after a digest. `roll_call` must push something for every run that may go on.
    pub(super) fn drop_ended_runs(&mut self, roll_call: impl FnOnce(&mut dyn Sink)) {
        if self.runs.len() <= FEW_RUNS.max(2 * self.open) {
            return;
        }
        roll_call(self);
        let Self { settings, names, totals, runs, shown, .. } = self;
        runs.retain(|&id, run| {
            let is_recording = run.window.info.format.origin == Origin::ChunkedRecording
                && run.last_active.elapsed() < LONGEST_FLUSH;
            let is_open = run.is_touched || is_recording || Some(id) == *shown;
            if !is_open {
                run.tally(settings, names, totals);
            }
            is_open
        });
        self.open = self.runs.len();
    }

    /// Says once that the rolling figures cover less than may be expected.
    pub(super) fn take_note(&mut self) -> Option<String> {
        if self.has_overlapping_runs && !std::mem::replace(&mut self.has_told_of_overlap, true) {
            let note = "several processes are running at once: totals cover them all, and the \
                        rolling figures only the newest";
            return Some(note.to_owned());
        }
        let held = self.runs.get(&self.shown?)?.window.shortened_to(self.settings.length)?;
        (!std::mem::replace(&mut self.has_told_of_short_window, true)).then(|| {
            format!(
                "the window covers only the last {} s, since older records were dropped to save \
                 memory; for a longer time, use gcscope report --from",
                held / SECOND
            )
        })
    }

    /// Brings the totals up to date, and analyses the window.
    pub(super) fn look<T>(&mut self, at: impl FnOnce(&WatchState<'_>) -> T) -> T {
        self.tidy(&Vec::from_iter(self.runs.keys().copied()), 1);
        let run = self.shown.and_then(|id| self.runs.get(&id));
        let latest = run.map(|run| run.window.latest(self.settings.length, self.names.share()));
        let shown = run.zip(latest.as_ref()).and_then(|(run, (trace, from))| {
            let mut options = Options::default();
            (options.from, options.pause_goal) = (*from, self.settings.pause_goal);
            options.mmu_windows.clone_from(&self.settings.mmu_windows);
            let report = analyze(trace, &options).ok()?;
            Some(Shown { run: run.number?, report, last_heap: run.last_heap })
        });
        let (settings, totals, last_read) = (&self.settings, &self.totals, self.last_read);
        at(&WatchState { settings, totals, last_read, shown })
    }

    /// Tallies and trims the windows that have taken on `slack` records.
    fn tidy(&mut self, ids: &[RunId], slack: usize) {
        let Self { settings, names, totals, runs, shown, .. } = self;
        for &id in ids {
            let Some(run) = runs.get_mut(&id) else { continue };
            let most = if Some(id) == *shown { MAX_RECORDS } else { MAX_OTHER_RECORDS };
            if run.window.untallied() >= slack.min(most) {
                run.tally(settings, names, totals);
            }
            run.window.trim(settings.length, most);
        }
        if names.needs_sweeping() {
            let in_use: HashSet<Name> =
                runs.values().flat_map(|it| it.window.passing_names()).collect();
            names.sweep(&in_use);
        }
    }
}

impl Sink for Monitor {
    fn intern(&mut self, text: &[u8]) -> Name {
        self.names.intern(text)
    }

    fn begin_run(&mut self, info: &RunInfo) -> RunId {
        self.begun += 1;
        self.runs.insert(RunId(self.begun), Run { is_touched: true, ..Run::new(info.clone()) });
        self.touched.push(RunId(self.begun));
        RunId(self.begun)
    }

    fn push(&mut self, id: RunId, record: Record<'_>) {
        // A recording that comes back after it was dropped counts as new. Its facts follow before the next digest.
        let run = self.runs.entry(id).or_insert_with(|| Run::new(RunInfo::new(Format::CAPTURE)));
        if !std::mem::replace(&mut run.is_touched, true) {
            self.touched.push(id);
        }
        let is_event = match record {
            Record::Info(info) => {
                run.is_active |= info.span.map(|it| it.end) > run.window.info.span.map(|it| it.end);
                false
            }
            Record::Source(source) => {
                self.names.mark_as_passing(source, Passing::File);
                false
            }
            Record::Stall(stall) => {
                if let Some(thread) = stall.thread {
                    self.names.mark_as_passing(thread, Passing::Thread);
                }
                true
            }
            Record::Heap(sample, _) => {
                if run.last_heap.is_none_or(|last| last.end <= sample.end) {
                    run.last_heap = Some(sample);
                }
                true
            }
            Record::Cycle(cycle) => cycle.concurrent,
            Record::Pause(..) | Record::Incident(_) | Record::Damage(_) => true,
            _ => false,
        };
        if is_event {
            run.is_active |= run.window.info.span.is_none();
            run.events.extend(Kept::new(record));
        }
        self.totals.add(record);
        run.window.add(record);
    }
}

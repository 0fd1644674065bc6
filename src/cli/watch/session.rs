//! The loop that reads, tells and shows until it is stopped.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::metrics;
use super::outputs::Outputs;
use gcscope::live::{Live, Step};

/// The window is analysed at most this often ...
const LEAST_INTERVAL: Duration = Duration::from_millis(250);
/// ... and for at most one part in this many of the time.
const REST_RATIO: u32 = 10;
/// How long, once asked to stop, to go on reading what has already been written.
const LAST_READ: Duration = Duration::from_secs(2);

pub(super) struct Session<'a> {
    pub(super) name: &'a str,
    pub(super) live: &'a mut Live,
    pub(super) outputs: &'a mut Outputs,
    /// Set by a signal, and here when the user quits.
    pub(super) stop: &'a AtomicBool,
    /// The input ends by itself once `stop` is set.
    pub(super) feed_stops: bool,
}

/// When to analyse the window next.
struct Pace {
    next: Instant,
    has_changed: bool,
    /// The rolling figures were last shown as current, which they stop being in time.
    stale_at: Option<Instant>,
}

impl Session<'_> {
    /// Follows the input until it ends or `stop` is set.
    pub(super) fn run(mut self) -> Result<()> {
        let outcome = self.follow();
        self.live.finish();
        outcome.and(self.digest().map(drop).map_err(Into::into))
    }

    fn follow(&mut self) -> Result<()> {
        let mut pace = Pace { next: Instant::now(), has_changed: true, stale_at: None };
        let (mut has_caught_up, mut is_waiting) = (false, false);
        let mut stopping_since = None;
        // A round of the files that was under way at the signal may have missed something.
        let (mut was_idle, mut is_last_round) = (true, false);
        loop {
            // Looked at first, so that what was written before the signal is still read.
            if self.is_ending() {
                stopping_since.get_or_insert_with(Instant::now);
                is_last_round |= was_idle;
            }
            let step = self.live.step().map_err(anyhow::Error::from_boxed)?;
            let is_idle = matches!(step, Step::Idle);
            was_idle = is_idle;
            pace.has_changed |= self.digest()?;
            match step {
                Step::Ended => return Ok(()),
                Step::Note(note) => self.outputs.note(note),
                Step::Read | Step::Idle => {}
            }
            let is_late = stopping_since.is_some_and(|since| since.elapsed() > LAST_READ);
            if is_last_round && is_idle || is_late {
                return Ok(());
            }
            let is_first_rest = is_idle && !std::mem::replace(&mut has_caught_up, true);
            if is_first_rest
                && !self.live.has_runs()
                && let Some(has_files) = self.live.has_found_files()
            {
                let awaited = if has_files { "GC records in " } else { "" };
                self.outputs.note_for_now(Some(format!("waiting for {awaited}{}", self.name)));
                is_waiting = true;
            } else if self.live.has_runs() && std::mem::take(&mut is_waiting) {
                self.outputs.note_for_now(None);
            }
            pace.has_changed |= is_first_rest;
            self.show_if_due(&mut pace, !has_caught_up)?;
            if !self.outputs.attend()? {
                self.stop.store(true, Ordering::Relaxed);
            } else if is_idle && !self.is_ending() {
                self.live.wait();
            }
        }
    }

    fn is_ending(&self) -> bool {
        self.stop.load(Ordering::Relaxed) && !self.feed_stops
    }

    fn digest(&mut self) -> io::Result<bool> {
        self.live.digest(|new| self.outputs.tell(&new))
    }

    fn show_if_due(&mut self, pace: &mut Pace, is_catching_up: bool) -> io::Result<()> {
        let started = Instant::now();
        let has_gone_stale = pace.stale_at.is_some_and(|at| at < started);
        if started < pace.next || !(pace.has_changed || has_gone_stale || self.outputs.is_behind())
        {
            return Ok(());
        }
        let (fresh_for, outcome) = self.live.look(|state| {
            pace.next = Instant::now() + (started.elapsed() * REST_RATIO).max(LEAST_INTERVAL);
            (metrics::fresh_for(state), self.outputs.show(state, is_catching_up))
        });
        (pace.has_changed, pace.stale_at) = (false, fresh_for.map(|time| Instant::now() + time));
        outcome
    }
}

//! The loop that reads, tells and shows until it is stopped.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::feed::{Feed, Step};
use super::metrics;
use super::monitor::Monitor;
use super::outputs::Outputs;

/// The window is analysed at most this often ...
const LEAST_INTERVAL: Duration = Duration::from_millis(250);
/// ... and for at most one part in this many of the time.
const REST_RATIO: u32 = 10;
/// How long, once asked to stop, to go on reading what has already been written.
const LAST_READ: Duration = Duration::from_secs(2);

pub(super) struct Session<'a> {
    pub(super) name: &'a str,
    pub(super) monitor: &'a mut Monitor,
    pub(super) outputs: &'a mut Outputs,
    /// Set by a signal, and here when the user quits.
    pub(super) stop: &'a AtomicBool,
    /// The feed ends by itself once `stop` is set.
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
    /// Follows `feed` until it ends or `stop` is set.
    pub(super) fn run(mut self, mut feed: Feed) -> Result<()> {
        let outcome = self.follow(&mut feed);
        feed.finish(self.monitor);
        outcome.and(self.digest().map(drop).map_err(Into::into))
    }

    fn follow(&mut self, feed: &mut Feed) -> Result<()> {
        let mut pace = Pace { next: Instant::now(), has_changed: true, stale_at: None };
        let (mut has_caught_up, mut is_waiting, mut told_of_overlap) = (false, false, false);
        let mut stopping_since = None;
        // A round of the files that was under way at the signal may have missed something.
        let (mut was_idle, mut is_last_round) = (true, false);
        loop {
            // Looked at first, so that what was written before the signal is still read.
            if self.is_ending() {
                stopping_since.get_or_insert_with(Instant::now);
                is_last_round |= was_idle;
            }
            let step = feed.step(self.monitor)?;
            let is_idle = matches!(step, Step::Idle);
            was_idle = is_idle;
            pace.has_changed |= self.digest()?;
            self.monitor.drop_ended_runs(|sink| feed.publish(sink));
            self.monitor.take_note().into_iter().for_each(|note| self.outputs.note(note));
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
            if is_first_rest && !self.monitor.has_runs() && matches!(feed, Feed::Files { .. }) {
                let awaited = if feed.has_found_input() { "GC records in " } else { "" };
                self.outputs.note_for_now(Some(format!("waiting for {awaited}{}", self.name)));
                is_waiting = true;
            } else if self.monitor.has_runs() && std::mem::take(&mut is_waiting) {
                self.outputs.note_for_now(None);
            }
            if self.monitor.has_overlapping_runs && !std::mem::replace(&mut told_of_overlap, true) {
                let note = "several processes are running at once: totals cover them all, and the \
                            rolling figures only the newest";
                self.outputs.note(note.to_owned());
            }
            pace.has_changed |= is_first_rest;
            self.show_if_due(&mut pace, !has_caught_up)?;
            if !self.outputs.attend()? {
                self.stop.store(true, Ordering::Relaxed);
            } else if is_idle && !self.is_ending() {
                feed.wait();
            }
        }
    }

    fn is_ending(&self) -> bool {
        self.stop.load(Ordering::Relaxed) && !self.feed_stops
    }

    fn digest(&mut self) -> io::Result<bool> {
        self.monitor.digest(|news| self.outputs.tell(&news))
    }

    fn show_if_due(&mut self, pace: &mut Pace, is_catching_up: bool) -> io::Result<()> {
        let started = Instant::now();
        let has_gone_stale = pace.stale_at.is_some_and(|at| at < started);
        if started < pace.next || !(pace.has_changed || has_gone_stale || self.outputs.is_behind())
        {
            return Ok(());
        }
        let (fresh_for, outcome) = self.monitor.look(|scene| {
            pace.next = Instant::now() + (started.elapsed() * REST_RATIO).max(LEAST_INTERVAL);
            (metrics::fresh_for(scene), self.outputs.show(scene, is_catching_up))
        });
        (pace.has_changed, pace.stale_at) = (false, fresh_for.map(|time| Instant::now() + time));
        outcome
    }
}

//! One JVM's records: hands each token on, and tells when another JVM has taken over.

use gcscope_model::{
    Clock, DamageKind, Format, Interval, LostStart, MILLISECOND, Nanos, Position, SECOND, Signal,
    Sink,
};

use super::clock::RunClock;
use super::cut::CutStamp;
use super::facts::Facts;
use super::header::{self, Header};
use super::pauses::PauseTracker;
use super::shenandoah::Shenandoah;
use super::stamp::Stamp;
use super::summary::Summaries;
use super::token::{Concurrent, Event, Family, Token};
use crate::common::run::Run;
use crate::hotspot::out_of_memory::OutOfMemory;
use crate::hotspot::tenuring;
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::contains;

const FORMAT: Format = Format { lost_start: LostStart::ByHeap, ..Format::log("hotspot-legacy") };

/// Threads take their stamps before they queue to write, so records are a little out of order.
const DISORDER: Nanos = SECOND;
/// One thread writes all pauses, but may be given the stamp of another that wrote at that moment.
const PAUSE_DISORDER: Nanos = 5 * MILLISECOND;
/// A JVM that is younger than this may well have just started.
const START_UP: Nanos = 10 * SECOND;
/// No JVM starts and collects sooner than this after another's last record.
const QUICKEST_RESTART: Nanos = 50 * MILLISECOND;
/// Another JVM may well pass the uptime at which one had paused this often, and not pause at all.
const FEW_PAUSES: u64 = 2;
/// A date that goes back by more than this is from another part of the log, not a clock set back.
const LONGEST_STEP: Nanos = 2 * 3600 * SECOND;

/// How a record fits the run so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Follows,
    /// Another JVM wrote it.
    Restarts,
    /// It lies before the records so far, and nothing says why.
    Behind,
}

#[derive(Debug)]
pub(super) struct Jvm {
    run: Run,
    facts: Facts,
    clock: RunClock,
    pauses: PauseTracker,
    shenandoah: Shenandoah,
    summaries: Summaries,
    pub(super) has_records: bool,
    last_pause: Option<Nanos>,
    pause_count: u64,
    /// JDK 7 leaves stopped times unstamped whatever the flags say.
    stamps_safepoints: bool,
    /// The last line whose stamp was reported as split.
    split: Option<Position>,
    position: Position,
}

impl Jvm {
    pub(super) fn begin(position: Position, label: Option<&str>, sink: &mut dyn Sink) -> Self {
        let mut run = Run::begin(FORMAT, label, sink);
        run.info.runtime = Some("HotSpot".to_owned());
        run.at(position, None, sink);
        Self {
            run,
            facts: Facts::default(),
            clock: RunClock::default(),
            pauses: PauseTracker::default(),
            shenandoah: Shenandoah::default(),
            summaries: Summaries::default(),
            has_records: false,
            last_pause: None,
            pause_count: 0,
            stamps_safepoints: false,
            split: None,
            position,
        }
    }

    pub(super) fn take_header(&mut self, header: Header) {
        header.describe(&mut self.facts, &mut self.run.info);
    }

    /// A better stamp for a pause whose own was split by other output, if its line has one.
    #[inline]
    pub(super) fn mend<'a>(
        &mut self,
        stamp: &Stamp<'a>,
        token: &Token<'_>,
        line: Line<'_>,
        sink: &mut dyn Sink,
    ) -> Option<Stamp<'a>> {
        let is_doubtful = stamp.date.is_none() && stamp.uptime <= self.last_pause;
        if !(is_doubtful && is_pause(token)) {
            return None;
        }
        match CutStamp::at_start_of(line.text)? {
            CutStamp::Restored(uptime) => Some(Stamp { uptime: Some(uptime), ..*stamp }),
            // Two threads that stamp at once can leave a colon alone.
            CutStamp::Lost if line.text.starts_with(b":") => None,
            CutStamp::Lost => {
                self.split = Some(line.position);
                self.damage(DamageKind::SplitLine, line.position, sink);
                None
            }
        }
    }

    /// Judges the record that `token` begins. Mends the run's clock if its last stamp was wrong.
    pub(super) fn fit(&mut self, stamp: &Stamp<'_>, token: &Token<'_>, sink: &mut dyn Sink) -> Fit {
        let is_pause = is_pause(token);
        let time = self.clock.read(stamp);
        let lag = self.clock.latest.zip(time).map(|(latest, time)| latest - time);
        let is_uptime = self.clock.kind == Some(Clock::Uptime);
        if is_pause && self.run.info.exited {
            // Daemon threads can cause a collection while the JVM exits.
            let soon = if is_uptime { DISORDER } else { QUICKEST_RESTART };
            let end = self.run.info.span.map(|span| span.end);
            let is_soon = end.zip(time).is_some_and(|(end, time)| time - end <= soon);
            if !is_soon || lag.is_none_or(|lag| lag > PAUSE_DISORDER) {
                return Fit::Restarts;
            }
        }
        if is_pause
            && stamp.has_time()
            && self.clock.kind.is_none()
            && self.facts.seen.contains(Signal::Pauses)
        {
            return Fit::Restarts;
        }
        let (Some(time), Some(lag)) = (time, lag) else { return Fit::Follows };
        let out_of_turn =
            is_pause && self.last_pause.is_some_and(|last| time + PAUSE_DISORDER < last);
        // A JVM can pass the uptime of the one before it without collecting.
        let has_run = self.clock.latest > Some(QUICKEST_RESTART);
        // One that took over would have collected sooner, so otherwise only the date has jumped.
        let may_be_first = self.pause_count <= FEW_PAUSES || Some(time / 2) > self.clock.latest;
        if is_pause
            && is_uptime
            && has_run
            && may_be_first
            && !stamp.doubled
            && self.clock.started_since(stamp)
        {
            return Fit::Restarts;
        }
        if lag <= DISORDER && !out_of_turn {
            return Fit::Follows;
        }
        if self.run.info.exited || self.clock.started_since(stamp) {
            return Fit::Restarts;
        }
        if let Some(before) = self.clock.before_latest.filter(|&before| before <= time) {
            (self.clock.latest, self.last_pause) = (Some(before), None);
            self.run.info.span = self.run.info.span.map(|span| Interval::new(span.start, before));
        } else if !is_uptime && (DISORDER..LONGEST_STEP).contains(&lag) {
            let end = self.run.info.span.map_or(time + lag, |span| span.end);
            self.clock.step(end - time);
        } else if lag > DISORDER || is_uptime && time < START_UP {
            return Fit::Behind;
        }
        self.damage(DamageKind::TimeBackwards, self.position, sink);
        Fit::Follows
    }

    pub(super) fn read(
        &mut self,
        stamp: &Stamp<'_>,
        token: Token<'_>,
        line: Line<'_>,
        sink: &mut dyn Sink,
    ) {
        let Self { facts, clock, pauses, shenandoah, .. } = self;
        let out = &mut self.run.at(line.position, None, sink);
        if token.begins_record() {
            let is_safepoint = matches!(token, Token::Stopped(_) | Token::ApplicationTime);
            self.stamps_safepoints |= is_safepoint && stamp.has_time();
            clock.advance(stamp, !is_safepoint || self.stamps_safepoints, out);
            (self.has_records, self.position) = (true, line.position);
            if is_pause(&token) {
                if out.time.is_none() && clock.kind.is_some() {
                    // It lies after the record before it, and the run's other times still hold.
                    out.time = out.run.info.span.map(|span| span.end);
                    if self.split != Some(line.position) {
                        out.damage(DamageKind::SplitLine, 1);
                    }
                }
                (self.last_pause, self.pause_count) = (out.time, self.pause_count + 1);
            }
        }
        match token {
            Token::Pause(opener, cause) => pauses.begin(opener, cause, stamp.id, facts, out),
            Token::Concurrent(record) => {
                if let Concurrent { family: Family::Cms, event: Event::End(elapsed), .. } = record {
                    pauses.concurrent_times_due = Some(elapsed);
                }
                pauses.collections.concurrent(record, stamp.id, facts, out);
            }
            Token::Stopped(stopped) => {
                pauses.release(facts, out);
                pauses.collections.safepoints.record(stopped, None, out);
                facts.seen.insert(Signal::Safepoints);
            }
            Token::Shenandoah(name) => shenandoah.begin(name, stamp.id, out),
            Token::Announced => shenandoah.announce(facts, out),
            Token::Milliseconds(duration) => {
                shenandoah.end(duration, &mut pauses.collections, facts, out);
            }
            Token::Sizes(sizes) if pauses.current().is_none() && shenandoah.is_in_step() => {
                shenandoah.take_sizes(sizes);
            }
            Token::Tenuring(text) => {
                out.time = pauses.current().and_then(|pause| pause.start);
                if tenuring::read(text, pauses.current().map(|pause| pause.id), out).is_some() {
                    facts.seen.insert(Signal::Tenuring);
                }
            }
            Token::Unreadable => {
                out.time = clock.latest;
                let cut = !line.terminated;
                out.damage(
                    if cut { DamageKind::CutRecord } else { DamageKind::UnreadableRecord },
                    1,
                );
            }
            Token::LooseStamp => clock.keep_spare(stamp),
            Token::ApplicationTime | Token::Ignored => {}
            _ => {
                let is_step =
                    matches!(token, Token::Generation(_) | Token::Step(_) | Token::WholeStep(..));
                out.time = if is_step { clock.read(stamp) } else { clock.latest };
                pauses.read(token, facts, out);
            }
        }
    }

    /// Takes a line whose tokens have been read. Returns whether it is the JVM's by its other text.
    pub(super) fn end_line(&mut self, line: Line<'_>, sink: &mut dyn Sink) -> bool {
        let facts = &mut self.facts;
        let out = &mut self.run.at(line.position, self.clock.latest, sink);
        self.pauses.settle(facts, out);
        self.pauses.end_line(line, out);
        // Incremental CMS adds its duty cycle to every collection once it has warmed up.
        if self.pause_count <= 100 && contains(line.text, b" icms_dc=") {
            out.run.info.imply("-XX:+CMSIncrementalMode");
        }
        if self.pauses.awaits_details() && is_table_row(line.text) {
            return true;
        }
        if let Some(error) = OutOfMemory::parse(line.text) {
            error.record(out);
        }
        if self.summaries.shows_loss(line.text, self.pause_count) {
            out.damage(DamageKind::MissingPause, 1);
        }
        let (shenandoah, starting) = (facts.is(Family::Shenandoah), !self.has_records);
        self.summaries.read(line.text, facts, &mut out.run.info)
            || (shenandoah || starting) && self.shenandoah.message(line.text, facts, out).is_some()
            || shenandoah
                && starting
                && header::read_shenandoah(line.text, &mut out.run.info).is_some()
    }

    /// Whether the input, if it ended here, would be reported as ending in a pause.
    pub(super) fn is_in_pause(&self) -> bool {
        self.pauses.current().is_some()
    }

    pub(super) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        if kind == DamageKind::RateLimited && self.run.info.exited {
            return;
        }
        self.run.at(position, self.clock.latest, sink).damage(kind, 1);
    }

    pub(super) fn publish(&mut self, sink: &mut dyn Sink) {
        self.facts.describe(&mut self.run.info);
        self.run.publish(sink);
    }

    pub(super) fn settle(&mut self, sink: &mut dyn Sink) {
        let out = &mut self.run.at(self.position, self.clock.latest, sink);
        self.pauses.stop_waiting(&mut self.facts, out);
    }

    pub(super) fn finish(mut self, sink: &mut dyn Sink) {
        let end = self.run.info.span.map(|span| span.end);
        let out = &mut self.run.at(self.position, end, sink);
        self.pauses.finish(&mut self.facts, out);
        self.shenandoah.finish(&mut self.pauses.collections, out);
        self.pauses.collections.finish(out);
        self.publish(sink);
    }
}

/// G1 indents them by three, six or nine spaces.
fn is_table_row(line: &[u8]) -> bool {
    let row = line.strip_prefix(b"   ").map(|row| row.strip_prefix(b"   ").unwrap_or(row));
    matches!(
        row,
        Some([b'[', b'A'..=b'Z', .., b']'] | [b' ', b' ', b' ', b'[', b'A'..=b'Z', .., b']'])
    )
}

fn is_pause(token: &Token<'_>) -> bool {
    match token {
        Token::Shenandoah(name) => name.starts_with(b"Pause"),
        _ => matches!(token, Token::Pause(..)),
    }
}

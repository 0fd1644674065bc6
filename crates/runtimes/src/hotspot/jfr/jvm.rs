//! Sorts chunks by the JVM that wrote them, and reads each once.

use std::collections::BTreeMap;
use std::sync::Arc;

use gcscope_model::{
    Damage, DamageKind, Interval, MAX_TIME, MILLISECOND, Nanos, Position, SECOND, Sink,
};

use super::beside;
use super::chunk::{Chunk, ChunkEvents, Event};
use super::configuration::{Configuration, Identity};
use super::constants::Constants;
use super::events::{ChunkClock, Events, is_usual_age};
use super::follow::Following;
use super::header::{self, Header};
use super::kind::Kind;
use super::losses;
use super::metadata::Metadata;
use super::settings::Settings;
use super::sites::Sites;
use super::split::Piece;
use super::usage::Usage;
use gcscope_input::MAX_RUNS;

/// How many JVMs back a chunk's own is looked for.
const MAX_INTERLEAVED: usize = 64;
/// Chunks of one JVM agree to within this on when its clock read zero ...
const ORIGIN_SLACK: Nanos = 20 * MILLISECOND;
/// ... and to one part in this many of the time between them.
const DRIFT_RATIO: Nanos = 10_000;
/// HotSpot's ticks count from its launch, and the start it reports comes after setting up the heap.
pub(super) const LONGEST_START_UP: Nanos = 600 * SECOND;
/// A chunk's duration is read from the wall clock, which may have been set back.
const CLOCK_STEP: Nanos = 86_400 * SECOND;
/// Decoding this many bytes takes longer than starting a thread.
const WORTH_A_THREAD: usize = 32 << 10;

/// A chunk that has been read.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) header: Header,
    /// When the last event read from it ended, on the run's clock.
    pub(super) latest: Option<Nanos>,
    /// Where its events begin, if earlier ones were overwritten.
    pub(super) kept_from: Option<Nanos>,
    /// It holds all that was recorded in the time its header gives.
    pub(super) whole: bool,
    pub(super) utc_offset: Option<i32>,
    pub(super) position: Position,
    /// How many of its bytes have been read.
    read: usize,
    pub(super) shortfall: Option<Damage>,
}

/// What it takes to decode a chunk.
#[derive(Clone, Debug)]
struct Dictionary {
    metadata: Arc<Metadata>,
    constants: Arc<Constants>,
}

/// All that was read about one process.
#[derive(Debug, Default)]
pub(super) struct Jvm {
    /// By their start on the JVM's clock.
    pub(super) parts: BTreeMap<Nanos, Part>,
    /// Added to the JVM's clock to give the run's.
    pub(super) shift: Nanos,
    pub(super) configuration: Configuration,
    pub(super) settings: Settings,
    pub(super) events: Events,
    /// These two are written only once the input has ended, and not while it is followed.
    pub(super) sites: Sites,
    pub(super) usage: Usage,
    /// From its latest whole chunk, if any. Type ids and the keys of GC constants last as long as the JVM.
    dictionary: Option<Dictionary>,
    /// `None` until records are asked for before the end of the input.
    pub(super) following: Option<Following>,
    /// Something has been read since they last were.
    pub(super) has_news: bool,
    /// Chunks that start up to here have been read, though they are no longer among the parts.
    pub(super) forgotten_until: Option<Nanos>,
    pub(super) has_second_thread: bool,
}

impl Jvm {
    /// Whether this JVM has events of `kind` to record.
    pub(super) fn describes(&self, kind: Kind) -> bool {
        let mut types = self.dictionary.iter().flat_map(|found| &found.metadata.types);
        types.any(|found| found.kind == Some(kind))
    }

    fn wrote(&self, header: &Header, identity: Option<Identity>) -> bool {
        if let Some((own, other)) = self.configuration.identity.zip(identity) {
            return own == other;
        }
        let before = self.parts.range(..=header.start).next_back().map(|(_, part)| &part.header);
        let after = self.parts.range(header.start + 1..).next().map(|(_, part)| &part.header);
        if let Some(same) = before.filter(|before| before.start == header.start) {
            return same.unix_start == header.unix_start;
        }
        let pairs = [before.map(|before| (before, header)), after.map(|after| (header, after))];
        let mut pairs = pairs.into_iter().flatten();
        let could_follow = |(first, second): (&Header, &Header)| {
            let slack = ORIGIN_SLACK + (second.start - first.start) / DRIFT_RATIO;
            first.unix_end() <= second.unix_start
                && first.origin().abs_diff(second.origin()) <= slack.unsigned_abs()
        };
        pairs.clone().any(|(first, second)| first.is_followed_by(second))
            || !self.parts.is_empty() && pairs.all(could_follow)
    }

    fn read(&mut self, chunk: &Chunk<'_>, events: Option<&ChunkEvents<'_>>, sink: &mut dyn Sink) {
        let header = chunk.header;
        // A chunk only ever grows, so a later copy adds what lies beyond the earlier one's end.
        let earlier = self.parts.get(&header.start);
        let (read, mut latest) = earlier.map_or((0, None), |part| (part.read, part.latest));
        let readable = if events.is_some() { chunk.readable } else { 0 };
        if earlier.is_some() && readable <= read || Some(header.start) <= self.forgotten_until {
            return;
        }
        self.has_news = true;
        let end = header.start + self.shift + header.duration.max(0) + CLOCK_STEP;
        let plausible = Interval::new(self.shift, if header.finished { end } else { MAX_TIME });
        let clock = ChunkClock { rate: header.tick_rate, shift: self.shift, plausible };
        if let Some(events) = events {
            let at_once = self.has_second_thread && readable.saturating_sub(read) >= WORTH_A_THREAD;
            let (mut named, first_damage) =
                (std::mem::take(&mut self.events.named), self.events.damage.len());
            let (mut sites, is_followed) =
                (std::mem::take(&mut self.sites), self.following.is_some());
            let read_named = || {
                let summary = named.read(events, read, clock, sink);
                if !is_followed {
                    sites.read(events, read, clock, sink);
                }
                summary
            };
            let (summary, latest_unnamed) =
                beside::both(at_once, read_named, || self.read_unnamed(events, read, clock));
            latest = latest.max(summary.latest).max(latest_unnamed);
            (self.events.named, self.sites) = (named, sites);
            self.events.merge(summary, first_damage);
        }
        let undescribed = events.is_none() && chunk.readable > header::LENGTH;
        let part = Part {
            header,
            latest,
            kept_from: events.and_then(|events| losses::kept_from(events, &header, clock)),
            whole: chunk.is_whole() && events.is_some() && !header.is_blank(),
            utc_offset: None,
            position: chunk.position(),
            read: readable,
            shortfall: chunk.shortfall().or(undescribed.then(|| chunk.unreadable(0))),
        };
        self.parts.insert(header.start, part);
    }

    /// Returns when the last event from the offset `from` on ended.
    fn read_unnamed(
        &mut self,
        events: &ChunkEvents<'_>,
        from: usize,
        clock: ChunkClock,
    ) -> Option<Nanos> {
        let (mut settings, mut latest) = (Settings::default(), None);
        let is_wanted = |kind: Kind| {
            matches!(kind, Kind::ConcurrentPhase(_) | Kind::AllocationSample)
                || !kind.is_named() && !kind.is_allocation()
        };
        for row in events.rows(is_wanted) {
            let are_ages = is_usual_age(row.of);
            for (offset, content) in row.contents() {
                if are_ages
                    && offset >= from
                    && let Some(end) = self.events.add_age(content, clock)
                {
                    latest = latest.max(Some(end));
                    continue;
                }
                let event = events.event(row, offset, content);
                match row.kind {
                    Kind::Setting => _ = settings.read(&event.fields),
                    kind if kind.is_descriptive() => self.configuration.read(&event),
                    _ if offset < from => {}
                    Kind::ConcurrentPhase(_) => self.events.note_phase(&event, clock),
                    // The program's threads store these, so they show nothing of what a cut spared.
                    Kind::AllocationSample => _ = self.events.allocated.add(&event.fields, clock),
                    kind if kind.is_usage() && self.following.is_some() => {}
                    kind if kind.is_usage() => _ = self.usage.add(kind, &event.fields, clock),
                    _ => latest = latest.max(self.events.add(&event, clock)),
                }
            }
        }
        self.settings.merge(&settings);
        latest
    }
}

#[derive(Debug, Default)]
pub(super) struct Jvms {
    all: Vec<Jvm>,
    /// The one that the last chunk belonged to.
    current: usize,
    /// Whether a second thread may be used.
    pub(super) has_second_thread: bool,
}

impl Jvms {
    pub(super) fn add(&mut self, piece: Piece<'_>, sink: &mut dyn Sink) {
        let Some(header) = piece.header else {
            let cut = piece.bytes.len() < header::LENGTH;
            let kind = if cut { DamageKind::CutRecord } else { DamageKind::UnreadableInput };
            return self.damage(Damage::new(kind, 1, None, piece.position(0)));
        };
        let Some(header) = self.dated(header) else { return };
        let chunk = Chunk::survey(header, piece);
        let mut damage = Vec::new();
        let dictionary = self.dictionary_for(&chunk, &mut damage);
        let events =
            dictionary.as_ref().map(|found| chunk.events(&found.metadata, &found.constants));
        let of_kind = |kind| events.iter().flat_map(move |events| events.of_kind(kind));
        if header.is_blank() && of_kind(Kind::Collection).any(|it| ends_before(&it, &header)) {
            let foreign = Damage::new(DamageKind::UnreadableInput, 1, None, chunk.position());
            return self.damage(foreign);
        }
        let information = of_kind(Kind::JvmInformation).next();
        let identity = information.and_then(|event| Identity::read(&event.fields));

        let known = self.find(&header, identity);
        if known.is_none() && self.all.len() == MAX_RUNS {
            let kinds = [DamageKind::TooManyProcesses, DamageKind::UnreadableInput];
            return kinds
                .into_iter()
                .for_each(|kind| self.damage(Damage::new(kind, 1, None, chunk.position())));
        }
        self.current = known.unwrap_or_else(|| {
            self.all.push(Jvm { shift: shift_to_uptime(&header, identity), ..Jvm::default() });
            self.all.len() - 1
        });
        let jvm = &mut self.all[self.current];
        jvm.has_second_thread = self.has_second_thread;
        jvm.read(&chunk, events.as_ref(), sink);
        jvm.events.damage.append(&mut damage);
        if let Some((part, dictionary)) = jvm.parts.get_mut(&header.start).zip(dictionary.clone()) {
            part.utc_offset = dictionary.metadata.utc_offset;
            if header.finished && chunk.is_whole() || jvm.dictionary.is_none() {
                jvm.dictionary = Some(dictionary);
            }
        }
    }

    /// Notes a loss against the JVM that was read last.
    pub(super) fn damage(&mut self, damage: Damage) {
        if self.all.is_empty() {
            self.all.push(Jvm::default());
        }
        self.all[self.current].events.damage.push(damage);
        self.all[self.current].has_news = true;
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Jvm> {
        self.all.iter_mut()
    }

    /// Takes those that are too far back for a chunk to be found to belong to them.
    pub(super) fn take_oldest(&mut self) -> Vec<Jvm> {
        let count = self.all.len().saturating_sub(MAX_INTERLEAVED);
        self.current = self.current.saturating_sub(count);
        self.all.drain(..count).collect()
    }

    pub(super) fn finish(self) -> Vec<Jvm> {
        self.all
    }

    /// A chunk with a blank header can be placed only as carrying on the one before.
    fn dated(&self, header: Header) -> Option<Header> {
        if !header.is_blank() {
            return Some(header);
        }
        // The last may be a shorter copy of this one.
        let mut parts = self.all.get(self.current)?.parts.values().rev().take(2);
        let last = parts.find(|part| part.header.finished)?.header;
        let start = last.start + last.duration.max(1);
        Some(Header { unix_start: last.unix_end(), start, duration: 0, ..header })
    }

    fn dictionary_for(&self, chunk: &Chunk<'_>, damage: &mut Vec<Damage>) -> Option<Dictionary> {
        let earlier =
            self.find(&chunk.header, None).and_then(|at| self.all[at].dictionary.as_ref());
        let metadata =
            chunk.metadata(damage).map(Arc::new).or_else(|| Some(earlier?.metadata.clone()))?;
        let lacking = earlier.filter(|_| !(chunk.header.finished && chunk.is_whole()));
        let mut constants =
            Constants::falling_back_on(lacking.map(|found| found.constants.clone()));
        chunk.read_constants(&metadata, &mut constants, damage);
        Some(Dictionary { metadata, constants: Arc::new(constants) })
    }

    fn find(&self, header: &Header, identity: Option<Identity>) -> Option<usize> {
        let mut recent = (0..self.all.len()).rev().take(MAX_INTERLEAVED);
        recent.find(|&index| self.all[index].wrote(header, identity))
    }
}

/// Whether the collection in `event` ended too early for this chunk, and so is another JVM's.
fn ends_before(event: &Event<'_>, header: &Header) -> bool {
    let plausible = Interval::new(0, MAX_TIME);
    let clock = ChunkClock { rate: header.tick_rate, shift: 0, plausible };
    clock.interval_of(&event.fields).is_none_or(|found| found.end + SECOND < header.start)
}

/// HotSpot's ticks are the uptime that its logs show. Other writers count from the machine's boot.
fn shift_to_uptime(header: &Header, identity: Option<Identity>) -> Nanos {
    let shift = identity.map_or(0, |identity| header.origin() - identity.unix_start);
    if (LONGEST_START_UP..MAX_TIME / 4).contains(&shift.abs()) { shift } else { 0 }
}

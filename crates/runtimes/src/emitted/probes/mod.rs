//! The probes of `gcscope-emit`, whose arguments `docs/emit-probes.md` lists.
//!
//! Each probe that ends something also says when that began, so a lost beginning costs no figure.

mod cycles;
mod pauses;
mod vocabulary;

use std::collections::BTreeMap;

use gcscope_capture::Header;
use gcscope_model::{
    Attribute, Coverage, DamageKind, Extent, GoalReport, Interval, Mark, Nanos, Packet, PauseGoal,
    Record, RunInfo, Signal, Stall, StallKind, Value,
};

use crate::capture::hit::Hit;
use crate::capture::interpreter::{Interpreter, Loss, Provider};
use crate::common::run::Writer;
use crate::common::signal_set::SignalSet;
use crate::common::signal_set::sampled;
use crate::emitted::{self, Detail, codes};
use cycles::Cycles;
use pauses::Pauses;
use vocabulary::{Vocabulary, arguments, duration};

pub(crate) const PROVIDER: Provider =
    Provider { passes_times: true, ..Provider::new(&["gcscope"], Emitted::begin) };

/// These bound memory where the probes that take attributes are lost.
const MAX_THREADS: usize = 1 << 14;
const MAX_ATTRIBUTES: usize = 64;

#[derive(Default)]
struct Emitted {
    words: Vocabulary,
    cycles: Cycles,
    pauses: Pauses,
    /// The number of the emitter that has the probes, and the names that it gave.
    emitter: Option<u64>,
    identity: [String; 3],
    heap_max: Option<u64>,
    goal: Option<PauseGoal>,
    /// Those that each thread has fired for its next packet, mark or phase.
    attributes: BTreeMap<u32, Vec<Attribute>>,
    /// The worker whose packet each thread last reported.
    workers: BTreeMap<u32, u32>,
    lossy_until: Option<Nanos>,
    off_since: Option<Nanos>,
    has_pause_probe: bool,
    /// The coverage of packets, if the recorder left some out.
    sampling: Option<Coverage>,
    seen: SignalSet,
}

impl Emitted {
    fn begin(header: &Header, _: &mut RunInfo) -> Box<dyn Interpreter> {
        let words = Vocabulary::new(header.monotonic_ns);
        let is_sampled = header.every > 1 || header.harness;
        let sampling = is_sampled.then(|| sampled(header.every > 1, header.harness));
        Box::new(Self { words, sampling, ..Self::default() })
    }

    /// `None` if an argument is missing or makes no sense.
    fn interpret(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<bool> {
        let Self { words, cycles, pauses, seen, .. } = self;
        match hit.name() {
            "name" => words.learn(hit.unsigned(0)?, hit.text(1)),
            "collector" => self.identify(hit, out)?,
            "probes_off" => {
                let [_, _, is_closed] = arguments(hit)?;
                self.off_since = (is_closed == 0).then_some(hit.time);
                self.pauses.abandon(out);
            }
            "cycle_begin" => cycles.begin(hit, words, out)?,
            "cycle_end" => cycles.end(hit, words, out)?,
            "pause_begin" => pauses.begin(hit, words, out)?,
            "pause_end" => pauses.end(hit, words, self.lossy_until, seen, out)?,
            "safepoint" => pauses.safepoint(hit)?,
            "allocation_stall" => self.stall(hit, out)?,
            "phase_begin" => {}
            "phase_end" => {
                self.attributes.remove(&hit.thread);
                pauses.phase(hit, words, cycles, seen, out)?;
            }
            "heap" => cycles.heap(hit, words, pauses.open_since(), seen, out)?,
            "attribute" => self.attribute(hit, out)?,
            "packet" => self.packet(hit, out)?,
            "mmu" => self.goal_report(hit, out)?,
            "mark" => {
                let [name, time, count] = arguments(hit)?;
                let mark =
                    Mark::new(words.time(time, hit), words.name(name, out), Some(hit.thread), None);
                out.push(Record::Mark(mark, &self.take_attributes(count, hit)));
            }
            name @ ("harness_begin" | "harness_end") => {
                let (time, name) = (words.time(hit.unsigned(0)?, hit), out.intern(name.as_bytes()));
                out.push(Record::Mark(Mark::new(time, name, Some(hit.thread), None), &[]));
            }
            name => match Detail::of_probe(name) {
                Some(detail) => cycles.detail(detail, hit, words, seen, out)?,
                None => return Some(false),
            },
        }
        Some(true)
    }

    fn identify(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        let [emitter, collector, runtime, version, heap_max, time] = arguments(hit)?;
        if self.emitter.replace(emitter).is_some_and(|earlier| earlier != emitter) {
            self.pauses.abandon(out);
            self.cycles.finish(out);
            self.words.change_emitter();
        }
        let time = self.words.time(time, hit);
        if let Some(since) = self.off_since.take() {
            out.push(Record::Gap(Interval::new(since, time)));
            self.cycles.interrupt();
            self.lossy_until = Some(hit.time);
        }
        for (known, id) in self.identity.iter_mut().zip([collector, runtime, version]) {
            self.words.text(id).inspect(|&text| text.clone_into(known));
        }
        self.heap_max = codes::size(heap_max).filter(|&bytes| bytes > 0);
        Some(())
    }

    fn attribute(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        let [key, value, is_name] = arguments(hit)?;
        let value = match is_name {
            0 => Value::Integer(value.cast_signed()),
            _ => Value::Text(self.words.name(value, out)),
        };
        if self.attributes.len() == MAX_THREADS {
            out.damage(DamageKind::RecordTooLarge, 1);
            self.attributes.clear();
        }
        let waiting = self.attributes.entry(hit.thread).or_default();
        if waiting.len() == MAX_ATTRIBUTES {
            out.damage(DamageKind::RecordTooLarge, 1);
            waiting.drain(..MAX_ATTRIBUTES / 2);
        }
        waiting.push(Attribute::new(self.words.name(key, out), value));
        Some(())
    }

    /// The `count` attributes of `hit`, or none if they may be another's.
    fn take_attributes(&mut self, count: u64, hit: &Hit<'_>) -> Vec<Attribute> {
        let is_lossy = Some(hit.time) <= self.lossy_until;
        let mut waiting = self.attributes.remove(&hit.thread).unwrap_or_default();
        // Any before them are those of packets that the recorder was told to leave out.
        let first = (waiting.len() as u64).checked_sub(count).filter(|_| !is_lossy);
        first.map_or(Vec::new(), |first| waiting.split_off(first as usize))
    }

    fn packet(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        let [cycle, name, worker, start, end, count] = arguments(hit)?;
        let attributes = self.take_attributes(count, hit);
        let Some(interval) = self.words.interval(start, end, hit) else {
            out.damage(DamageKind::TimeBackwards, 1);
            return Some(());
        };
        let (name, cycle) = (self.words.name(name, out), self.words.cycle(cycle));
        out.push(Record::Packet(
            Packet::new(interval, worker.try_into().ok()?, name, cycle),
            &attributes,
        ));
        self.seen.insert(Signal::Work);
        if self.workers.len() < MAX_THREADS {
            self.workers.insert(hit.thread, worker as u32);
        }
        Some(())
    }

    fn stall(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        let [thread, start, end] = arguments(hit)?;
        let interval = self.words.interval(start, end, hit)?;
        let extent = Extent::starting_at(Some(interval.start), interval.length());
        let thread = Some(self.words.name(thread, out));
        out.push(Record::Stall(Stall::new(extent, StallKind::Allocation, thread, out.position)));
        self.seen.insert(Signal::Stalls);
        Some(())
    }

    fn goal_report(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        let [cycle, slice, paused, max, time] = arguments(hit)?;
        let goal = PauseGoal::new(duration(max)?, duration(slice)?)?;
        let time = Some(self.words.time(time, hit));
        let mut report = GoalReport::new(time, goal, duration(paused)?, out.position);
        report.cycle = self.words.cycle(cycle);
        out.push(Record::GoalReport(report));
        self.goal = Some(goal);
        self.seen.insert(Signal::GoalReports);
        Some(())
    }
}

impl Interpreter for Emitted {
    fn attached(&mut self, name: &str) {
        self.has_pause_probe |= name == "pause_end";
    }

    fn hit(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> bool {
        self.attached(hit.name());
        self.interpret(hit, out).unwrap_or_else(|| {
            let is_pause = hit.name() == "pause_end";
            out.damage(
                if is_pause { DamageKind::UnreadablePause } else { DamageKind::UnreadableRecord },
                1,
            );
            true
        })
    }

    fn lost(&mut self, loss: Loss, out: &mut Writer<'_>) {
        // Whole pauses may be among what is lost.
        out.push(Record::Gap(loss.during));
        self.lossy_until = self.lossy_until.max(Some(loss.during.end));
        self.attributes.clear();
        self.cycles.interrupt();
    }

    fn is_dormant(&self) -> bool {
        self.emitter.is_none()
    }

    fn worker_of(&self, thread: u32) -> Option<u32> {
        self.workers.get(&thread).copied()
    }

    fn describe(&self, info: &mut RunInfo) {
        let [collector, runtime, version] = &self.identity;
        emitted::identify(collector, runtime, version, info);
        (info.heap_max, info.pause_goal) = (self.heap_max, self.goal);
        // A collector chooses what it reports, and no option would make it report more.
        for &signal in Signal::ALL.iter().filter(|&&signal| self.seen.contains(signal)) {
            info.coverage.set(signal, Coverage::Complete);
        }
        let remedy = "a recording of the probe gcscope:pause_end";
        info.coverage.set(Signal::Pauses, Coverage::complete_if(self.has_pause_probe, remedy));
        info.coverage.set(Signal::Concurrent, Coverage::Complete);
        if self.seen.contains(Signal::Safepoints) {
            info.coverage.set(Signal::Safepoints, emitted::SAFEPOINTS);
        }
        if let Some(sampled) = self.sampling.filter(|_| self.seen.contains(Signal::Work)) {
            info.coverage.set(Signal::Work, sampled);
        }
    }

    fn finish(&mut self, out: &mut Writer<'_>) {
        if let Some((since, end)) = self.off_since.zip(out.time) {
            out.push(Record::Gap(Interval::new(since, end)));
        }
        self.pauses.abandon(out);
        self.cycles.finish(out);
    }
}

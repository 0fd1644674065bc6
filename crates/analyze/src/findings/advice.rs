//! Builds advice from steps, leaving out the options that do not fit the run.

use gcscope_model::Space;

use super::case::Case;
use super::family::Family;
use super::flags::{Flag, is_set};

pub(super) const MEBIBYTE: u64 = 1 << 20;
const GIBIBYTE: u64 = 1 << 30;

pub(super) struct Advice<'a> {
    case: &'a Case<'a>,
    pub(super) sentences: Vec<String>,
    pub(super) options: Vec<String>,
}

impl<'a> Advice<'a> {
    pub(super) fn new(case: &'a Case<'a>) -> Self {
        Self { case, sentences: Vec::new(), options: Vec::new() }
    }

    pub(super) fn say(mut self, step: &str) -> Self {
        self.sentences.push(format!("{step}."));
        self
    }

    pub(super) fn say_if(self, condition: bool, step: &str) -> Self {
        if condition { self.say(step) } else { self }
    }

    /// Adds `step` only if `flag` fits the run.
    pub(super) fn offer(self, step: &str, flag: Flag) -> Self {
        self.offer_at(step, flag, Some(""))
    }

    /// Adds `step` only if `flag` fits the run and there is a `value` for it.
    pub(super) fn offer_at(mut self, step: &str, flag: Flag, value: Option<impl ToString>) -> Self {
        let options = value.and_then(|value| flag.spell(&value.to_string(), self.case.info));
        if let Some(options) = options {
            self.sentences.push(format!("{step} ({}).", options.join(" ")));
            self.options.extend(options);
        }
        self
    }

    /// Adds `step`, with `flag` if it can.
    pub(super) fn say_with(self, step: &str, flag: Flag, value: Option<impl ToString>) -> Self {
        let said = self.sentences.len();
        let advice = self.offer_at(step, flag, value);
        let is_unsaid = advice.sentences.len() == said;
        advice.say_if(is_unsaid, step)
    }

    /// Adds `step` with a heap that is half as large again, and holds the live set twice over.
    pub(super) fn larger_heap(self, step: &str) -> Self {
        let occupancy = &self.case.occupancy;
        let live = occupancy.readings.iter().map(|reading| reading.bytes).max().unwrap_or(0);
        let max = occupancy.ceiling.map(|ceiling| ceiling.bytes).or(self.case.info.heap_max);
        let committed = self.case.report.heap.as_ref().and_then(|heap| heap.committed_peak);
        match committed.zip(max) {
            // It never came near its limit, so raising that would change nothing.
            Some((committed, max)) if committed < max / 2 && !occupancy.exhausted => {
                let initial = round_up(committed * 2).min(max / MEBIBYTE * MEBIBYTE);
                self.say_with(step, Flag::InitialHeap, Some(size(initial)))
            }
            _ => {
                let larger = max.map(|max| max.saturating_add(max / 2).max(live.saturating_mul(2)));
                self.say_with(step, Flag::MaxHeap, larger.map(round_up).map(size))
            }
        }
    }

    /// Adds the way to give the young generation more room.
    pub(super) fn larger_young(self) -> Self {
        let case = self.case;
        if case.family == Family::G1 && has_fixed_young(case) {
            return self.say(
                "Remove the option that fixes the young generation's size, so that G1 can \
                 choose it",
            );
        }
        let mut spaces = case.report.heap.iter().flat_map(|heap| &heap.spaces);
        let young = spaces.find(|found| found.space == Space::Young);
        // What is logged of it leaves out a survivor space.
        let doubled = young.map(|young| {
            round_up(young.peak.max(young.capacity.unwrap_or(0)).saturating_mul(5) / 2)
        });
        let live = case.occupancy.readings.last().map_or(0, |reading| reading.bytes);
        let fits = |size: &u64| {
            case.info.heap_max.is_some_and(|max| {
                *size <= (max / 2).min(max.saturating_sub(live.saturating_mul(2)))
            })
        };
        let said = self.sentences.len();
        let advice = self.offer_at(
            "Enlarge the young generation",
            Flag::YoungSize,
            doubled.filter(fits).map(size),
        );
        if advice.sentences.len() > said {
            advice
        } else {
            advice.larger_heap("Enlarge the heap, and the young generation with it")
        }
    }

    /// Adds more threads for concurrent work, if there are CPUs to spare.
    pub(super) fn more_concurrent_threads(self) -> Self {
        let info = self.case.info;
        let threads = info.concurrent_workers.zip(info.cpus).and_then(|(threads, cpus)| {
            let most = (cpus / 2).min(info.parallel_workers.unwrap_or(u32::MAX));
            Some(threads.saturating_mul(2).min(most)).filter(|&more| more > threads)
        });
        self.offer_at("Give the concurrent work more threads", Flag::ConcurrentThreads, threads)
    }

    /// Adds the ways to have a concurrent cycle done before the heap is full.
    pub(super) fn earlier_cycles(self) -> Self {
        let family = self.case.family;
        let threshold = if family == Family::Cms { 60 } else { 35 };
        let has_generations = self.case.info.collector != gcscope_model::Collector::Zgc;
        self.offer_at("Start marking earlier", Flag::MarkEarlier, Some(threshold))
            .offer_at(
                "Switch to generational ZGC",
                Flag::Generational,
                (!has_generations).then_some(""),
            )
            .more_concurrent_threads()
    }
}

pub(super) fn has_fixed_young(case: &Case<'_>) -> bool {
    ["-Xmn{}", "-XX:NewSize={}", "-XX:NewRatio={}"].iter().any(|option| is_set(option, case.info))
}

/// The next size that a person would choose: a power of two, or one, two or three quarters more.
pub(super) fn round_up(bytes: u64) -> u64 {
    let step = (1 << bytes.max(1).ilog2().saturating_sub(2)).max(MEBIBYTE);
    bytes.max(1).checked_next_multiple_of(step).unwrap_or(bytes)
}

/// Whole mebibytes as options spell them.
pub(super) fn size(bytes: u64) -> String {
    match bytes % GIBIBYTE {
        0 => format!("{}g", bytes / GIBIBYTE),
        _ => format!("{}m", bytes / MEBIBYTE),
    }
}

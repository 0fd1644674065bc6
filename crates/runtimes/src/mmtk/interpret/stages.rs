//! Names the stages that a capture numbers.
//!
//! The numbers depend on the version (0.32 put a stage in front) and on the build (`vo_bit` adds
//! one). Every pause opens the first and the last stage, and those two numbers tell both.

use std::ops::RangeInclusive;

use gcscope_model::{Attribute, GcId, Mark, Nanos, Record, Value};

use crate::common::run::Writer;
use crate::mmtk::event::Hit;

/// The stages whose opening fires the probe, in order. Only `vo_bit` builds have the first.
const STAGES: &[&str] = &[
    "ClearVOBits",
    "TPinningClosure",
    "PinningRootsTrace",
    "Closure",
    "SoftRefClosure",
    "WeakRefClosure",
    "FinalRefClosure",
    "PhantomRefClosure",
    "VMRefClosure",
    "CalculateForwarding",
    "SecondRoots",
    "RefForwarding",
    "FinalizableForwarding",
    "VMRefForwarding",
    "Compact",
    "Release",
    "Final",
];
const FIRST_NUMBERS: RangeInclusive<i64> = 2..=3;
const LAST_NUMBERS: RangeInclusive<i64> = 17..=19;
/// Openings wait for this many, so that a loss in the first pauses cannot shift the names.
const SETTLING: u64 = 4096;

fn is_last_and_first(last: i64, first: i64) -> bool {
    LAST_NUMBERS.contains(&last) && FIRST_NUMBERS.contains(&first)
}

#[derive(Debug)]
struct Opening {
    stage: i64,
    time: Nanos,
    thread: u32,
    cycle: Option<GcId>,
}

#[derive(Debug, Default)]
pub(super) struct Stages {
    /// The recorder reports every loss, so one pause without any settles the names.
    pub(super) trusts_whole_pause: bool,
    saw_whole_pause: bool,
    /// The lowest and the highest number so far.
    extremes: Option<(i64, i64)>,
    opened: u64,
    waiting: Vec<Opening>,
}

impl Stages {
    pub(super) fn open(
        &mut self,
        hit: &Hit,
        stage: i64,
        cycle: Option<GcId>,
        out: &mut Writer<'_>,
    ) {
        let (lowest, highest) = self.extremes.unwrap_or((stage, stage));
        self.extremes = Some((lowest.min(stage), highest.max(stage)));
        self.waiting.push(Opening { stage, time: hit.time, thread: hit.thread, cycle });
        self.opened += 1;
        if self.opened >= SETTLING {
            self.release(out);
        }
    }

    pub(super) fn end_whole_pause(&mut self, has_stages: bool, out: &mut Writer<'_>) {
        self.saw_whole_pause |= has_stages;
        if self.trusts_whole_pause && self.number_of_last_stage().is_some() {
            self.release(out);
        }
    }

    pub(super) fn release(&mut self, out: &mut Writer<'_>) {
        let last = self.number_of_last_stage();
        for Opening { stage, time, thread, cycle } in self.waiting.drain(..) {
            let name = match last {
                Some(last) => {
                    out.intern(STAGES[STAGES.len() - 1 - (last - stage) as usize].as_bytes())
                }
                None => super::marks::numbered("stage ", stage, out),
            };
            let mut mark = Mark::new(time, name, Some(thread), cycle);
            mark.opens_stage = true;
            let number = Attribute::new(out.intern(b"stage"), Value::Integer(stage));
            out.push(Record::Mark(mark, &[number]));
        }
    }

    /// `None` unless the numbers are those of a known version and build.
    fn number_of_last_stage(&self) -> Option<i64> {
        let (first, last) = self.extremes.filter(|_| self.saw_whole_pause)?;
        let counts = STAGES.len() as i64 - 1..=STAGES.len() as i64;
        (is_last_and_first(last, first) && counts.contains(&(last - first + 1))).then_some(last)
    }
}

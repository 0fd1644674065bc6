//! What the kernel says of a process and its GC threads.

use crate::wire::{Reader, Writer};

/// The most [`Stretch`]es in one record. It keeps the record within the limit on a payload.
pub const MAX_STRETCHES: usize = 4096;

/// One process from `since_ns` to `time_ns`. Amounts are of that time alone, and `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// When the sample ends.
    pub time_ns: u64,
    /// The id of the process.
    pub pid: u32,
    /// When it begins: where the last one ended, if there was one.
    pub since_ns: u64,
    /// How many CPUs the process may run on.
    pub cpus: Option<u64>,
    /// Its CPU time.
    pub cpu_ns: Option<u64>,
    /// The time that those CPUs spent on anything but it and the recorder.
    pub others_ns: Option<u64>,
    /// The most memory that it was seen to have resident, in bytes.
    pub resident: Option<u64>,
    /// How much of its memory is in swap at the end, in bytes.
    pub swapped: Option<u64>,
    /// Page faults that needed no disk.
    pub minor_faults: Option<u64>,
    /// Page faults that did.
    pub major_faults: Option<u64>,
    /// The CPU quota of its control group, in thousandths of a CPU. `None` too if there is none.
    pub quota: Option<u64>,
    /// The quota's periods in which the group had work.
    pub periods: Option<u64>,
    /// Those in which it used the quota up.
    pub throttled_periods: Option<u64>,
    /// What its threads did.
    pub threads: Option<Threads>,
}

/// The threads that collect: the collector's own or, if it has none, all of the program's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Threads {
    /// They are the collector's own.
    pub are_dedicated: bool,
    /// Their time on a CPU.
    pub running_ns: u64,
    /// Their time waiting for one.
    pub waiting_ns: u64,
    /// The part of that wait in which the quota was used up.
    pub throttled_ns: u64,
    /// The CPU time of the collector's other threads, which do not work in pauses.
    pub helpers_ns: u64,
    /// From this time on, a thread that is in no stretch was blocked.
    pub watched_ns: u64,
    /// How far a stretch may lie from its true place.
    pub precision_ns: u64,
    /// Those that have ended, in order of time for each thread. One may begin before the sample.
    pub stretches: Vec<Stretch>,
}

/// A time in which a thread was not blocked. It is stored in whole microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The id of the thread, as in a [`Hit`](crate::Hit).
    pub tid: u32,
    /// When it began.
    pub start_ns: u64,
    /// When it ended.
    pub end_ns: u64,
    /// What the thread did.
    pub state: State,
}

/// What a thread did in a [`Stretch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It was on a CPU.
    Running,
    /// It waited for one.
    Waiting,
    /// It waited because its control group had used up its quota.
    Throttled,
}

impl State {
    /// In the order of their codes.
    pub const ALL: [Self; 3] = [Self::Running, Self::Waiting, Self::Throttled];
}

impl Machine {
    /// A sample of which nothing is known yet.
    pub fn new(pid: u32, since_ns: u64, time_ns: u64) -> Self {
        Self { time_ns, pid, since_ns, ..Self::default() }
    }

    /// Every figure that may be unknown, in the order stored.
    pub fn figures(&self) -> [Option<u64>; 10] {
        [
            self.cpus,
            self.cpu_ns,
            self.others_ns,
            self.resident,
            self.swapped,
            self.minor_faults,
            self.major_faults,
            self.quota,
            self.periods,
            self.throttled_periods,
        ]
    }

    pub(crate) fn write(&self, out: &mut Writer) {
        out.unsigned(self.time_ns).unsigned(self.pid).unsigned(self.since_ns);
        for figure in self.figures() {
            out.unsigned(figure.map_or(0, |known| known.saturating_add(1)));
        }
        out.unsigned(self.threads.is_some());
        let Some(threads) = &self.threads else { return };
        out.unsigned(threads.are_dedicated).unsigned(threads.running_ns);
        out.unsigned(threads.waiting_ns).unsigned(threads.throttled_ns);
        out.unsigned(threads.helpers_ns).unsigned(threads.watched_ns);
        let stretches = &threads.stretches[..threads.stretches.len().min(MAX_STRETCHES)];
        out.unsigned(threads.precision_ns).count(stretches.len());
        let (mut tid, mut time) = (i64::from(self.pid), micros(self.since_ns));
        for stretch in stretches {
            let [start, end] = [stretch.start_ns, stretch.end_ns.max(stretch.start_ns)].map(micros);
            out.signed(i64::from(stretch.tid) - tid).signed(start - time);
            out.unsigned((end - start).cast_unsigned() << 2 | stretch.state as u64);
            (tid, time) = (stretch.tid.into(), end);
        }
    }

    pub(crate) fn read(input: &mut Reader) -> Option<Self> {
        let (time_ns, pid, since_ns) = (input.unsigned()?, input.unsigned()?, input.unsigned()?);
        let mut figure = || input.unsigned::<u64>().map(|stored| stored.checked_sub(1));
        let mut sample = Self {
            cpus: figure()?,
            cpu_ns: figure()?,
            others_ns: figure()?,
            resident: figure()?,
            swapped: figure()?,
            minor_faults: figure()?,
            major_faults: figure()?,
            quota: figure()?,
            periods: figure()?,
            throttled_periods: figure()?,
            ..Self::new(pid, since_ns, time_ns)
        };
        let (mut tid, mut time) = (pid, since_ns / 1000);
        let stretch = |input: &mut Reader| {
            tid = tid.checked_add_signed(input.signed()?.try_into().ok()?)?;
            let (start, code) =
                (time.checked_add_signed(input.signed()?)?, input.unsigned::<u64>()?);
            time = start.checked_add(code >> 2)?;
            let state = *State::ALL.get(code as usize & 3)?;
            Some(Stretch {
                tid,
                start_ns: start.checked_mul(1000)?,
                end_ns: time.checked_mul(1000)?,
                state,
            })
        };
        if input.flag()? {
            sample.threads = Some(Threads {
                are_dedicated: input.flag()?,
                running_ns: input.unsigned()?,
                waiting_ns: input.unsigned()?,
                throttled_ns: input.unsigned()?,
                helpers_ns: input.unsigned()?,
                watched_ns: input.unsigned()?,
                precision_ns: input.unsigned()?,
                stretches: input.list(stretch)?,
            });
        }
        Some(sample)
    }
}

fn micros(time_ns: u64) -> i64 {
    (time_ns / 1000).cast_signed()
}

//! Keeps absurd values out of every run, whatever its format, so that no sum over a run overflows.

use gcscope_model::{Damage, DamageKind, Extent, Interval, MAX_TIME, Nanos, Record, SECOND};

use gcscope_input::text::cursor::MAX_SIZE;

const YEAR: u64 = 366 * 86_400 * SECOND as u64;
/// Nothing that a collector does takes longer.
pub(crate) const LONGEST: u64 = YEAR;
/// For all of a run's durations together, and for all its counts and the bytes that flow.
const MAX_TOTAL_TIME: u64 = 100 * YEAR;
const MAX_AMOUNT: u64 = 1 << 62;
/// Readers keep one more than this, which shows that a pause has too many.
pub(crate) const MAX_PHASES: usize = 4096;

/// What one record adds to the sums over its run.
#[derive(Default)]
struct Claim {
    time: u64,
    amount: u64,
    is_absurd: bool,
}

impl Claim {
    #[inline]
    fn time(&mut self, duration: Nanos) -> &mut Self {
        // One below zero becomes too long.
        self.is_absurd |= duration.cast_unsigned() > LONGEST;
        self.time = self.time.saturating_add(duration.cast_unsigned());
        self
    }

    #[inline]
    fn interval(&mut self, interval: Interval) -> &mut Self {
        self.instant(Some(interval.start)).instant(Some(interval.end)).time(interval.length())
    }

    /// One at the limit has been clamped to it.
    #[inline]
    fn instant(&mut self, time: Option<Nanos>) -> &mut Self {
        self.is_absurd |= time.is_some_and(|time| time <= -MAX_TIME || time >= MAX_TIME);
        self
    }

    #[inline]
    fn extent(&mut self, extent: Extent) -> &mut Self {
        match extent.interval() {
            Some(interval) if extent.duration >= 0 => self.interval(interval),
            _ => self.time(extent.duration),
        }
    }

    /// A reading that is never added to others.
    #[inline]
    fn level(&mut self, size: u64) -> &mut Self {
        self.is_absurd |= size >= MAX_SIZE;
        self
    }

    #[inline]
    fn amount(&mut self, amount: u64) -> &mut Self {
        self.amount = self.amount.saturating_add(amount);
        self.level(amount)
    }

    #[inline(always)]
    fn add(&mut self, record: &Record<'_>) -> &mut Self {
        match *record {
            Record::Pause(ref pause, phases) => {
                phases.iter().for_each(|phase| _ = self.time(phase.extent.duration));
                pause.cpu.inspect(|cpu| _ = self.time(cpu.user).time(cpu.system).time(cpu.real));
                self.extent(pause.extent)
            }
            Record::Cycle(ref cycle) => match cycle.start.zip(cycle.end) {
                Some((start, end)) => self.interval(Interval::new(start, end)),
                None => self.instant(cycle.start.or(cycle.end)),
            },
            Record::ConcurrentPhase(ref phase) => self.extent(phase.extent),
            Record::Safepoint(ref stop) => {
                self.extent(stop.extent).time(stop.time_to_safepoint.unwrap_or(0))
            }
            Record::Stall(ref stall) => self.extent(stall.extent),
            Record::Packet(ref packet, _) => self.interval(packet.interval),
            Record::Span(ref span, _) => self.interval(span.interval),
            Record::Mark(ref mark, _) => {
                self.instant(Some(mark.time)).time(mark.pause_delay.unwrap_or(0))
            }
            Record::GoalReport(ref report) => self.instant(report.time).time(report.paused),
            Record::Incident(ref incident) => self.instant(incident.time),
            Record::Percolation(ref percolation) => self.instant(percolation.time),
            Record::Heap(ref sample, spaces) => {
                spaces.iter().for_each(|space| _ = self.level(space.before | space.after));
                self.instant(sample.start)
                    .instant(sample.end)
                    .level(sample.before | sample.after | sample.peak)
            }
            Record::Flow(ref flow) => self.interval(flow.interval).amount(flow.bytes),
            Record::Cpu(ref used) => {
                let parts = [used.gc, used.in_pauses, used.assists, used.idle, used.process];
                self.is_absurd |= parts.into_iter().flatten().any(|cpu| cpu < 0);
                self.instant(Some(used.interval.start)).instant(Some(used.interval.end))
            }
            Record::Counter(ref sample) => self.instant(sample.time),
            Record::AgeBucket(ref bucket) => self.amount(bucket.bytes),
            Record::Damage(ref damage) => self.instant(damage.time).amount(damage.count),
            Record::Compaction(ref done) => {
                self.time(done.duration).amount(done.moved.unwrap_or(0))
            }
            Record::PauseBatch(ref batch) => {
                let count = batch.count.min(MAX_SIZE).cast_signed();
                self.amount(batch.count).time(batch.max).time(batch.mean.saturating_mul(count))
            }
            Record::Marking(ref marking) => {
                self.instant(marking.start).instant(marking.end);
                let tracing = marking.tracing;
                let done = [tracing.traced, tracing.by_mutators, tracing.by_helpers];
                let cards = [tracing.cards_cleaned, marking.cards_cleaned_in_pause];
                let rest = [tracing.target, marking.overflows, marking.tax.map(|tax| tax.total())];
                done.into_iter().chain(cards).chain(rest).flatten().fold(self, Self::amount)
            }
            _ => self,
        }
    }
}

/// What the records of one run add up to so far.
#[derive(Debug, Default)]
pub(crate) struct Sums {
    time: u64,
    amount: u64,
}

impl Sums {
    /// Counts `record` in, unless it is absurd alone or together with those before it.
    #[inline(always)]
    pub(crate) fn admit(&mut self, record: &Record<'_>) -> bool {
        let mut claim = Claim::default();
        claim.add(record);
        let fits = !claim.is_absurd
            && claim.time <= MAX_TOTAL_TIME - self.time
            && claim.amount <= MAX_AMOUNT - self.amount;
        if fits {
            (self.time, self.amount) = (self.time + claim.time, self.amount + claim.amount);
        }
        fits
    }
}

/// The damage that stands in for a record that was not admitted, given that for the current place.
#[inline(always)] // Otherwise every record is copied, to have an address.
pub(crate) fn refusal(record: &Record<'_>, mut here: Damage) -> Damage {
    here.time.take_if(|time| !(1 - MAX_TIME..MAX_TIME).contains(time));
    here.position = match record {
        Record::Pause(pause, _) => {
            here.kind = DamageKind::UnreadablePause;
            pause.position
        }
        Record::Cycle(cycle) => cycle.position,
        Record::ConcurrentPhase(phase) => phase.position,
        Record::Safepoint(stop) => stop.position,
        Record::Stall(stall) => stall.position,
        Record::Heap(sample, _) => sample.position,
        Record::Marking(marking) => marking.position,
        Record::Damage(damage) => damage.position,
        _ => here.position,
    };
    here
}

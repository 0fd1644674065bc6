//! A reader's handle on one open run.

use gcscope_model::{
    Cycle, Damage, DamageKind, Extent, Format, GcId, Incident, IncidentKind, Interval, Name, Nanos,
    Pause, Phase, Position, Record, RunId, RunInfo, Scope, Sink, Stall, StallKind, is_gc_option,
};

use crate::common::plausible::{self, MAX_PHASES, Sums};

/// A run that a sink has opened, with what is known about it so far.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) id: RunId,
    pub(crate) info: RunInfo,
    source: Option<Name>,
    /// How often damage has been reported. Readings on either side of a change are not neighbours.
    pub(crate) damage_seen: u64,
    sums: Sums,
    /// The options as they were last published.
    vetted: Vec<String>,
}

impl Run {
    /// `label` is the container or service that a shared log names for this run's lines.
    pub(crate) fn begin(format: Format, label: Option<&str>, sink: &mut dyn Sink) -> Self {
        let mut info = RunInfo::new(format);
        info.label = label.map(str::to_owned);
        Self {
            id: sink.begin_run(&info),
            info,
            source: None,
            damage_seen: 0,
            sums: Sums::default(),
            vetted: Vec::new(),
        }
    }

    /// A writer for the records found at `position`, which is stamped with `time`.
    #[inline]
    pub(crate) fn at<'a>(
        &'a mut self,
        position: Position,
        time: Option<Nanos>,
        sink: &'a mut dyn Sink,
    ) -> Writer<'a> {
        if self.source != Some(position.source()) {
            self.source = Some(position.source());
            sink.push(self.id, Record::Source(position.source()));
        }
        Writer { run: self, sink, position, time }
    }

    /// Tells the sink what `info` now holds. Of the options, only those about GC get that far.
    pub(crate) fn publish(&mut self, sink: &mut dyn Sink) {
        if self.info.flags != self.vetted {
            self.info.flags.retain(|option| is_gc_option(option));
            self.vetted.clone_from(&self.info.flags);
        }
        sink.push(self.id, Record::Info(&self.info));
    }
}

/// Writes to a [`Run`] from one place in the input.
pub(crate) struct Writer<'a> {
    pub(crate) run: &'a mut Run,
    sink: &'a mut dyn Sink,
    pub(crate) position: Position,
    pub(crate) time: Option<Nanos>,
}

impl Writer<'_> {
    /// Pushes `record`, or damage in its place if it holds an absurd value.
    #[inline(always)]
    pub(crate) fn push(&mut self, record: Record<'_>) {
        if let Record::Pause(pause, phases) = record
            && phases.len() > MAX_PHASES
        {
            return self.push_shortened(pause, phases);
        }
        if self.run.sums.admit(&record) {
            self.sink.push(self.run.id, record);
        } else if let Record::Pause(pause, phases) = record
            && (pause.cpu.is_some() || !phases.is_empty())
        {
            self.push_without_details(pause);
        } else {
            let here = Damage::new(DamageKind::AbsurdValue, 1, self.time, self.position);
            self.report(plausible::refusal(&record, here));
        }
    }

    #[cold]
    fn push_shortened(&mut self, pause: Pause, phases: &[Phase]) {
        self.report(Damage::new(DamageKind::RecordTooLarge, 1, self.time, pause.position));
        self.push(Record::Pause(pause, &phases[..MAX_PHASES]));
    }

    /// The pause itself may be sound, and then it counts.
    #[cold]
    fn push_without_details(&mut self, mut pause: Pause) {
        let seen = self.run.damage_seen;
        pause.cpu = None;
        self.push(Record::Pause(pause, &[]));
        if self.run.damage_seen == seen {
            self.report(Damage::new(DamageKind::AbsurdValue, 1, self.time, pause.position));
        }
    }

    #[cold]
    fn report(&mut self, damage: Damage) {
        self.run.damage_seen += 1;
        self.sink.push(self.run.id, Record::Damage(damage));
    }

    /// Widens the run's span to hold a pause, unless that is too long to be admitted.
    #[inline]
    pub(crate) fn observe_pause(&mut self, interval: Interval) {
        if interval.length().cast_unsigned() <= plausible::LONGEST {
            self.run.info.observe(interval);
        }
    }

    #[inline]
    pub(crate) fn intern(&mut self, text: &[u8]) -> Name {
        self.sink.intern(text)
    }

    pub(crate) fn incident(&mut self, kind: IncidentKind, cycle: Option<GcId>) {
        self.push(Record::Incident(Incident::new(kind, self.time, cycle, self.position)));
    }

    /// Records a stall of `thread` that ends here.
    pub(crate) fn stall(&mut self, kind: StallKind, duration: Nanos, thread: &[u8]) {
        let (extent, thread) = (Extent::ending_at(self.time, duration), Some(self.intern(thread)));
        self.push(Record::Stall(Stall::new(extent, kind, thread, self.position)));
    }

    /// Records the cycle of a collection that is all one pause.
    #[inline]
    pub(crate) fn cycle_of(&mut self, pause: &Pause, scope: Scope) {
        let mut cycle = Cycle::new(pause.cycle, scope, pause.label, pause.position);
        (cycle.cause, cycle.start, cycle.end) =
            (pause.cause, pause.extent.start, pause.extent.end());
        self.push(Record::Cycle(cycle));
    }

    /// Reports damage at the current place.
    pub(crate) fn damage(&mut self, kind: DamageKind, count: u64) {
        self.earlier_damage(Damage::new(kind, count, self.time, self.position));
    }

    /// Reports damage that only now shows itself.
    pub(crate) fn earlier_damage(&mut self, damage: Damage) {
        self.run.damage_seen += 1;
        self.push(Record::Damage(damage));
    }
}

//! Every record of a run, kept in tables.

use std::sync::Arc;

use crate::{
    AgeBucket, Allocation, Anchor, Attribute, Compaction, ConcurrentPhase, CounterSample, Coverage,
    CpuUse, Cycle, Damage, DamageKind, Flow, Format, Fragmentation, GoalReport, HeapSample,
    Incident, Interval, MachineUse, Mark, Marking, Name, Names, Nanos, Nested, Packets, Pause,
    PauseBatch, Percolation, Phase, Position, Record, RunId, RunInfo, Safepoint, Signal, Sink,
    SpaceUse, Span, Stall, Table, TableWithParts, Tenuring, ThreadState,
};

/// One run of one process. Tables are in the order read, which need not be the order of time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// Facts about the run as a whole.
    pub info: RunInfo,
    /// The text of every [`Name`] in these tables.
    pub names: Arc<Names>,
    /// The files that it was read from, in order.
    pub sources: Vec<Name>,
    /// Ties between its clock and the calendar.
    pub anchors: Vec<Anchor>,
    /// Time within the span whose collections the input has lost.
    pub gaps: Vec<Interval>,
    /// Collections.
    pub cycles: Table<Cycle>,
    /// Pauses, each with its phases.
    pub pauses: TableWithParts<Pause, Phase>,
    /// Collector work beside the program.
    pub concurrent_phases: Table<ConcurrentPhase>,
    /// Stops of all threads.
    pub safepoints: Table<Safepoint>,
    /// Single threads' waits for the collector.
    pub stalls: Table<Stall>,
    /// Readings of the heap, each with those of its spaces.
    pub heap: TableWithParts<HeapSample, SpaceUse>,
    /// Bytes allocated and promoted.
    pub flows: Table<Flow>,
    /// Tenuring thresholds.
    pub tenuring: Table<Tenuring>,
    /// The rows of age tables.
    pub ages: Table<AgeBucket>,
    /// The collector's own figures for its pause goal.
    pub goal_reports: Vec<GoalReport>,
    /// Pauses that are only summed up.
    pub pause_batches: Vec<PauseBatch>,
    /// Concurrent marking, a row for each cycle.
    pub markings: Vec<Marking>,
    /// Young collections that became global ones.
    pub percolations: Vec<Percolation>,
    /// Estimates of unusable free space.
    pub fragmentation: Vec<Fragmentation>,
    /// Compactions inside pauses.
    pub compactions: Vec<Compaction>,
    /// Trouble that the collector met.
    pub incidents: Vec<Incident>,
    /// Work packets.
    pub packets: Packets,
    /// Named instants, each with its attributes.
    pub marks: Nested<Mark, Attribute>,
    /// Where the input falls short.
    pub damage: Vec<Damage>,
    /// Times between two probes, each with its attributes.
    pub spans: Nested<Span, Attribute>,
    /// When the part begins that the recording was asked to measure.
    pub warm_up_end: Option<Nanos>,
    /// Figures that need no table of their own.
    pub counters: Table<CounterSample>,
    /// CPU time of the collector and the process.
    pub cpu: Table<CpuUse>,
    /// Samples of where the program allocates.
    pub allocations: Vec<Allocation>,
    /// The kernel's figures for the process.
    pub machine: Vec<MachineUse>,
    /// What the threads that collect were doing.
    pub thread_states: Table<ThreadState>,
    /// If [`merge`](crate::merge) joined several records, the format and the first file of each.
    pub merged: Vec<(Format, Name)>,
}

impl Trace {
    fn new(info: RunInfo, names: Arc<Names>) -> Self {
        Self {
            info,
            names,
            sources: Vec::new(),
            anchors: Vec::new(),
            gaps: Vec::new(),
            cycles: Table::default(),
            pauses: TableWithParts::default(),
            concurrent_phases: Table::default(),
            safepoints: Table::default(),
            stalls: Table::default(),
            heap: TableWithParts::default(),
            flows: Table::default(),
            tenuring: Table::default(),
            ages: Table::default(),
            goal_reports: Vec::new(),
            pause_batches: Vec::new(),
            markings: Vec::new(),
            percolations: Vec::new(),
            fragmentation: Vec::new(),
            compactions: Vec::new(),
            incidents: Vec::new(),
            packets: Packets::default(),
            marks: Nested::default(),
            damage: Vec::new(),
            spans: Nested::default(),
            warm_up_end: None,
            counters: Table::default(),
            cpu: Table::default(),
            allocations: Vec::new(),
            machine: Vec::new(),
            thread_states: Table::default(),
            merged: Vec::new(),
        }
    }

    /// The text of one of this trace's names.
    pub fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// What to call the run: its files, and its container or process where that is known.
    pub fn name(&self) -> String {
        let sources = match *self.sources.as_slice() {
            _ if !self.merged.is_empty() => {
                Vec::from_iter(self.merged.iter().map(|&(_, file)| self.text(file))).join(" + ")
            }
            [] => "(no records)".to_owned(),
            [only] => self.text(only).to_owned(),
            [first, .., last] => {
                format!(
                    "{} to {} ({} files)",
                    self.text(first),
                    self.text(last),
                    self.sources.len()
                )
            }
        };
        let process =
            self.info.label.clone().or_else(|| self.info.pid.map(|pid| format!("pid {pid}")));
        process.map_or(sources.clone(), |process| format!("{sources} ({process})"))
    }

    /// The tie to the calendar that is in force at `time`, if the input has dates.
    pub fn anchor_at(&self, time: Nanos) -> Option<Anchor> {
        let begun = self.anchors.partition_point(|anchor| anchor.time <= time);
        self.anchors.get(begun.saturating_sub(1)).copied()
    }

    /// The first record that has `name` and a position.
    fn first_with(&self, name: Name) -> Option<Position> {
        let labels = self.pauses.rows().iter().map(|row| (Some(row.label), row.position));
        let causes =
            self.pauses.rows().iter().map(|row| (row.cause.map(|it| it.label), row.position));
        let phases = self.concurrent_phases.iter().map(|row| (Some(row.name), row.position));
        let threads = self.stalls.iter().map(|row| (row.thread, row.position));
        let operations = self.safepoints.iter().map(|row| (row.operation, row.position));
        let mut all = labels.chain(causes).chain(phases).chain(threads).chain(operations);
        all.find(|(found, _)| *found == Some(name)).map(|(_, position)| position)
    }

    /// Where pauses took place and none could be measured, the empty table is not a quiet run.
    fn doubt_empty_pauses(&mut self) {
        let is_pause = |damage: &Damage| {
            matches!(damage.kind, DamageKind::UnfinishedPause | DamageKind::UnreadablePause)
        };
        if self.pauses.rows().is_empty()
            && self.info.coverage.get(Signal::Pauses) == Coverage::Complete
            && self.damage.iter().any(is_pause)
        {
            let coverage = Coverage::Sampled("there were some, but none could be measured");
            self.info.coverage.set(Signal::Pauses, coverage);
        }
    }

    #[inline(always)]
    fn add(&mut self, record: Record<'_>) {
        match record {
            Record::Info(info) => self.info.clone_from(info),
            Record::Source(source) => self.sources.push(source),
            Record::Anchor(anchor) => self.anchors.push(anchor),
            Record::Gap(gap) => self.gaps.push(gap),
            Record::Cycle(cycle) => self.cycles.push(cycle),
            Record::Pause(pause, phases) => self.pauses.push(pause, phases),
            Record::ConcurrentPhase(phase) => self.concurrent_phases.push(phase),
            Record::Safepoint(safepoint) => self.safepoints.push(safepoint),
            Record::Stall(stall) => self.stalls.push(stall),
            Record::Heap(sample, spaces) => self.heap.push(sample, spaces),
            Record::Flow(flow) => self.flows.push(flow),
            Record::Tenuring(tenuring) => self.tenuring.push(tenuring),
            Record::AgeBucket(bucket) => self.ages.push(bucket),
            Record::GoalReport(report) => self.goal_reports.push(report),
            Record::PauseBatch(batch) => self.pause_batches.push(batch),
            Record::Marking(marking) => self.markings.push(marking),
            Record::Percolation(percolation) => self.percolations.push(percolation),
            Record::Fragmentation(estimate) => self.fragmentation.push(estimate),
            Record::Compaction(compaction) => self.compactions.push(compaction),
            Record::Incident(incident) => self.incidents.push(incident),
            Record::Packet(packet, attributes) => self.packets.push(packet, attributes),
            Record::Mark(mark, attributes) => self.marks.push(mark, attributes),
            Record::Damage(damage) => self.damage.push(damage),
            Record::Span(span, attributes) => self.spans.push(span, attributes),
            Record::WarmUpEnd(time) => self.warm_up_end = Some(time),
            Record::Counter(sample) => self.counters.push(sample),
            Record::Machine(used) => self.machine.push(used),
            Record::ThreadState(state) => self.thread_states.push(state),
            Record::Cpu(used) => self.cpu.push(used),
            Record::Allocation(sample) => self.allocations.push(sample),
        }
    }
}

/// The [`Sink`] that keeps every record.
#[derive(Debug, Default)]
pub struct TraceBuilder {
    names: Names,
    /// Stands in for `names` in each trace until no more can be added.
    no_names: Arc<Names>,
    traces: Vec<Trace>,
    /// How many runs at the front have gained no rows since they were last moved.
    untouched: usize,
}

impl TraceBuilder {
    /// Moves the rows of the largest tables to the end of the same runs' tables in `other`, without
    /// copying where those are empty. This lets another thread pack them, and hand
    /// the rows back before [`finish`](Self::finish).
    #[doc(hidden)]
    pub fn move_bulk_to(&mut self, other: &mut Self) {
        for from in self.traces.iter().skip(other.traces.len()) {
            other.begin_run(&from.info);
        }
        other.untouched = other.untouched.min(self.untouched);
        let last = self.traces.len().saturating_sub(1);
        let first = std::mem::replace(&mut self.untouched, last);
        for (from, to) in self.traces.iter_mut().zip(&mut other.traces).skip(first) {
            from.pauses.move_to(&mut to.pauses);
            from.heap.move_to(&mut to.heap);
            from.cycles.move_to(&mut to.cycles);
            from.concurrent_phases.move_to(&mut to.concurrent_phases);
            from.safepoints.move_to(&mut to.safepoints);
            from.flows.move_to(&mut to.flows);
            from.stalls.move_to(&mut to.stalls);
            from.counters.move_to(&mut to.counters);
            from.cpu.move_to(&mut to.cpu);
        }
    }

    /// How many runs have begun.
    pub fn run_count(&self) -> usize {
        self.traces.len()
    }

    /// Packets and marks have no position, so the last run tells of it in any case.
    fn report_too_many_names(&mut self, shared: Name) {
        for (later_runs, trace) in self.traces.iter_mut().rev().enumerate() {
            let file = trace.sources.last().filter(|_| later_runs == 0);
            let position = trace.first_with(shared).or(file.map(|&file| Position::byte(file, 0)));
            trace
                .damage
                .extend(position.map(|at| Damage::new(DamageKind::TooManyNames, 1, None, at)));
        }
    }

    /// One trace for each run, in the order in which they began.
    pub fn finish(mut self) -> Vec<Trace> {
        if let Some(shared) = self.names.beyond_limit() {
            self.report_too_many_names(shared);
        }
        let names = Arc::new(self.names);
        for trace in &mut self.traces {
            trace.names = Arc::clone(&names);
            trace.doubt_empty_pauses();
        }
        self.traces
    }
}

impl Sink for TraceBuilder {
    fn intern(&mut self, text: &[u8]) -> Name {
        self.names.intern(text)
    }

    fn begin_run(&mut self, info: &RunInfo) -> RunId {
        self.traces.push(Trace::new(info.clone(), Arc::clone(&self.no_names)));
        RunId(self.traces.len() - 1)
    }

    fn push(&mut self, run: RunId, record: Record<'_>) {
        if run.0 < self.untouched && !matches!(record, Record::Info(_)) {
            self.untouched = run.0;
        }
        self.traces[run.0].add(record);
    }
}

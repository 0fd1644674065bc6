//! The runs of a process that was recorded through its own log or binary record, which the reader of
//! that format takes apart.

use gcscope_capture as capture;
use gcscope_input::reader::{ByteReader, Line};
use gcscope_input::{LineSplitter, Streams};
use gcscope_model::{
    CpuUse, Damage, Interval, MAX_TIME, Name, Nanos, Record, RunId, RunInfo, Sink,
};

use super::machine::{Placing, Samples};
use super::process::Context;
use super::tie::Tie;

pub(super) struct Logged {
    content: Content,
    seen: Seen,
    fed: u64,
}

/// What the reader has pushed.
#[derive(Default)]
struct Seen {
    /// The last run that it opened.
    run: Option<RunId>,
    /// The samples of the machine go to this one.
    first_run: Option<RunId>,
    has_several_runs: bool,
    info: Option<RunInfo>,
    cpu: Option<CpuUse>,
    tie: Tie,
}

enum Content {
    Text(LineSplitter, Box<Streams>),
    /// `None` once part of it is lost, since nothing shows where its next record begins.
    Binary(Option<Box<dyn ByteReader>>),
}

impl Logged {
    /// The recorder stores a binary record's first bytes in one piece.
    pub(super) fn new(head: &[u8], context: &Context<'_>) -> Self {
        let is_capture = head.starts_with(&gcscope_capture::MAGIC);
        let content = match context.formats.binary(head).filter(|_| !is_capture) {
            Some(format) => Content::Binary(Some((format.reader)())),
            None => Content::Text(
                LineSplitter::new(context.position.source()),
                Streams::new(context.formats).into(),
            ),
        };
        Self { content, seen: Seen::default(), fed: 0 }
    }

    pub(super) fn has_run(&self) -> bool {
        self.seen.run.is_some()
    }

    /// A line's position is that of the record in which it ends.
    pub(super) fn feed(&mut self, bytes: &[u8], known: &RunInfo, context: &mut Context<'_>) {
        let position = context.position;
        let sink = &mut Amending { inner: context.sink, known, seen: &mut self.seen };
        match &mut self.content {
            Content::Text(lines, streams) => {
                lines.feed(bytes, |line| streams.line(Line { position, ..line }, sink));
            }
            Content::Binary(Some(reader)) => {
                reader.begin_source(position.source(), self.fed, sink);
                reader.feed(bytes, sink);
            }
            Content::Binary(None) => {}
        }
        self.fed += bytes.len() as u64;
    }

    /// What was last fed had been written by this time in the capture.
    pub(super) fn arrived_at(&mut self, time: Nanos) {
        self.seen.tie.arrived_at(time);
    }

    pub(super) fn take_samples(
        &self,
        samples: &mut Samples,
        (facts, cannot_wait): (&capture::Process, bool),
        context: &mut Context<'_>,
    ) {
        let Seen { first_run: Some(run), tie, has_several_runs, cpu, .. } = &self.seen else {
            return;
        };
        let Some((origin, error)) = tie.origin(facts, context.header, cannot_wait) else { return };
        // Nothing tells which threads belong to which heap.
        let error = error.filter(|_| !has_several_runs);
        let placing = Placing { origin, error, has_cpu: cpu.is_some() };
        samples.release(placing, |_| None, (*run, context.sink));
    }

    /// What was to come next may have been destroyed.
    pub(super) fn cut(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        if let Content::Text(..) = self.content {
            self.feed(&[0], known, context);
        } else {
            self.finish(known, context);
        }
    }

    /// After [`finish`](Self::finish), adds the `idle` time for which the process ran on. With
    /// several heaps, nothing shows how long each lasted.
    pub(super) fn extend(&mut self, idle: Nanos, context: &mut Context<'_>) {
        let Seen { run: Some(run), has_several_runs: false, info: Some(info), cpu, .. } =
            &mut self.seen
        else {
            return;
        };
        let Some(span) = info.span.filter(|span| idle > 0 && span.end < MAX_TIME / 2) else {
            return;
        };
        let end = span.end + idle;
        info.observe(Interval::new(end, end));
        context.sink.push(*run, Record::Info(info));
        if let Some(last) = cpu.filter(|last| last.process.is_none() && last.interval.end < end) {
            let mut none = CpuUse::new(Interval::new(last.interval.end, end));
            [none.gc, none.in_pauses, none.assists, none.idle] =
                [last.gc, last.in_pauses, last.assists, last.idle].map(|known| known.map(|_| 0));
            context.sink.push(*run, Record::Cpu(none));
        }
    }

    pub(super) fn report(&self, damage: Damage, context: &mut Context<'_>) {
        if let Some(run) = self.seen.run {
            context.sink.push(run, Record::Damage(damage));
        }
    }

    pub(super) fn publish(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        let sink = &mut Amending { inner: context.sink, known, seen: &mut self.seen };
        match &mut self.content {
            Content::Text(_, streams) => streams.publish(sink),
            Content::Binary(reader) => reader.iter_mut().for_each(|reader| reader.publish(sink)),
        }
    }

    pub(super) fn settle(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        let sink = &mut Amending { inner: context.sink, known, seen: &mut self.seen };
        match &mut self.content {
            Content::Text(_, streams) => streams.settle(sink),
            Content::Binary(reader) => reader.iter_mut().for_each(|reader| {
                reader.release(sink);
                reader.settle(sink);
                reader.publish(sink);
            }),
        }
    }

    pub(super) fn finish(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        let position = context.position;
        let sink = &mut Amending { inner: context.sink, known, seen: &mut self.seen };
        match &mut self.content {
            Content::Text(lines, streams) => {
                lines.finish(|line| streams.line(Line { position, ..line }, sink));
                streams.finish(sink);
            }
            Content::Binary(reader) => reader.take().into_iter().for_each(|mut it| it.finish(sink)),
        }
    }
}

/// Adds what the recorder knew about the process to what its log says.
struct Amending<'a> {
    inner: &'a mut dyn Sink,
    known: &'a RunInfo,
    seen: &'a mut Seen,
}

impl Amending<'_> {
    fn amend(&self, logged: &RunInfo) -> RunInfo {
        let (mut info, known) = (logged.clone(), self.known);
        (info.format, info.pid, info.notes) = (known.format, known.pid, known.notes.clone());
        info.version = info.version.or_else(|| known.version.clone());
        info.heap_max = info.heap_max.or(known.heap_max);
        info.memory_limit = info.memory_limit.or(known.memory_limit);
        info.cpus = info.cpus.or(known.cpus);
        info.exited |= known.exited;
        if info.flags.is_empty() {
            info.flags.clone_from(&known.flags);
        }
        info
    }
}

impl Sink for Amending<'_> {
    fn intern(&mut self, text: &[u8]) -> Name {
        self.inner.intern(text)
    }

    fn begin_run(&mut self, info: &RunInfo) -> RunId {
        self.seen.has_several_runs = self.seen.run.is_some();
        let run = self.inner.begin_run(&self.amend(info));
        self.seen.first_run.get_or_insert(run);
        *self.seen.run.insert(run)
    }

    fn push(&mut self, run: RunId, record: Record<'_>) {
        if self.seen.first_run == Some(run) {
            self.seen.tie.see(&record);
        }
        match record {
            Record::Info(info) => {
                let info = self.amend(info);
                self.inner.push(run, Record::Info(self.seen.info.insert(info)));
            }
            Record::Cpu(used) => self.inner.push(run, Record::Cpu(*self.seen.cpu.insert(used))),
            _ => self.inner.push(run, record),
        }
    }
}

//! The run of a JVM that was recorded through its own log, which the readers of logs take apart.

use gcscope_model::{Damage, Name, Record, RunId, RunInfo, Sink};

use super::process::Context;
use gcscope_input::reader::Line;
use gcscope_input::{LineSplitter, Streams};

pub(super) struct Logged {
    lines: LineSplitter,
    streams: Streams,
    /// The last run that the log's reader opened.
    run: Option<RunId>,
}

impl Logged {
    pub(super) fn new(context: &Context<'_>) -> Self {
        let lines = LineSplitter::new(context.position.source());
        Self { lines, streams: Streams::new(crate::formats()), run: None }
    }

    pub(super) fn has_run(&self) -> bool {
        self.run.is_some()
    }

    /// A line's position is that of the record in which it ends.
    pub(super) fn feed(&mut self, bytes: &[u8], known: &RunInfo, context: &mut Context<'_>) {
        let position = context.position;
        let sink = &mut Amending { inner: context.sink, known, run: &mut self.run };
        self.lines.feed(bytes, |line| self.streams.line(Line { position, ..line }, sink));
    }

    pub(super) fn report(&self, damage: Damage, context: &mut Context<'_>) {
        if let Some(run) = self.run {
            context.sink.push(run, Record::Damage(damage));
        }
    }

    pub(super) fn publish(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        self.streams.publish(&mut Amending { inner: context.sink, known, run: &mut self.run });
    }

    pub(super) fn settle(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        self.streams.settle(&mut Amending { inner: context.sink, known, run: &mut self.run });
    }

    pub(super) fn finish(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        let position = context.position;
        let sink = &mut Amending { inner: context.sink, known, run: &mut self.run };
        self.lines.finish(|line| self.streams.line(Line { position, ..line }, sink));
        self.streams.finish(sink);
    }
}

/// Adds what the recorder knew about the process to what its log says.
struct Amending<'a> {
    inner: &'a mut dyn Sink,
    known: &'a RunInfo,
    run: &'a mut Option<RunId>,
}

impl Amending<'_> {
    fn amend(&self, logged: &RunInfo) -> RunInfo {
        let (mut info, known) = (logged.clone(), self.known);
        (info.format, info.pid, info.notes) = (known.format, known.pid, known.notes.clone());
        info.version = info.version.or_else(|| known.version.clone());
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
        *self.run.insert(self.inner.begin_run(&self.amend(info)))
    }

    fn push(&mut self, run: RunId, record: Record<'_>) {
        match record {
            Record::Info(info) => self.inner.push(run, Record::Info(&self.amend(info))),
            _ => self.inner.push(run, record),
        }
    }
}

//! The runs of a process that was recorded through its own log or binary record, which the reader of
//! that format takes apart.

use gcscope_input::reader::{ByteReader, Line};
use gcscope_input::{LineSplitter, Streams};
use gcscope_model::{Damage, Name, Record, RunId, RunInfo, Sink};

use super::process::Context;

pub(super) struct Logged {
    content: Content,
    /// The last run that the reader opened.
    run: Option<RunId>,
    fed: u64,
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
        Self { content, run: None, fed: 0 }
    }

    pub(super) fn has_run(&self) -> bool {
        self.run.is_some()
    }

    /// A line's position is that of the record in which it ends.
    pub(super) fn feed(&mut self, bytes: &[u8], known: &RunInfo, context: &mut Context<'_>) {
        let position = context.position;
        let sink = &mut Amending { inner: context.sink, known, run: &mut self.run };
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

    /// What was to come next may have been destroyed.
    pub(super) fn cut(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        if let Content::Text(..) = self.content {
            self.feed(&[0], known, context);
        } else {
            self.finish(known, context);
        }
    }

    pub(super) fn report(&self, damage: Damage, context: &mut Context<'_>) {
        if let Some(run) = self.run {
            context.sink.push(run, Record::Damage(damage));
        }
    }

    pub(super) fn publish(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        let sink = &mut Amending { inner: context.sink, known, run: &mut self.run };
        match &mut self.content {
            Content::Text(_, streams) => streams.publish(sink),
            Content::Binary(reader) => reader.iter_mut().for_each(|reader| reader.publish(sink)),
        }
    }

    pub(super) fn settle(&mut self, known: &RunInfo, context: &mut Context<'_>) {
        let sink = &mut Amending { inner: context.sink, known, run: &mut self.run };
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
        let sink = &mut Amending { inner: context.sink, known, run: &mut self.run };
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
    run: &'a mut Option<RunId>,
}

impl Amending<'_> {
    fn amend(&self, logged: &RunInfo) -> RunInfo {
        let (mut info, known) = (logged.clone(), self.known);
        (info.format, info.pid, info.notes) = (known.format, known.pid, known.notes.clone());
        info.version = info.version.or_else(|| known.version.clone());
        info.heap_max = info.heap_max.or(known.heap_max);
        info.memory_limit = info.memory_limit.or(known.memory_limit);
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

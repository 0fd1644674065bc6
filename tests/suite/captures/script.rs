//! Writes captures as the recorder would. Times are in microseconds.

use std::collections::BTreeMap;

use gcscope_capture::{
    Argument, Attached, Encoder, End, EndReason, Header, Hit, Loss, Probe, Process, Record, Text,
};
use gcscope_model::{Nanos, Trace};

use crate::support::{decode, only};

pub(super) const PID: u32 = 70;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(i64),
    Words(&'a str),
    Unreadable,
}

pub(super) struct Script {
    encoder: Encoder,
    probes: BTreeMap<(String, usize), u32>,
    texts: BTreeMap<String, u64>,
    hits: u64,
    pub(super) now: u64,
    pub(super) pid: u32,
    pub(super) thread: u32,
}

impl Script {
    pub(super) fn new() -> Self {
        Self::of(&Header::default(), None)
    }

    /// A capture whose first process is recorded from its start.
    pub(super) fn of(header: &Header, version: Option<&str>) -> Self {
        let mut process = Process::new(0, PID);
        (process.from_start, process.version) = (true, version.map(str::to_owned));
        let (encoder, probes, texts) = (Encoder::new(header), BTreeMap::new(), BTreeMap::new());
        let mut script = Self { encoder, probes, texts, hits: 0, now: 0, pid: PID, thread: PID };
        script.push(Record::Process(process));
        script
    }

    pub(super) fn push(&mut self, record: Record) -> &mut Self {
        self.encoder.push(&record);
        self
    }

    pub(super) fn at(&mut self, time: u64) -> &mut Self {
        self.now = time;
        self
    }

    pub(super) fn on(&mut self, thread: u32) -> &mut Self {
        self.thread = thread;
        self
    }

    fn define(&mut self, probe: &str, values: &[Value<'_>]) -> u32 {
        let (key, next) = ((probe.to_owned(), values.len()), self.probes.len() as u32);
        let id = *self.probes.entry(key).or_insert(next);
        if id == next {
            let (provider, name) = probe.split_once(':').unwrap();
            let declare = |value: &Value<'_>| match value {
                Value::Words(_) => Argument::text(),
                _ => Argument::integer(8, true),
            };
            let arguments = values.iter().map(declare).collect();
            self.push(Record::Probe(Probe::new(id, provider, name, arguments)));
        }
        id
    }

    /// Attaches a probe without arguments.
    pub(super) fn attach(&mut self, probe: &str) -> &mut Self {
        let id = self.define(probe, &[]);
        self.push(Record::Attached(Attached::new(self.now * 1000, self.pid, vec![id])))
    }

    pub(super) fn fire(&mut self, probe: &str, numbers: &[i64]) -> &mut Self {
        self.fire_with(probe, &Vec::from_iter(numbers.iter().copied().map(Value::Number)))
    }

    pub(super) fn fire_with(&mut self, probe: &str, values: &[Value<'_>]) -> &mut Self {
        let id = self.define(probe, values);
        let mut hit = Hit::new(self.now * 1000, self.pid, self.thread, id, &[]);
        for value in values {
            hit.push(match *value {
                Value::Number(number) => Some(number.cast_unsigned()),
                Value::Words(text) => Some(self.text(text)),
                Value::Unreadable => None,
            });
        }
        self.hits += 1;
        self.push(Record::Hit(hit))
    }

    fn text(&mut self, text: &str) -> u64 {
        let next = self.texts.len() as u64;
        let id = *self.texts.entry(text.to_owned()).or_insert(next);
        if id == next {
            self.push(Record::Text(Text::new(id, text)));
        }
        id
    }

    pub(super) fn lose(&mut self, since: u64, until: u64, count: u64) -> &mut Self {
        self.push(Record::Loss(Loss::new(since * 1000, until * 1000, None, count)))
    }

    pub(super) fn watermark(&mut self) -> &mut Self {
        self.push(Record::Watermark(self.now * 1000))
    }

    /// All that has been written so far.
    pub(super) fn bytes(&self) -> Vec<u8> {
        self.encoder.bytes().to_vec()
    }

    pub(super) fn end(&mut self) -> Vec<u8> {
        self.push(Record::End(End::new(self.now * 1000, EndReason::Stopped, self.hits))).bytes()
    }

    #[track_caller]
    pub(super) fn trace(&mut self) -> Trace {
        only(decode(self.end()))
    }

    /// An MMTk pause that runs no packets.
    pub(super) fn mmtk_pause(&mut self, start: u64, end: u64) -> &mut Self {
        self.at(start).fire("mmtk:gc_start", &[]).at(end).fire("mmtk:gc_end", &[])
    }
}

/// The start and the end of each pause.
pub(super) fn pauses(trace: &Trace) -> Vec<(Nanos, Nanos)> {
    let intervals = trace.pauses.rows().iter().map(|pause| pause.extent.interval().unwrap());
    intervals.map(|interval| (interval.start / 1000, interval.end / 1000)).collect()
}

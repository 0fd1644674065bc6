//! Chrome's Trace Event Format: JSON with a process for each run and a thread for each track.

use std::io::{self, Write};

use gcscope_model::{MICROSECOND, Nanos, Unit};

use super::canvas::{Canvas, Detail, Event, Label, Track};
use crate::json::{push_integer, push_string};

pub(super) struct Chrome<'a> {
    out: &'a mut dyn Write,
    /// Each label as a JSON string.
    labels: Vec<Vec<u8>>,
    /// The name and the key of the counter that is being drawn.
    counter: (String, &'static str),
    /// The next event, after whatever separates it from the last.
    line: Vec<u8>,
    group: Track,
}

impl<'a> Chrome<'a> {
    pub(super) fn begin(out: &'a mut dyn Write) -> io::Result<Self> {
        out.write_all(b"{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n")?;
        let counter = Default::default();
        Ok(Self { out, labels: Vec::new(), counter, line: Vec::new(), group: Track(0) })
    }

    fn put(&mut self, text: &str) -> &mut Vec<u8> {
        self.line.extend_from_slice(text.as_bytes());
        &mut self.line
    }

    fn put_label(&mut self, label: Label) {
        self.line.extend_from_slice(&self.labels[label.0 as usize - 1]);
    }

    /// The format counts in microseconds, which are written from integers to stay exact.
    fn put_time(&mut self, key: &str, nanos: Nanos) {
        push_integer(self.put(key), nanos / MICROSECOND);
        let digit = |place: Nanos| b'0' + (nanos / place % 10) as u8;
        self.line.extend([b'.', digit(100), digit(10), digit(1)]);
    }

    fn open(&mut self, phase: &str, track: Track) {
        self.put("{\"ph\":\"");
        self.put(phase);
        let group = self.group;
        push_integer(self.put("\",\"pid\":"), group.0);
        push_integer(self.put(",\"tid\":"), track.0);
    }

    /// Ends the event's `args`, and the event.
    fn close(&mut self) -> io::Result<()> {
        self.put("}}");
        self.out.write_all(&self.line)?;
        self.line.clear();
        self.put(",\n");
        Ok(())
    }

    /// Names a process or a thread, and keeps it in its place.
    fn describe(&mut self, kind: &str, track: Track, name: &str) -> io::Result<()> {
        self.open("M", track);
        push_string(self.put(&format!(",\"name\":\"{kind}_name\",\"args\":{{\"name\":")), name);
        self.close()?;
        self.open("M", track);
        self.put(&format!(",\"name\":\"{kind}_sort_index\",\"args\":{{\"sort_index\":{}", track.0));
        self.close()
    }
}

impl Canvas for Chrome<'_> {
    fn label(&mut self, _: Label, text: &str) {
        let mut quoted = Vec::new();
        push_string(&mut quoted, text);
        self.labels.push(quoted);
    }

    fn group(&mut self, group: Track, name: &str) -> io::Result<()> {
        self.group = group;
        self.describe("process", group, name)
    }

    fn track(&mut self, track: Track, name: &str, unit: Option<Unit>) -> io::Result<()> {
        let Some(unit) = unit else { return self.describe("thread", track, name) };
        self.counter = (name.to_owned(), unit.name());
        Ok(())
    }

    fn event(&mut self, event: Event<'_>) -> io::Result<()> {
        self.open(if event.duration.is_some() { "X" } else { "i" }, event.track);
        self.put_time(",\"ts\":", event.time);
        if let Some(duration) = event.duration {
            self.put_time(",\"dur\":", duration);
        }
        self.put(",\"name\":");
        self.put_label(event.name);
        self.put(",\"args\":{");
        for (index, &(key, detail)) in event.details.iter().enumerate() {
            self.put(if index > 0 { "," } else { "" });
            self.put_label(key);
            self.put(":");
            match detail {
                Detail::Integer(integer) => push_integer(&mut self.line, integer),
                Detail::Text(text) => self.put_label(text),
                Detail::Address(address) => _ = self.put(&format!("\"{address:#x}\"")),
            }
        }
        self.close()
    }

    /// A counter belongs to its process, and is known by its name.
    fn count(&mut self, _: Track, time: Nanos, value: i64) -> io::Result<()> {
        self.open("C", self.group);
        self.put_time(",\"ts\":", time);
        self.put(",\"name\":");
        push_string(&mut self.line, &self.counter.0);
        self.put(",\"args\":{");
        push_string(&mut self.line, self.counter.1);
        push_integer(self.put(":"), value);
        self.close()
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")
    }
}

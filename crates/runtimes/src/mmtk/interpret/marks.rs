//! The events that are kept as marks: those that are neither a pause, a packet nor a stage.

use std::io::Write;

use gcscope_model::{
    Attribute, Coverage, DamageKind, GcId, MILLISECOND, Mark, Name, Nanos, Record, StallKind, Value,
};

use super::flags;
use crate::common::run::Writer;
use crate::mmtk::event::{Event, Hit};

/// Far more than bpftrace's `printf` takes.
const MAX_ARGUMENTS: usize = 64;
/// Waking an idle worker takes less.
const SHORTEST_STALL: Nanos = MILLISECOND;
pub(super) const STALL_COVERAGE: Coverage =
    Coverage::Sampled("waits of 1 ms or more by the thread that asked for a final mark");

#[derive(Debug, Default)]
pub(super) struct Marks {
    /// Those of the mark that is being put together.
    attributes: Vec<Attribute>,
    /// Waits for the pause that answers it.
    request: Option<Mark>,
    wrap_up_start: Option<Nanos>,
}

impl Marks {
    pub(super) fn hit(&mut self, hit: &Hit, cycle: Option<GcId>, out: &mut Writer<'_>) {
        let mark = |name| Mark::new(hit.time, name, Some(hit.thread), cycle);
        let name = match hit.event {
            Event::Requested => {
                self.release_request(out);
                self.request = Some(mark(out.intern(b"gc_requested")));
                return;
            }
            Event::PauseStart => {
                if let Some(request) = &mut self.request {
                    (request.cycle, request.pause_delay) = (cycle, Some(hit.time - request.time));
                }
                return self.release_request(out);
            }
            // The pause that answered the request may be among what was lost.
            Event::Lost(_) | Event::PauseEnd => {
                self.wrap_up_start = None;
                return self.release_request(out);
            }
            Event::WrapUpStart => {
                self.wrap_up_start = Some(hit.time);
                return;
            }
            Event::WrapUpEnd => {
                let duration = self.wrap_up_start.take().map(|start| hit.time - start);
                self.add(duration.map(|duration| ("duration_ns", duration)), out);
                out.intern(b"plan_end_of_gc")
            }
            Event::Defrag { defragments, reasons } => {
                self.add([("defragments", i64::from(defragments))], out);
                if let Some((attempts, decision)) = reasons {
                    self.add([("attempts", attempts), ("decision", decision)], out);
                    let bits =
                        Value::Text(out.intern(flags::decision_in_words(decision).as_bytes()));
                    self.attributes.push(Attribute::new(out.intern(b"decision_bits"), bits));
                }
                out.intern(b"immix_defrag")
            }
            Event::Detail(detail, arguments) => {
                self.add(detail.figures(arguments), out);
                out.intern(detail.probe.as_bytes())
            }
            Event::Argument(value) => return self.add_argument(value, out),
            Event::Extension { name, phase } => {
                self.attributes.push(Attribute::new(out.intern(b"phase"), Value::Text(phase)));
                name
            }
            _ => return,
        };
        out.push(Record::Mark(mark(name), &self.attributes));
        self.attributes.clear();
    }

    /// A final mark starts at `time`. It had to wait for the workers to finish marking, and so had
    /// the thread that asked for it.
    pub(super) fn stall_until(&self, time: Nanos, out: &mut Writer<'_>) {
        let Some(Mark { time: asked, thread: Some(thread), .. }) = self.request else { return };
        if time - asked >= SHORTEST_STALL {
            out.stall(StallKind::Allocation, time - asked, format!("thread {thread}").as_bytes());
        }
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        self.release_request(out);
    }

    fn release_request(&mut self, out: &mut Writer<'_>) {
        if let Some(request) = self.request.take() {
            out.push(Record::Mark(request, &[]));
        }
    }

    fn add(
        &mut self,
        figures: impl IntoIterator<Item = (&'static str, i64)>,
        out: &mut Writer<'_>,
    ) {
        for (key, value) in figures {
            self.attributes.push(Attribute::new(out.intern(key.as_bytes()), Value::Integer(value)));
        }
    }

    fn add_argument(&mut self, value: Value, out: &mut Writer<'_>) {
        if self.attributes.len() == MAX_ARGUMENTS {
            return out.damage(DamageKind::UnreadableRecord, 1);
        }
        let key = numbered("arg", self.attributes.len() as i64, out);
        self.attributes.push(Attribute::new(key, value));
    }
}

/// The name that is a short `prefix` and then `number`, made without allocating.
pub(super) fn numbered(prefix: &str, number: i64, out: &mut Writer<'_>) -> Name {
    let mut text = std::io::Cursor::new([0; 48]);
    // Only a longer prefix could fail to fit, and would be cut.
    let _ = write!(text, "{prefix}{number}");
    out.intern(&text.get_ref()[..text.position() as usize])
}

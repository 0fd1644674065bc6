//! Perfetto's protobuf trace, written one packet at a time.
//!
//! The modules below hold the numbers of the fields and values that we use, under the names that
//! they have in Perfetto's `perfetto_trace.proto`.

use std::io::{self, Write};

use gcscope_model::{Nanos, Unit};

use super::canvas::{Canvas, Detail, Event, Label, Track};
use super::protobuf::Message;

mod trace {
    pub(super) const PACKET: u32 = 1;
}

mod trace_packet {
    pub(super) const TIMESTAMP: u32 = 8;
    pub(super) const TRUSTED_PACKET_SEQUENCE_ID: u32 = 10;
    pub(super) const TRACK_EVENT: u32 = 11;
    pub(super) const INTERNED_DATA: u32 = 12;
    pub(super) const SEQUENCE_FLAGS: u32 = 13;
    pub(super) const TRACK_DESCRIPTOR: u32 = 60;

    pub(super) const SEQ_INCREMENTAL_STATE_CLEARED: u32 = 1;
    pub(super) const SEQ_NEEDS_INCREMENTAL_STATE: u32 = 2;
}

mod track_event {
    pub(super) const DEBUG_ANNOTATIONS: u32 = 4;
    pub(super) const TYPE: u32 = 9;
    pub(super) const NAME_IID: u32 = 10;
    pub(super) const TRACK_UUID: u32 = 11;
    pub(super) const COUNTER_VALUE: u32 = 30;

    pub(super) const TYPE_SLICE_BEGIN: u32 = 1;
    pub(super) const TYPE_SLICE_END: u32 = 2;
    pub(super) const TYPE_INSTANT: u32 = 3;
    pub(super) const TYPE_COUNTER: u32 = 4;
}

mod debug_annotation {
    pub(super) const NAME_IID: u32 = 1;
    pub(super) const INT_VALUE: u32 = 4;
    pub(super) const POINTER_VALUE: u32 = 7;
    pub(super) const STRING_VALUE_IID: u32 = 17;
}

mod interned_data {
    /// `event_names`, `debug_annotation_names` and `debug_annotation_string_values`.
    pub(super) const TABLES: [u32; 3] = [2, 3, 29];
    /// The entries of all three have these fields.
    pub(super) const IID: u32 = 1;
    pub(super) const TEXT: u32 = 2;
}

mod track_descriptor {
    pub(super) const UUID: u32 = 1;
    pub(super) const NAME: u32 = 2;
    pub(super) const PARENT_UUID: u32 = 5;
    pub(super) const COUNTER: u32 = 8;
    pub(super) const CHILD_ORDERING: u32 = 11;
    pub(super) const SIBLING_ORDER_RANK: u32 = 12;

    pub(super) const EXPLICIT: u32 = 3;
}

mod counter_descriptor {
    pub(super) const UNIT: u32 = 3;

    pub(super) const UNIT_TIME_NS: u32 = 1;
    pub(super) const UNIT_COUNT: u32 = 2;
    pub(super) const UNIT_SIZE_BYTES: u32 = 3;
}

/// All packets are of this one sequence.
const SEQUENCE: u32 = 1;
const BYTES_A_WRITE: usize = 256 << 10;

pub(super) struct Perfetto<'a> {
    out: &'a mut dyn Write,
    unwritten: Message,
    /// The entries of the labels that the next packet defines.
    labels: Vec<Message>,
    flags: u32,
    group: Track,
}

impl<'a> Perfetto<'a> {
    pub(super) fn new(out: &'a mut dyn Write) -> Self {
        let flags = trace_packet::SEQ_INCREMENTAL_STATE_CLEARED;
        Self { out, unwritten: Message::default(), labels: Vec::new(), flags, group: Track(0) }
    }

    #[inline]
    fn send_event(&mut self, time: Nanos, fill: impl FnOnce(&mut Message)) -> io::Result<()> {
        self.unwritten.message(trace::PACKET, |packet| {
            packet
                .integer(trace_packet::TIMESTAMP, time.unsigned_abs())
                .integer(trace_packet::TRUSTED_PACKET_SEQUENCE_ID, SEQUENCE)
                .message(trace_packet::TRACK_EVENT, fill);
            add_state(packet, &mut self.labels, &mut self.flags);
        });
        if self.unwritten.0.len() < BYTES_A_WRITE { Ok(()) } else { self.finish() }
    }

    fn describe(&mut self, track: Track, name: &str, fill: impl FnOnce(&mut Message)) {
        self.unwritten.message(trace::PACKET, |packet| {
            packet.integer(trace_packet::TRUSTED_PACKET_SEQUENCE_ID, SEQUENCE);
            add_state(packet, &mut self.labels, &mut self.flags);
            packet.message(trace_packet::TRACK_DESCRIPTOR, |descriptor| {
                descriptor.integer(track_descriptor::UUID, track.0);
                fill(descriptor.bytes(track_descriptor::NAME, name.as_bytes()));
            });
        });
    }
}

/// Defines the new `labels`, and says whether the packet needs those of earlier ones.
#[inline(always)]
fn add_state(packet: &mut Message, labels: &mut Vec<Message>, flags: &mut u32) {
    if !labels.is_empty() {
        define(packet, std::mem::take(labels));
    }
    let flags = std::mem::replace(flags, trace_packet::SEQ_NEEDS_INCREMENTAL_STATE);
    packet.integer(trace_packet::SEQUENCE_FLAGS, flags);
}

#[cold]
fn define(packet: &mut Message, labels: Vec<Message>) {
    packet.message(trace_packet::INTERNED_DATA, |data| {
        for table in interned_data::TABLES {
            labels.iter().for_each(|entry| _ = data.bytes(table, &entry.0));
        }
    });
}

#[inline]
fn annotate(annotation: &mut Message, (key, detail): (Label, Detail)) {
    annotation.integer(debug_annotation::NAME_IID, key.0);
    match detail {
        Detail::Integer(integer) => annotation.signed(debug_annotation::INT_VALUE, integer),
        Detail::Text(text) => annotation.integer(debug_annotation::STRING_VALUE_IID, text.0),
        Detail::Address(address) => annotation.integer(debug_annotation::POINTER_VALUE, address),
    };
}

impl Canvas for Perfetto<'_> {
    fn label(&mut self, label: Label, text: &str) {
        let mut entry = Message::default();
        entry.integer(interned_data::IID, label.0).bytes(interned_data::TEXT, text.as_bytes());
        self.labels.push(entry);
    }

    fn group(&mut self, group: Track, name: &str) -> io::Result<()> {
        self.group = group;
        self.describe(group, name, |descriptor| {
            descriptor.integer(track_descriptor::CHILD_ORDERING, track_descriptor::EXPLICIT);
        });
        Ok(())
    }

    fn track(&mut self, track: Track, name: &str, unit: Option<Unit>) -> io::Result<()> {
        let group = self.group;
        self.describe(track, name, |descriptor| {
            descriptor.integer(track_descriptor::PARENT_UUID, group.0);
            if let Some(unit) = unit {
                let unit = match unit {
                    Unit::Bytes => counter_descriptor::UNIT_SIZE_BYTES,
                    Unit::Nanoseconds => counter_descriptor::UNIT_TIME_NS,
                    _ => counter_descriptor::UNIT_COUNT,
                };
                descriptor.message(track_descriptor::COUNTER, |counter| {
                    counter.integer(counter_descriptor::UNIT, unit);
                });
            }
            descriptor.integer(track_descriptor::SIBLING_ORDER_RANK, track.0);
        });
        Ok(())
    }

    /// A slice's end is written at once, before the slices inside it: Perfetto sorts by time.
    fn event(&mut self, event: Event<'_>) -> io::Result<()> {
        use track_event::*;
        self.send_event(event.time, |begin| {
            for &detail in event.details {
                begin.message(DEBUG_ANNOTATIONS, |annotation| annotate(annotation, detail));
            }
            let kind = if event.duration.is_some() { TYPE_SLICE_BEGIN } else { TYPE_INSTANT };
            begin.integer(TYPE, kind).integer(NAME_IID, event.name.0);
            begin.integer(TRACK_UUID, event.track.0);
        })?;
        let Some(duration) = event.duration else { return Ok(()) };
        self.send_event(event.time + duration, |end| {
            end.integer(TYPE, TYPE_SLICE_END).integer(TRACK_UUID, event.track.0);
        })
    }

    fn count(&mut self, counter: Track, time: Nanos, value: i64) -> io::Result<()> {
        use track_event::*;
        self.send_event(time, |event| {
            event.integer(TYPE, TYPE_COUNTER).integer(TRACK_UUID, counter.0);
            event.signed(COUNTER_VALUE, value);
        })
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.write_all(&self.unwritten.0).map(|()| self.unwritten.0.clear())
    }
}

//! Perfetto's protobuf trace, written one packet at a time.

use std::io::{self, Write};

use gcscope_model::Nanos;
use prost::Message;

use self::proto::{
    CounterDescriptor, DebugAnnotation, Interned, InternedData, TracePacket, TrackDescriptor,
    TrackEvent,
};
use super::canvas::{Canvas, Detail, Event, Label, Track, Unit};

/// The fields that we use of the messages in Perfetto's `perfetto_trace.proto`.
mod proto {
    /// Begins each member of `Trace.packet`: field 1, with a length.
    pub(super) const PACKET_TAG: u8 = 1 << 3 | 2;

    pub(super) const STATE_CLEARED: u32 = 1;
    pub(super) const NEEDS_STATE: u32 = 2;

    pub(super) const SLICE_BEGIN: i32 = 1;
    pub(super) const SLICE_END: i32 = 2;
    pub(super) const INSTANT: i32 = 3;
    pub(super) const COUNTER: i32 = 4;

    pub(super) const ORDER_BY_RANK: i32 = 3;
    pub(super) const UNIT_NANOSECONDS: i32 = 1;
    pub(super) const UNIT_BYTES: i32 = 3;

    #[derive(prost::Message)]
    pub(super) struct TracePacket {
        #[prost(uint64, optional, tag = "8")]
        pub(super) timestamp: Option<u64>,
        #[prost(uint32, tag = "10")]
        pub(super) trusted_packet_sequence_id: u32,
        #[prost(message, optional, tag = "11")]
        pub(super) track_event: Option<TrackEvent>,
        #[prost(message, optional, tag = "12")]
        pub(super) interned_data: Option<InternedData>,
        #[prost(uint32, tag = "13")]
        pub(super) sequence_flags: u32,
        #[prost(message, optional, tag = "60")]
        pub(super) track_descriptor: Option<TrackDescriptor>,
    }

    #[derive(prost::Message)]
    pub(super) struct TrackEvent {
        #[prost(message, repeated, tag = "4")]
        pub(super) debug_annotations: Vec<DebugAnnotation>,
        #[prost(int32, tag = "9")]
        pub(super) r#type: i32,
        #[prost(uint32, tag = "10")]
        pub(super) name_iid: u32,
        #[prost(uint32, tag = "11")]
        pub(super) track_uuid: u32,
        #[prost(int64, optional, tag = "30")]
        pub(super) counter_value: Option<i64>,
    }

    #[derive(prost::Message)]
    pub(super) struct DebugAnnotation {
        #[prost(uint32, tag = "1")]
        pub(super) name_iid: u32,
        #[prost(int64, optional, tag = "4")]
        pub(super) int_value: Option<i64>,
        #[prost(uint32, tag = "17")]
        pub(super) string_value_iid: u32,
    }

    #[derive(prost::Message)]
    pub(super) struct InternedData {
        #[prost(message, repeated, tag = "2")]
        pub(super) event_names: Vec<Interned>,
        #[prost(message, repeated, tag = "3")]
        pub(super) debug_annotation_names: Vec<Interned>,
        #[prost(message, repeated, tag = "29")]
        pub(super) debug_annotation_string_values: Vec<Interned>,
    }

    /// The shape that `EventName`, `DebugAnnotationName` and `InternedString` share.
    #[derive(Clone, prost::Message)]
    pub(super) struct Interned {
        #[prost(uint32, tag = "1")]
        pub(super) iid: u32,
        #[prost(string, required, tag = "2")]
        pub(super) text: String,
    }

    #[derive(prost::Message)]
    pub(super) struct TrackDescriptor {
        #[prost(uint32, tag = "1")]
        pub(super) uuid: u32,
        #[prost(string, tag = "2")]
        pub(super) name: String,
        #[prost(uint32, tag = "5")]
        pub(super) parent_uuid: u32,
        #[prost(message, optional, tag = "8")]
        pub(super) counter: Option<CounterDescriptor>,
        #[prost(int32, tag = "11")]
        pub(super) child_ordering: i32,
        #[prost(uint32, tag = "12")]
        pub(super) sibling_order_rank: u32,
    }

    #[derive(prost::Message)]
    pub(super) struct CounterDescriptor {
        #[prost(int32, tag = "3")]
        pub(super) unit: i32,
    }
}

pub(super) struct Perfetto<'a> {
    out: &'a mut dyn Write,
    /// The next packet. It and `bytes` are used over and over, so an event allocates nothing.
    packet: TracePacket,
    bytes: Vec<u8>,
    group: Track,
}

impl<'a> Perfetto<'a> {
    pub(super) fn new(out: &'a mut dyn Write) -> Self {
        let packet = TracePacket {
            trusted_packet_sequence_id: 1,
            sequence_flags: proto::STATE_CLEARED,
            ..Default::default()
        };
        Self { out, packet, bytes: Vec::new(), group: Track(0) }
    }

    fn send(&mut self) -> io::Result<()> {
        self.bytes.clear();
        self.bytes.push(proto::PACKET_TAG);
        self.packet.encode_length_delimited(&mut self.bytes)?;
        (self.packet.interned_data, self.packet.sequence_flags) = (None, proto::NEEDS_STATE);
        self.out.write_all(&self.bytes)
    }

    fn describe(&mut self, track: TrackDescriptor) -> io::Result<()> {
        let packet = &mut self.packet;
        (packet.timestamp, packet.track_event, packet.track_descriptor) = (None, None, Some(track));
        self.send().inspect(|()| self.packet.track_descriptor = None)
    }

    /// Makes the next packet an event with nothing else to it yet.
    fn begin_event(&mut self, track: Track, time: Nanos, kind: i32) -> &mut TrackEvent {
        self.packet.timestamp = Some(time.unsigned_abs());
        let event = self.packet.track_event.get_or_insert_default();
        event.clear();
        (event.track_uuid, event.r#type) = (track.0, kind);
        event
    }
}

impl Canvas for Perfetto<'_> {
    fn label(&mut self, label: Label, text: &str) {
        let entry = Interned { iid: label.0, text: text.to_owned() };
        let tables: &mut InternedData = self.packet.interned_data.get_or_insert_default();
        tables.event_names.push(entry.clone());
        tables.debug_annotation_names.push(entry.clone());
        tables.debug_annotation_string_values.push(entry);
    }

    fn group(&mut self, group: Track, name: &str) -> io::Result<()> {
        self.group = group;
        self.describe(TrackDescriptor {
            uuid: group.0,
            name: name.to_owned(),
            child_ordering: proto::ORDER_BY_RANK,
            ..Default::default()
        })
    }

    fn track(&mut self, track: Track, name: &str, unit: Option<Unit>) -> io::Result<()> {
        let unit = unit.map(|unit| match unit {
            Unit::Bytes => proto::UNIT_BYTES,
            Unit::Nanoseconds => proto::UNIT_NANOSECONDS,
        });
        self.describe(TrackDescriptor {
            uuid: track.0,
            name: name.to_owned(),
            parent_uuid: self.group.0,
            counter: unit.map(|unit| CounterDescriptor { unit }),
            sibling_order_rank: track.0,
            ..Default::default()
        })
    }

    /// A slice's end is written at once, before the slices inside it: Perfetto sorts by time.
    fn event(&mut self, event: Event<'_>) -> io::Result<()> {
        let kind = if event.duration.is_some() { proto::SLICE_BEGIN } else { proto::INSTANT };
        let begin = self.begin_event(event.track, event.time, kind);
        begin.name_iid = event.name.0;
        begin.debug_annotations.extend(event.details.iter().map(|&(key, detail)| {
            let (int_value, string_value_iid) = match detail {
                Detail::Integer(integer) => (Some(integer), 0),
                Detail::Text(text) => (None, text.0),
            };
            DebugAnnotation { name_iid: key.0, int_value, string_value_iid }
        }));
        self.send()?;
        let Some(duration) = event.duration else { return Ok(()) };
        self.begin_event(event.track, event.time + duration, proto::SLICE_END);
        self.send()
    }

    fn count(&mut self, counter: Track, time: Nanos, value: i64) -> io::Result<()> {
        self.begin_event(counter, time, proto::COUNTER).counter_value = Some(value);
        self.send()
    }

    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

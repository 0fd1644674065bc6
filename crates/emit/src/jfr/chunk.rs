//! Wraps events in a chunk that can be read on its own.

use super::encode;
use super::types::{ANNOTATIONS, Content, EVENTS, Fields, Type, VALUES};

const HEADER_LENGTH: usize = 68;
const METADATA: u64 = 0;
const CONSTANT_POOLS: u64 = 1;
const TICKS_A_SECOND: u64 = 1_000_000_000;
const COMPRESSED_INTEGERS: u32 = 1;

/// The time that a chunk covers, in nanoseconds.
pub(super) struct Extent {
    pub(super) unix_start: u64,
    pub(super) start: u64,
    pub(super) duration: u64,
}

pub(super) fn write(out: &mut Vec<u8>, extent: &Extent, events: &[u8], metadata: &[u8]) {
    // Start, duration, distance to the pools before, purpose and count: texts are all in line.
    let mut pools = Vec::new();
    encode::event(&mut pools, CONSTANT_POOLS, |out| out.extend([0; 5]));
    let pools_offset = HEADER_LENGTH + events.len();
    let metadata_offset = pools_offset + pools.len();
    let places = [metadata_offset + metadata.len(), pools_offset, metadata_offset];
    let times = [extent.unix_start, extent.duration, extent.start, TICKS_A_SECOND];

    // Version 2.0 is read by every JDK from 8 on.
    out.extend(b"FLR\0\0\x02\0\0");
    out.extend(
        places.map(|place| place as u64).into_iter().chain(times).flat_map(u64::to_be_bytes),
    );
    out.extend(COMPRESSED_INTEGERS.to_be_bytes());
    for part in [events, &pools, metadata] {
        out.extend_from_slice(part);
    }
}

/// The event that describes all types, for a zone `utc_offset` seconds ahead of UTC.
pub(super) fn metadata(utc_offset: i64) -> Vec<u8> {
    let mut tree = Tree::default();
    tree.element("root", &[], 2);
    tree.element("metadata", &[], EVENTS.len() + VALUES.len() + ANNOTATIONS.len());
    let families = [
        (VALUES, None),
        (ANNOTATIONS, Some("java.lang.annotation.Annotation")),
        (EVENTS, Some("jdk.jfr.Event")),
    ];
    for (types, parent) in families {
        types.iter().for_each(|&(of, name, fields)| tree.class(of, name, parent, fields));
    }
    tree.element("region", &[("locale", "en"), ("gmtOffset", &(utc_offset * 1000).to_string())], 0);

    let mut out = Vec::new();
    encode::event(&mut out, METADATA, |out| {
        // Start, duration and serial number.
        out.extend([0, 0, 1]);
        encode::number(out, tree.texts.len() as u64);
        tree.texts.iter().for_each(|text| encode::text(out, text));
        out.extend(&tree.elements);
    });
    out
}

/// Elements in document order, whose texts are indexes into a table.
#[derive(Default)]
struct Tree {
    texts: Vec<String>,
    elements: Vec<u8>,
}

impl Tree {
    fn class(&mut self, of: Type, name: &str, parent: Option<&str>, fields: Fields) {
        let is_unit = matches!(of, Type::Timestamp | Type::Timespan | Type::DataAmount);
        let own_id = id(of);
        let mut attributes = vec![("id", own_id.as_str()), ("name", name)];
        attributes.extend(parent.map(|parent| ("superType", parent)));
        self.element("class", &attributes, fields.len() + usize::from(is_unit));
        for &(name, content) in fields {
            match content {
                Content::Plain(of) => {
                    self.element("field", &[("name", name), ("class", &id(of))], 0)
                }
                Content::Measure(by, unit) => {
                    self.element("field", &[("name", name), ("class", &id(Type::Long))], 1);
                    self.element("annotation", &[("class", &id(by)), ("value", unit)], 0);
                }
            }
        }
        if is_unit {
            self.element("annotation", &[("class", &id(Type::Unit))], 0);
        }
    }

    /// Begins an element that holds the next `children`.
    fn element(&mut self, tag: &str, attributes: &[(&str, &str)], children: usize) {
        self.text(tag);
        encode::number(&mut self.elements, attributes.len() as u64);
        for (key, value) in attributes {
            self.text(key);
            self.text(value);
        }
        encode::number(&mut self.elements, children as u64);
    }

    fn text(&mut self, text: &str) {
        let index = self.texts.iter().position(|known| known == text).unwrap_or_else(|| {
            self.texts.push(text.to_owned());
            self.texts.len() - 1
        });
        encode::number(&mut self.elements, index as u64);
    }
}

fn id(of: Type) -> String {
    (of as u64).to_string()
}

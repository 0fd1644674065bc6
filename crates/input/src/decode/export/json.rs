//! Finds the records in JSON of any shape: each element of an array may be one, and so may the
//! whole value. They are handed on as they are parsed, so a cut file gives those before the cut.

use std::fmt;
use std::io::{self, BufRead};

use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::fields::{Field, Layout, Role, role_of};
use super::{Each, Meter, Metered};

/// More fields than this of one record are passed over.
const MAX_FIELDS: usize = 1024;
const LONGEST_PATH: usize = 256;
/// What the cells of a row are if nothing names them, as in Loki's.
const UNNAMED_COLUMNS: [&str; 2] = ["timestamp", "line"];

fn begins_value(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"', ..]),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b'"', ..]),
        _ => false,
    }
}

/// Whether `head` begins with JSON that is more than one short line.
pub(super) fn begins_document(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    begins_value(head)
        && serde_json::from_slice::<serde_json::Value>(first_line)
            .map_or_else(|error| error.is_eof(), |value| value.is_array())
}

/// Gives `each` the messages in `line`. Returns false if it has none.
pub(crate) fn entries_of_line(line: &[u8], layout: &mut Layout, each: Each<'_>) -> bool {
    if !line.starts_with(b"{") || !begins_value(line) {
        return false;
    }
    let (meter, text, mut found) = (Meter::default(), String::from_utf8_lossy(line), false);
    let each: Each<'_> = &mut |entry, line| {
        found = true;
        each(entry, line)
    };
    // What is not JSON after all is read as plain text.
    let _ = Walk::new(layout, &meter, each).record(&mut serde_json::Deserializer::from_str(&text));
    found
}

/// Reads values up to the end of `text`, or to something that is none.
pub(super) fn read(
    text: &mut impl BufRead,
    mut layout: Layout,
    meter: &Meter,
    each: Each<'_>,
) -> io::Result<()> {
    let mut walk = Walk::new(&mut layout, meter, each);
    loop {
        let next = text.fill_buf()?;
        let spaces = next.len() - next.trim_ascii_start().len();
        if spaces > 0 {
            io::copy(
                &mut Metered(io::Read::take(&mut *text, spaces as u64), meter),
                &mut io::sink(),
            )?;
        } else if begins_value(next) {
            let mut parser = serde_json::Deserializer::from_reader(Metered(&mut *text, meter));
            walk.record(&mut parser).map_err(|error| match error.is_io() {
                true => error.into(),
                false if error.is_eof() => io::Error::other("the JSON is cut short"),
                false => io::Error::other(format!("the JSON is broken at line {}", meter.line())),
            })?;
        } else {
            return Ok(());
        }
    }
}

struct Walk<'a> {
    layout: &'a mut Layout,
    meter: &'a Meter,
    each: Each<'a>,
    /// Of the record being read, after those of the records around it.
    fields: Vec<Field>,
    /// The keys that lead from the record to the value being read.
    path: String,
    /// The names of the cells of rows, where the document lists them.
    columns: Vec<String>,
}

/// What a value turned out to be.
enum Value {
    Text(String),
    Number(u64),
    /// An object such as `{"field": "@message", "value": "..."}`, which is one field of a record.
    Pair,
    /// An object with this `name`, as describes a column.
    Named(String),
    Other,
}

impl<'a> Walk<'a> {
    fn new(layout: &'a mut Layout, meter: &'a Meter, each: Each<'a>) -> Self {
        Self { layout, meter, each, fields: Vec::new(), path: String::new(), columns: Vec::new() }
    }

    /// Reads a value that may be a record.
    fn record<'de, D: Deserializer<'de>>(&mut self, value: D) -> Result<Value, D::Error> {
        let (own, outer_path) = (self.fields.len(), std::mem::take(&mut self.path));
        let value =
            value.deserialize_any(Node { walk: self, may_be_row: !outer_path.is_empty() })?;
        self.path = outer_path;
        if !matches!(value, Value::Pair) {
            self.end_record(own);
        }
        Ok(value)
    }

    fn end_record(&mut self, own: usize) {
        if let Some((entry, line)) = self.layout.entry(&self.fields, own) {
            (self.each)(entry, line);
        }
        self.fields.truncate(own);
        self.meter.end_record();
    }

    fn keep(&mut self, name: Option<&str>, text: String) {
        if self.fields.len() < MAX_FIELDS {
            let (place, path) = (self.fields.len(), name.unwrap_or(&self.path));
            self.fields.push(self.layout.field(place, path, text, self.meter.line()));
        }
    }
}

/// Reads an element of an array.
struct Element<'w, 'a>(&'w mut Walk<'a>);

impl<'de> DeserializeSeed<'de> for Element<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Value, D::Error> {
        self.0.record(value)
    }
}

/// Reads any value, and keeps the fields inside it.
struct Node<'w, 'a> {
    walk: &'w mut Walk<'a>,
    /// It lies directly in a named array.
    may_be_row: bool,
}

impl<'de> DeserializeSeed<'de> for Node<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Value, D::Error> {
        value.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_, '_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Text(format!("{number:.6}")))
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Value, E> {
        Ok(Value::Other)
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Value, E> {
        Ok(Value::Other)
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Other)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Value, M::Error> {
        let (walk, mut named, mut is_pair, mut column) = (self.walk, None, false, None);
        let (length, is_element) = (walk.path.len(), walk.path.is_empty());
        while let Some(key) = map.next_key::<String>()? {
            let pair: Option<String> = named.take().filter(|_| key == "value");
            is_pair |= pair.is_some();
            let name = pair.as_ref().unwrap_or(&key).as_str();
            // OpenTelemetry wraps each value in its type.
            if name != "stringValue" && length + name.len() < LONGEST_PATH {
                walk.path.extend([if is_element { "" } else { "." }, name]);
            }
            match map.next_value_seed(Node { walk, may_be_row: false })? {
                Value::Text(text) if is_element && (key == "field" || key == "key") => {
                    named = Some(text)
                }
                Value::Text(text) if is_element && key == "name" => column = Some(text),
                Value::Text(text) => walk.keep(None, text),
                Value::Number(number) => walk.keep(None, number.to_string()),
                _ => {}
            }
            walk.path.truncate(length);
        }
        Ok(if is_pair { Value::Pair } else { column.map_or(Value::Other, Value::Named) })
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Value, S::Error> {
        let (walk, mut bytes) = (self.walk, Vec::new());
        let key = walk.path.rsplit('.').next().unwrap_or_default();
        let lists_columns = ["columns", "fields"].contains(&key);
        let lists_lines = ["", "lines", "logs", "messages"].contains(&key);
        let is_message = role_of(key).is_some_and(|(role, _)| role == Role::Message);
        if lists_columns {
            walk.columns.clear();
        }
        for index in 0.. {
            let Some(item) = items.next_element_seed(Element(walk))? else { break };
            let text = match item {
                Value::Text(text) => text,
                // journald gives a message with colour codes as its bytes.
                Value::Number(byte)
                    if is_message && bytes.len() < super::LONGEST_RECORD as usize =>
                {
                    bytes.push(byte as u8);
                    continue;
                }
                Value::Number(number) => number.to_string(),
                Value::Named(name) if lists_columns => name,
                _ => continue,
            };
            if self.may_be_row {
                let unnamed = UNNAMED_COLUMNS.get(index).copied().unwrap_or_default();
                let column = walk.columns.get(index).map_or(unnamed, String::as_str).to_owned();
                walk.keep(Some(&column), text);
            } else if lists_lines {
                let own = walk.fields.len();
                walk.keep(Some("line"), text);
                walk.end_record(own);
            } else if lists_columns && index < MAX_FIELDS {
                walk.columns.push(text);
            } else {
                walk.keep(None, text);
            }
        }
        let text = (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned());
        Ok(text.map_or(Value::Other, Value::Text))
    }
}

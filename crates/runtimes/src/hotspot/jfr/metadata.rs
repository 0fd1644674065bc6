//! The event in which a chunk describes the layout of all the others.

use std::borrow::Cow;
use std::collections::HashMap;

use super::bytes::{Bytes, Stored};
use super::fields::Places;
use super::kind::Kind;
use super::named::is_usual_worker_phase;

/// Real descriptions go five deep: root, metadata, class, field, annotation.
const DEEPEST: usize = 16;
/// Of strings, and of elements. A JDK has a few thousand of each.
const MAX_ITEMS: usize = 1 << 20;
/// The JDK numbers its own event types from 2, in JDK 8 and 11 up to a few hundred.
const SMALL_IDS: usize = 1024;
const SECONDS_A_DAY: i64 = 86_400;

/// How the values of a type are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Integer,
    /// This many bytes.
    Fixed(usize),
    String,
    Struct,
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) type_id: i64,
    /// The type's place in [`Metadata::types`], if it is described.
    pub(super) type_index: Option<usize>,
    /// It holds the key of a constant rather than the value.
    pub(super) pooled: bool,
    pub(super) is_array: bool,
}

#[derive(Debug)]
pub(super) struct Type {
    pub(super) name: String,
    pub(super) shape: Shape,
    pub(super) fields: Vec<Field>,
    /// How many of the first fields are stored as one integer each.
    pub(super) leading_integers: usize,
    pub(super) places: Places,
    pub(super) kind: Option<Kind>,
    pub(super) is_usual_worker_phase: bool,
}

#[derive(Debug, Default)]
pub(super) struct Metadata {
    pub(super) types: Vec<Type>,
    by_id: HashMap<i64, usize>,
    /// Finds the types of most events without hashing.
    by_small_id: Vec<Option<usize>>,
    pub(super) string_id: Option<i64>,
    /// Seconds east of UTC.
    pub(super) utc_offset: Option<i32>,
}

/// A description has more items or levels than are read.
#[derive(Debug)]
pub(super) struct TooLarge;

impl Metadata {
    /// `None` if it is malformed.
    pub(super) fn parse(content: Bytes<'_>) -> Result<Option<Self>, TooLarge> {
        let mut is_too_large = false;
        let metadata = Self::read(content, &mut is_too_large);
        if is_too_large { Err(TooLarge) } else { Ok(metadata) }
    }

    fn read(mut content: Bytes<'_>, is_too_large: &mut bool) -> Option<Self> {
        // Start, duration and serial number.
        (0..3).try_for_each(|_| content.integer().map(drop))?;
        let count = content.count()?;
        if count > MAX_ITEMS {
            *is_too_large = true;
            return None;
        }
        let strings = (0..count).map(|_| match content.string()? {
            Stored::Text(text) => Some(text),
            Stored::Null | Stored::Pooled(_) => Some(Cow::Borrowed("")),
        });
        let strings = strings.collect::<Option<Vec<_>>>()?;
        let mut parser = Parser {
            content,
            strings: &strings,
            metadata: Self::default(),
            elements: 0,
            is_too_large,
        };
        parser.element(0)?;
        let mut metadata = parser.metadata;
        for field in metadata.types.iter_mut().flat_map(|found| &mut found.fields) {
            field.type_index = metadata.by_id.get(&field.type_id).copied();
        }
        let shapes: Vec<_> = metadata.types.iter().map(|found| found.shape).collect();
        let is_integer = |field: &&Field| {
            let shape = field.type_index.map(|index| shapes[index]);
            !field.is_array && (field.pooled || shape == Some(Shape::Integer))
        };
        for found in &mut metadata.types {
            found.leading_integers = found.fields.iter().take_while(is_integer).count();
            found.places = Places::of(found);
            let last = found.fields.last().filter(|field| !field.is_array);
            let last_shape = last.and_then(|field| Some(shapes[field.type_index?]));
            found.is_usual_worker_phase =
                is_usual_worker_phase(found, last_shape == Some(Shape::String));
        }
        metadata.by_small_id =
            (0..SMALL_IDS as i64).map(|id| metadata.by_id.get(&id).copied()).collect();
        (!metadata.types.is_empty()).then_some(metadata)
    }

    #[inline]
    pub(super) fn get(&self, id: i64) -> Option<&Type> {
        let index = match usize::try_from(id).ok().and_then(|id| self.by_small_id.get(id)) {
            Some(&index) => index?,
            None => *self.by_id.get(&id)?,
        };
        Some(&self.types[index])
    }
}

/// The attributes that matter, of any kind of element.
#[derive(Default)]
struct Attributes<'a> {
    name: &'a str,
    id: Option<i64>,
    class: Option<i64>,
    pooled: bool,
    is_array: bool,
    zone_millis: Option<i64>,
    summer_millis: Option<i64>,
}

struct Parser<'a> {
    content: Bytes<'a>,
    strings: &'a [Cow<'a, str>],
    metadata: Metadata,
    elements: usize,
    is_too_large: &'a mut bool,
}

impl<'a> Parser<'a> {
    /// Reads an element and all inside it. Returns it if it is a field.
    fn element(&mut self, depth: usize) -> Option<Option<Field>> {
        self.elements += 1;
        *self.is_too_large = depth == DEEPEST || self.elements > MAX_ITEMS;
        let tag = self.string().filter(|_| !*self.is_too_large)?;
        let attributes = self.attributes()?;
        let mut fields = Vec::new();
        for _ in 0..self.content.count()? {
            fields.extend(self.element(depth + 1)?);
        }
        let Attributes { name, pooled, is_array, .. } = attributes;
        match tag {
            "field" => {
                let (name, type_id) = (name.to_owned(), attributes.class?);
                return Some(Some(Field { name, type_id, type_index: None, pooled, is_array }));
            }
            "class" => self.add_type(attributes.id?, name, fields),
            "region" => self.metadata.utc_offset = utc_offset(&attributes),
            _ => {}
        }
        Some(None)
    }

    fn attributes(&mut self) -> Option<Attributes<'a>> {
        let mut found = Attributes::default();
        for _ in 0..self.content.count()? {
            let (key, value) = (self.string()?, self.string()?);
            match key {
                "name" => found.name = value,
                "id" => found.id = value.parse().ok(),
                "class" => found.class = value.parse().ok(),
                "constantPool" => found.pooled = value == "true",
                "dimension" => found.is_array = value != "0",
                "gmtOffset" => found.zone_millis = value.parse().ok(),
                "dst" => found.summer_millis = value.parse().ok(),
                _ => {}
            }
        }
        Some(found)
    }

    /// An entry of the string table. One far longer than any name reads as empty, so that many
    /// references to it cost no more than their own bytes.
    fn string(&mut self) -> Option<&'a str> {
        const LONGEST: usize = 128;
        let text = self.strings.get(usize::try_from(self.content.integer()?).ok()?)?;
        Some(if text.len() <= LONGEST { text } else { "" })
    }

    fn add_type(&mut self, id: i64, name: &str, fields: Vec<Field>) {
        let shape = match name {
            "long" | "int" | "short" | "char" => Shape::Integer,
            "boolean" | "byte" => Shape::Fixed(1),
            "float" => Shape::Fixed(4),
            "double" => Shape::Fixed(8),
            "java.lang.String" => Shape::String,
            _ => Shape::Struct,
        };
        let metadata = &mut self.metadata;
        if shape == Shape::String {
            metadata.string_id = Some(id);
        }
        metadata.by_id.insert(id, metadata.types.len());
        let (name, kind) = (name.to_owned(), Kind::of(name));
        metadata.types.push(Type {
            name,
            shape,
            fields,
            leading_integers: 0,
            places: Places::default(),
            kind,
            is_usual_worker_phase: false,
        });
    }
}

fn utc_offset(region: &Attributes<'_>) -> Option<i32> {
    let millis = region.zone_millis?.checked_add(region.summer_millis.unwrap_or(0))?;
    let seconds = millis / 1000;
    (seconds.abs() < SECONDS_A_DAY).then_some(seconds as i32)
}

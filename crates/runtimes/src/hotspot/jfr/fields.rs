//! Finds a field of an event or a constant by its name.

use std::borrow::Cow;

use gcscope_model::{Name, Sink};

use super::bytes::{Bytes, Stored};
use super::constants::Constants;
use super::metadata::{Field, Metadata, Shape, Type};
use gcscope_input::text::cursor::MAX_SIZE;

/// Real values nest three deep; a type that holds itself would nest for ever.
const DEEPEST: usize = 8;

/// Most events have no more that are of use.
const MAX_DECODED: usize = 6;

/// Where a type's leading integers are, by the hashes of their names. A name in the code is hashed
/// as it is compiled, so most fields are found with one comparison.
#[derive(Debug, Default)]
pub(super) struct Places([Option<u8>; 32]);

impl Places {
    pub(super) fn of(found: &Type) -> Self {
        let mut places = Self::default();
        let leading = (0..MAX_DECODED as u8).zip(&found.fields).take(found.leading_integers);
        // Of two with one hash, the later is left to be searched for.
        for (index, field) in leading {
            places.0[Self::slot(&field.name)].get_or_insert(index);
        }
        places
    }

    #[inline(always)]
    fn slot(name: &str) -> usize {
        (name.len() * 5 + usize::from(name.bytes().next().unwrap_or(0))) % 32
    }
}

/// A stored value that has fields.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    /// The first `decoded` fields, which are integers, and the bytes after them.
    integers: [i64; MAX_DECODED],
    decoded: usize,
    rest: Bytes<'a>,
    pub(super) of: &'a Type,
    pub(super) metadata: &'a Metadata,
    constants: &'a Constants,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub(super) fn new(
        mut rest: Bytes<'a>,
        of: &'a Type,
        metadata: &'a Metadata,
        constants: &'a Constants,
    ) -> Self {
        let (mut integers, mut decoded) = ([0; MAX_DECODED], 0);
        for slot in integers.iter_mut().take(of.leading_integers) {
            // Failing leaves no bytes, so the fields from here on are all missing.
            let Some(integer) = rest.integer() else { break };
            (*slot, decoded) = (integer, decoded + 1);
        }
        Self { integers, decoded, rest, of, metadata, constants }
    }

    /// An integer, a byte or a boolean.
    #[inline(always)] // Comparing with a constant name then takes a few instructions, not a call.
    pub(super) fn integer(&self, name: &str) -> Option<i64> {
        if let Some(index) = self.of.places.0[Places::slot(name)].map(usize::from)
            && index < self.decoded
            && self.of.fields.get(index).is_some_and(|field| field.name == name && !field.pooled)
        {
            return self.integers.get(index).copied();
        }
        let (index, field) = self.find(name).filter(|(_, field)| !field.pooled)?;
        match self.type_of(field)?.shape {
            Shape::Integer => self.integer_at(index),
            Shape::Fixed(1) => self.bytes_at(index)?.byte().map(i64::from),
            _ => None,
        }
    }

    /// The key of the constant that the field refers to.
    pub(super) fn key(&self, name: &str) -> Option<i64> {
        self.integer_at(self.find(name).filter(|(_, field)| field.pooled)?.0)
    }

    /// An integer that fits `T`.
    #[inline(always)]
    pub(super) fn narrow<T: TryFrom<i64>>(&self, name: &str) -> Option<T> {
        self.integer(name)?.try_into().ok()
    }

    /// A number of bytes, small enough to add to others.
    #[inline(always)]
    pub(super) fn size(&self, name: &str) -> Option<u64> {
        self.narrow(name).filter(|&size| size < MAX_SIZE)
    }

    /// A float from 0 to 1.
    pub(super) fn share(&self, name: &str) -> Option<f64> {
        let (index, field) = self.find(name).filter(|(_, field)| !field.pooled)?;
        let bytes = self
            .bytes_at(index)
            .filter(|_| self.type_of(field).is_some_and(|of| of.shape == Shape::Fixed(4)))?;
        Some(f32::from_be_bytes(*bytes.0.first_chunk()?).into())
            .filter(|it| (0.0..=1.0).contains(it))
    }

    /// The constant that the field refers to. `stored` finds one by its type id and key.
    pub(super) fn constant(
        &self,
        name: &str,
        stored: impl Fn((i64, i64)) -> Option<Bytes<'a>>,
    ) -> Option<Self> {
        let field = self.find(name)?.1;
        let bytes = stored((field.type_id, self.key(name)?))?;
        Some(Self::new(bytes, self.type_of(field)?, self.metadata, self.constants))
    }

    /// The items of an array, which have fields of their own.
    pub(super) fn items(self, name: &str) -> Option<impl Iterator<Item = Self> + use<'a>> {
        let is_wanted =
            |(_, field): &(_, &Field)| field.name == name && field.is_array && !field.pooled;
        let (index, field) = self.of.fields.iter().enumerate().find(is_wanted)?;
        let (mut bytes, of) = (self.bytes_at(index)?, self.type_of(field)?);
        Some((0..bytes.count()?).map_while(move |_| {
            let item = Self::new(bytes, of, self.metadata, self.constants);
            skip(&mut bytes, of, self.metadata, 0).map(|()| item)
        }))
    }

    /// A string, or the name of the constant that the field refers to.
    #[inline(always)]
    pub(super) fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        self.text_of(self.find(name)?)
    }

    /// As [`text`](Self::text), trimmed and interned.
    #[inline(always)]
    pub(super) fn name(&self, name: &str, sink: &mut dyn Sink) -> Option<Name> {
        self.name_of(self.find(name)?, sink)
    }

    fn name_of(&self, (index, field): (usize, &Field), sink: &mut dyn Sink) -> Option<Name> {
        // Interning checks text only when it is new.
        if !field.pooled
            && self.type_of(field)?.shape == Shape::String
            && let Some(text @ [b'!'..=b'~', .., b'!'..=b'~']) = self.bytes_at(index)?.utf8()
        {
            return Some(sink.intern(text));
        }
        Some(sink.intern(self.text_of((index, field))?.trim().as_bytes()))
    }

    /// A field that has fields of its own.
    pub(super) fn part(&self, name: &str) -> Option<Self> {
        let (index, field) = self.find(name).filter(|(_, field)| !field.pooled)?;
        Some(Self::new(self.bytes_at(index)?, self.type_of(field)?, self.metadata, self.constants))
    }

    #[inline(always)]
    fn find(&self, name: &str) -> Option<(usize, &'a Field)> {
        self.of.fields.iter().enumerate().find(|(_, field)| field.name == name && !field.is_array)
    }

    #[inline]
    fn type_of(&self, field: &Field) -> Option<&'a Type> {
        Some(&self.metadata.types[field.type_index?])
    }

    fn text_of(&self, (index, field): (usize, &Field)) -> Option<Cow<'a, str>> {
        let (type_id, key) = match self.type_of(field)?.shape {
            _ if field.pooled => (field.type_id, self.integer_at(index)?),
            Shape::String => match self.bytes_at(index)?.string()? {
                Stored::Null => return None,
                Stored::Text(text) => return Some(text),
                Stored::Pooled(key) => (self.metadata.string_id?, key),
            },
            _ => return None,
        };
        self.constants.get(type_id, key).map(Cow::Borrowed)
    }

    #[inline]
    fn integer_at(&self, index: usize) -> Option<i64> {
        match self.integers[..self.decoded].get(index) {
            Some(&integer) => Some(integer),
            None => self.bytes_at(index)?.integer(),
        }
    }

    /// The bytes from the field at `index` on, unless it has been decoded.
    #[inline]
    fn bytes_at(&self, index: usize) -> Option<Bytes<'a>> {
        let mut bytes = self.rest;
        for field in self.of.fields.get(self.decoded..index)? {
            skip_field(&mut bytes, field, self.metadata, 0)?;
        }
        Some(bytes)
    }
}

/// Passes one value of type `of`. Every value takes a byte or more, which bounds the time taken.
pub(super) fn skip(
    bytes: &mut Bytes<'_>,
    of: &Type,
    metadata: &Metadata,
    depth: usize,
) -> Option<()> {
    match of.shape {
        Shape::Integer => bytes.integer().map(drop),
        Shape::Fixed(length) => bytes.take(length).map(drop),
        Shape::String => bytes.skip_string(),
        Shape::Struct if of.fields.is_empty() || depth == DEEPEST => None,
        // The frames of stacks, which are the bulk of all constants.
        Shape::Struct if of.leading_integers == of.fields.len() => {
            of.fields.iter().try_for_each(|_| bytes.integer().map(drop))
        }
        Shape::Struct => {
            of.fields.iter().try_for_each(|field| skip_field(bytes, field, metadata, depth + 1))
        }
    }
}

#[inline]
fn skip_field(
    bytes: &mut Bytes<'_>,
    field: &Field,
    metadata: &Metadata,
    depth: usize,
) -> Option<()> {
    let count = if field.is_array { bytes.count()? } else { 1 };
    (0..count).try_for_each(|_| {
        if field.pooled {
            bytes.integer().map(drop)
        } else {
            skip(bytes, &metadata.types[field.type_index?], metadata, depth)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holder_of(type_index: usize, is_array: bool) -> Type {
        let type_index = Some(type_index);
        let field = Field { name: String::new(), type_id: 0, type_index, pooled: false, is_array };
        Type {
            name: String::new(),
            shape: Shape::Struct,
            fields: vec![field],
            leading_integers: 0,
            places: Places::default(),
            kind: None,
            is_usual_worker_phase: false,
        }
    }

    #[test]
    fn types_that_take_no_bytes_are_refused() {
        let mut metadata = Metadata::default();
        let empty = Type { fields: Vec::new(), ..holder_of(0, false) };
        metadata.types = vec![holder_of(0, false), holder_of(2, true), empty];
        for of in &metadata.types {
            assert_eq!(skip(&mut Bytes(&[2, 0, 0]), of, &metadata, 0), None);
        }
    }
}

//! Finds a field of an event or a constant by its name.

use std::borrow::Cow;

use super::bytes::{Bytes, Stored};
use super::constants::Constants;
use super::metadata::{Field, Metadata, Shape, Type};
use crate::cursor::MAX_SIZE;

/// Real values nest three deep; a type that holds itself would nest for ever.
const DEEPEST: usize = 8;

/// A stored value that has fields.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub(super) bytes: Bytes<'a>,
    pub(super) of: &'a Type,
    pub(super) metadata: &'a Metadata,
    pub(super) constants: &'a Constants,
}

impl<'a> Fields<'a> {
    /// An integer, a byte or a boolean.
    pub(super) fn integer(&self, name: &str) -> Option<i64> {
        let (field, of, mut bytes) = self.find(name)?;
        match of.shape {
            _ if field.pooled => None,
            Shape::Integer => bytes.integer(),
            Shape::Fixed(1) => bytes.byte().map(i64::from),
            _ => None,
        }
    }

    /// An integer that fits `T`.
    pub(super) fn narrow<T: TryFrom<i64>>(&self, name: &str) -> Option<T> {
        self.integer(name)?.try_into().ok()
    }

    /// A number of bytes, small enough to add to others.
    pub(super) fn size(&self, name: &str) -> Option<u64> {
        self.narrow(name).filter(|&size| size < MAX_SIZE)
    }

    /// A string, or the name of the constant that the field refers to.
    pub(super) fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        let (field, of, mut bytes) = self.find(name)?;
        let (type_id, key) = match of.shape {
            _ if field.pooled => (field.type_id, bytes.integer()?),
            Shape::String => match bytes.string()? {
                Stored::Null => return None,
                Stored::Text(text) => return Some(text),
                Stored::Pooled(key) => (self.metadata.string_id?, key),
            },
            _ => return None,
        };
        self.constants.get(type_id, key).map(Cow::Borrowed)
    }

    /// A field that has fields of its own.
    pub(super) fn part(&self, name: &str) -> Option<Self> {
        let (field, of, bytes) = self.find(name)?;
        (!field.pooled).then_some(Self { bytes, of, ..*self })
    }

    fn find(&self, name: &str) -> Option<(&'a Field, &'a Type, Bytes<'a>)> {
        let mut bytes = self.bytes;
        for field in &self.of.fields {
            if field.name == name && !field.is_array {
                return Some((field, &self.metadata.types[field.type_index?], bytes));
            }
            skip_field(&mut bytes, field, self.metadata, 0)?;
        }
        None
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
        Type { name: String::new(), shape: Shape::Struct, fields: vec![field], kind: None }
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

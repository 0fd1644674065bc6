//! The types of columns, and the values that rows are made of.

use gcscope_model::{Attribute, MICROSECOND, Nanos, Trace, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Integer,
    Real,
    Boolean,
    Text,
    Timestamp,
    Map,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Boolean(bool),
    Text(&'a str),
    /// Microseconds since the Unix epoch: Spark reads no finer unit.
    Timestamp(i64),
    Map(Pairs<'a>),
}

/// Texts by key.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pairs<'a> {
    Labels(&'a [(String, String)]),
    Attributes(&'a Trace, &'a [Attribute]),
}

impl Pairs<'_> {
    /// Gives `each` every key once, since readers refuse a map that repeats one.
    pub(super) fn for_each(self, mut each: impl FnMut(&str, &str)) {
        match self {
            Self::Labels(labels) => labels.iter().for_each(|(key, value)| each(key, value)),
            Self::Attributes(trace, attributes) => {
                for (index, attribute) in attributes.iter().enumerate() {
                    let key = attribute.key();
                    match attribute.value() {
                        _ if attributes[..index].iter().any(|earlier| earlier.key() == key) => {}
                        Value::Integer(own) => {
                            each(trace.text(key), itoa::Buffer::new().format(own))
                        }
                        Value::Text(text) => each(trace.text(key), trace.text(text)),
                        Value::Address(at) => each(trace.text(key), &format!("{at:#x}")),
                        _ => {}
                    }
                }
            }
        }
    }
}

impl<'a> Cell<'a> {
    pub(super) fn integer(value: Option<impl TryInto<i64>>) -> Self {
        value.and_then(|value| value.try_into().ok()).map_or(Self::Null, Self::Integer)
    }

    pub(super) fn real(value: Option<f64>) -> Self {
        value.filter(|value| value.is_finite()).map_or(Self::Null, Self::Real)
    }

    pub(super) fn timestamp(unix: Option<Nanos>) -> Self {
        unix.map_or(Self::Null, |unix| Self::Timestamp(unix.div_euclid(MICROSECOND)))
    }
}

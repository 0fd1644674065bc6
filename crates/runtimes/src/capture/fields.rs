//! What a probe and its arguments are called when a hit is shown as it is.

use std::fmt;

use gcscope_capture::Probe;

/// The name and fields of a probe that gcscope knows.
pub(crate) type Known = (String, &'static [Field]);

const NUMBERED: [&str; gcscope_capture::MAX_ARGUMENTS] = [
    "arg1", "arg2", "arg3", "arg4", "arg5", "arg6", "arg7", "arg8", "arg9", "arg10", "arg11",
    "arg12",
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) key: &'static str,
    /// Counted from 0.
    pub(crate) argument: usize,
    pub(crate) is_address: bool,
}

impl Field {
    pub(crate) const fn plain(key: &'static str, argument: usize) -> Self {
        Self { key, argument, is_address: false }
    }

    pub(crate) const fn address(key: &'static str, argument: usize) -> Self {
        Self { key, argument, is_address: true }
    }
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) name: String,
    pub(crate) fields: Vec<Field>,
}

impl Signature {
    pub(crate) fn of(probe: &Probe, known: Option<Known>) -> Self {
        match known {
            Some((name, fields)) => Self { name, fields: fields.to_vec() },
            None => Self {
                name: format!("{}:{}", probe.provider, probe.name),
                fields: (NUMBERED.iter().zip(0..probe.arguments.len()))
                    .map(|(key, argument)| Field::plain(key, argument))
                    .collect(),
            },
        }
    }
}

/// The value of a [`Field`] in one hit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reading<'a> {
    Signed(i64),
    Unsigned(u64),
    Address(u64),
    Single(f32),
    Double(f64),
    Text(&'a str),
}

impl fmt::Display for Reading<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value) => value.fmt(out),
            Self::Unsigned(value) => value.fmt(out),
            Self::Address(value) => write!(out, "{value:#x}"),
            Self::Single(value) => write!(out, "{value:?}"),
            Self::Double(value) => write!(out, "{value:?}"),
            Self::Text(text) => text.fmt(out),
        }
    }
}

//! What a probe and its arguments are called when a hit is shown as it is.

use std::borrow::Cow;
use std::fmt;

use gcscope_capture::Probe;
use gcscope_model::signature::{Field, Signature, Style};

/// The name and the signature of a probe that gcscope knows.
pub(crate) type Known = (String, &'static str);

#[derive(Debug)]
pub(crate) struct Shown {
    pub(crate) name: String,
    pub(crate) fields: Vec<Field>,
}

impl Shown {
    pub(crate) fn of(probe: &Probe, known: Option<Known>, passes_times: bool) -> Self {
        let parse = |text: &str| text.parse::<Signature>().unwrap_or_default();
        let (name, mut fields) = match known.filter(|_| probe.signature.is_empty()) {
            Some((name, signature)) => (name, parse(signature).fields),
            None => {
                let Signature { mut fields, arguments } = parse(&probe.signature);
                // A recipe has one signature for probes of which some lack the last arguments.
                fields.retain(|field| field.argument < probe.arguments.len());
                fields.extend((arguments..probe.arguments.len()).map(Field::numbered));
                (format!("{}:{}", probe.provider, probe.name), fields)
            }
        };
        if passes_times {
            fields.iter_mut().for_each(|field| field.style = Style::Integer);
        }
        Self { name, fields }
    }
}

/// The value of a [`Field`] in one hit.
#[derive(Clone, Debug)]
pub(crate) enum Reading<'a> {
    Signed(i64),
    Unsigned(u64),
    Address(u64),
    Single(f32),
    Double(f64),
    Text(Cow<'a, str>),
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

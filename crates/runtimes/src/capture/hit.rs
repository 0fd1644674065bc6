//! A hit together with what its numbers refer to.

use std::ops::Range;

use gcscope_model::Nanos;
use gcscope_model::signature::{Field, Style};

use super::definitions::{Defined, Definitions};
use super::fields::Reading;
use super::pairs::Half;

/// From where MMTk begins its heap to the end of user space. No count or size is as large.
const ADDRESSES: Range<u64> = 1 << 41..1 << 48;

/// One firing of a probe. Arguments count from 0, and one that could not be read is `None`.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    /// On the run's clock.
    pub(crate) time: Nanos,
    pub(crate) thread: u32,
    pub(super) defined: &'a Defined,
    raw: &'a gcscope_capture::Hit,
    definitions: &'a Definitions,
}

impl<'a> Hit<'a> {
    /// `None` if the definition of its probe was lost.
    pub(super) fn new(
        raw: &'a gcscope_capture::Hit,
        time: Nanos,
        definitions: &'a Definitions,
    ) -> Option<Self> {
        let defined = definitions.probe(raw.probe)?;
        Some(Self { time, thread: raw.tid, defined, raw, definitions })
    }

    /// The capture's time at which the run's clock reads zero.
    pub(crate) fn run_origin(&self) -> Nanos {
        super::nanos(self.raw.time_ns).saturating_sub(self.time)
    }

    /// The probe's name, as in the binary.
    pub(crate) fn name(&self) -> &'a str {
        &self.defined.probe.name
    }

    /// For an argument that is text, a number that stands for that text.
    pub(crate) fn unsigned(&self, index: usize) -> Option<u64> {
        self.raw.argument(index)
    }

    pub(crate) fn signed(&self, index: usize) -> Option<i64> {
        self.unsigned(index).map(u64::cast_signed)
    }

    pub(crate) fn argument_count(&self) -> usize {
        self.raw.arguments().len()
    }

    pub(crate) fn text(&self, index: usize) -> Option<&'a str> {
        self.defined.probe.arguments.get(index).filter(|argument| argument.text)?;
        self.definitions.text(self.unsigned(index)?)
    }

    /// Its part in a pair of probes, if both are recorded.
    pub(super) fn half(&self) -> Option<&'a Half> {
        self.defined.half.as_ref().filter(|half| self.definitions.pairs.holds(half))
    }

    /// The fields that are shown for it, with their values.
    pub(crate) fn fields(self) -> impl Iterator<Item = (&'a Field, Option<Reading<'a>>)> {
        self.defined.shown.fields.iter().map(move |field| (field, self.read(field)))
    }

    fn read(&self, field: &Field) -> Option<Reading<'a>> {
        let declared = self.defined.probe.arguments.get(field.argument)?;
        let bits = self.unsigned(field.argument)?;
        if declared.text {
            return Some(Reading::Text(self.definitions.text(bits)?.into()));
        }
        // Bits that only extend the sign are no flags.
        let own_bits = bits & u64::MAX >> (64 - 8 * u32::from(declared.size.clamp(1, 8)));
        if let Some(words) = field.style.decode(own_bits) {
            return Some(Reading::Text(words.into()));
        }
        let is_address = match field.style {
            Style::Address | Style::Text | Style::TerminatedText => true,
            Style::Unstated => !declared.float && ADDRESSES.contains(&bits),
            _ => false,
        };
        Some(match declared.size {
            _ if is_address => Reading::Address(own_bits),
            4 if declared.float => Reading::Single(f32::from_bits(bits as u32)),
            8 if declared.float => Reading::Double(f64::from_bits(bits)),
            _ if declared.signed => Reading::Signed(bits.cast_signed()),
            _ => Reading::Unsigned(bits),
        })
    }
}

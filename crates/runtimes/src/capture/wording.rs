//! Writes each hit on a line, in the wording of IcedTea's SystemTap tapset.

use std::fmt::Write;

use gcscope_capture::{self as capture, Decoder, Flaw, Record};
use gcscope_model::Nanos;

use super::definitions::Definitions;
use super::fields::Reading;
use super::hit::Hit;
use super::interpreter::Providers;
use super::nanos;
use crate::common::order::{Reorder, Timed};

impl Timed for capture::Hit {
    fn time(&self) -> Nanos {
        nanos(self.time_ns)
    }
}

/// Turns the bytes of a capture, cut anywhere, into a line for each hit, in order of time:
///
/// ```text
/// gc_collect_defnew_begin(is_full='0', size='24', is_tlab='0')
/// ```
///
/// A probe that has no such name is `provider:name(arg1='7')`, and an argument that could not be
/// read is `'?'`. It does no I/O, and holds a hit only until the capture says that no earlier one
/// will follow.
#[derive(Debug)]
pub struct HitPrinter {
    decoder: Decoder,
    order: Reorder<capture::Hit>,
    lines: Lines,
}

#[derive(Debug)]
struct Lines {
    definitions: Definitions,
    text: String,
    printed: u64,
    lost: u64,
    undefined: u64,
    first_flaw: Option<(u64, Flaw)>,
}

impl HitPrinter {
    pub(crate) fn new(providers: Providers) -> Self {
        let (definitions, text) = (Definitions::new(providers), String::new());
        let lines =
            Lines { definitions, text, printed: 0, lost: 0, undefined: 0, first_flaw: None };
        Self { decoder: Decoder::new(), order: Reorder::default(), lines }
    }

    /// Reads the next bytes, and returns the lines that are now due.
    pub fn feed(&mut self, bytes: &[u8]) -> &str {
        self.lines.text.clear();
        self.decoder.feed(bytes, |offset, item| self.lines.take(offset, item, &mut self.order));
        &self.lines.text
    }

    /// Ends the capture, and returns the remaining lines.
    pub fn finish(&mut self) -> &str {
        self.lines.text.clear();
        self.decoder.finish(|offset, item| self.lines.take(offset, item, &mut self.order));
        self.order.flush(|hit| self.lines.print(&hit));
        &self.lines.text
    }

    /// How many lines it has returned.
    pub fn printed(&self) -> u64 {
        self.lines.printed
    }

    /// A sentence for each way in which the lines so far fall short of what was fired.
    pub fn shortfalls(&self) -> Vec<String> {
        let Lines { lost, undefined, first_flaw, .. } = self.lines;
        let lost = (lost > 0).then(|| format!("hits lost while recording: {lost}"));
        let undefined = (undefined > 0).then(|| format!("hits of unknown probes: {undefined}"));
        let flaw = first_flaw.map(|(offset, flaw)| format!("at byte {offset}, {flaw}"));
        [lost, flaw, undefined].into_iter().flatten().collect()
    }
}

impl Lines {
    fn take(&mut self, offset: u64, item: Result<Record, Flaw>, order: &mut Reorder<capture::Hit>) {
        match item {
            Ok(Record::Header(_)) => {
                order.flush(|hit| self.print(&hit));
                self.definitions = Definitions::new(self.definitions.providers);
            }
            Ok(Record::Probe(probe)) => self.definitions.add_probe(probe),
            Ok(Record::Text(text)) => self.definitions.add_text(text),
            Ok(Record::Hit(hit)) => order.push(hit, |hit| self.print(&hit)),
            Ok(Record::Watermark(time)) => order.release_until(nanos(time), |hit| self.print(&hit)),
            Ok(Record::End(_)) => order.flush(|hit| self.print(&hit)),
            Ok(Record::Loss(loss)) => self.lost = self.lost.saturating_add(loss.count),
            Ok(_) => {}
            Err(flaw) => self.first_flaw = self.first_flaw.or(Some((offset, flaw))),
        }
    }

    fn print(&mut self, raw: &capture::Hit) {
        let Some(hit) = Hit::new(raw, raw.time(), &self.definitions) else {
            self.undefined += 1;
            return;
        };
        let line = &mut self.text;
        push_escaped(line, &hit.defined.shown.name);
        line.push('(');
        for (index, (field, reading)) in hit.fields().enumerate() {
            line.extend([if index > 0 { ", " } else { "" }, &field.key, "='"]);
            match reading {
                None => line.push('?'),
                Some(Reading::Text(text)) => push_escaped(line, &text),
                // Writing to a string cannot fail.
                Some(number) => _ = write!(line, "{number}"),
            }
            line.push('\'');
        }
        line.push_str(")\n");
        self.printed += 1;
    }
}

/// Keeps a traced program's text from ending a value or a line, or from steering a terminal.
fn push_escaped(line: &mut String, text: &str) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'\'' | b'\\')) {
        return line.push_str(text);
    }
    for character in text.chars() {
        match character {
            '"' => line.push(character),
            _ => line.extend(character.escape_debug()),
        }
    }
}

//! What the JVM prints when a thread dies of a lack of memory.

use gcscope_model::{Incident, IncidentKind, Record, Space};

use crate::common::run::Writer;
use gcscope_input::text::cursor::contains;

/// An uncaught `OutOfMemoryError`, with the space that ran out if that is not the heap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory(Option<Space>);

impl OutOfMemory {
    #[inline]
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        matches!(line, [b'E' | b'T', ..]).then(|| Self::parse_fully(line))?
    }

    fn parse_fully(line: &[u8]) -> Option<Self> {
        const REASONS: [(&[u8], Option<Space>); 10] = [
            (b"Java heap space", None),
            (b"GC overhead limit exceeded", None),
            (b"Metaspace", Some(Space::Metaspace)),
            (b"Compressed class space", Some(Space::ClassSpace)),
            (b"PermGen space", Some(Space::Metaspace)),
            // JDKs differ in how this one begins.
            (b"irect buffer memory", Some(Space::DirectBuffers)),
            (b"unable to create native thread", Some(Space::Native)),
            (b"unable to create new native thread", Some(Space::Native)),
            (b"Map failed", Some(Space::Native)),
            (b"Out of swap space", Some(Space::Native)),
        ];
        // With no memory left even to report the error, the JVM prints this instead.
        if line.starts_with(
            b"Exception: java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler",
        ) {
            return Some(Self(None));
        }
        let fatal = (line.starts_with(b"Exception in thread ")
            || line.starts_with(b"Terminating due to "))
            && contains(line, b"java.lang.OutOfMemoryError: ");
        let reason = REASONS.iter().find(|(reason, _)| fatal && contains(line, reason));
        reason.map(|&(_, space)| Self(space))
    }

    pub(crate) fn record(self, out: &mut Writer<'_>) {
        let mut incident = Incident::new(IncidentKind::OutOfMemory, out.time, None, out.position);
        incident.space = self.0;
        out.push(Record::Incident(incident));
    }
}

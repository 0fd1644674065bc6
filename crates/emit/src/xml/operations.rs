//! The stanzas of phases.

use super::markup::Attribute;
use super::stanzas::Stanzas;
use crate::{Copied, Event, EventKind, Name, Work};

impl Stanzas {
    /// Writes the `gc-op` of a phase that has ended.
    pub(super) fn operation(&mut self, event: &Event, context: u64) {
        let EventKind::PhaseEnd { phase, start, ref work, .. } = event.kind else { return };
        let duration = self.elapsed(start, event.time);
        let name = type_of(work).unwrap_or(phase.name.as_str());
        let own: [Attribute<'_>; 3] =
            [("type", &name), ("timems", &duration), ("contextid", &context)];
        self.open("gc-op", event.time, &own);
        self.figures(work);
        // The schema puts a language's elements after the figures and before the warnings.
        self.let_language_add(event);
        if let Work::CompactPrevented { obstacle, .. } = work {
            self.warn(&format_args!("compaction prevented due to {obstacle}"));
        }
        self.out.close();
    }

    pub(super) fn concurrent_start(&mut self, name: Name, time: u64, context: u64, target: u64) {
        self.open("concurrent-start", time, &[("type", &name), ("contextid", &context)]);
        self.out.leaf("concurrent-mark-start", &[("scanTarget", &target)]);
        self.out.close();
    }

    pub(super) fn concurrent_end(&mut self, event: &Event, context: u64) {
        let EventKind::PhaseEnd { phase, work, .. } = event.kind else { return };
        let scanned = match work {
            Work::Mark { scanned_bytes: bytes, .. } | Work::Tracing { bytes, .. } => bytes,
            _ => 0,
        };
        self.open("concurrent-end", event.time, &[("type", &phase.name), ("contextid", &context)]);
        let reason = ("reasonForTermination", &"phase ended" as _);
        self.out.leaf("concurrent-mark-end", &[("bytesScanned", &scanned), reason]);
        self.operation(event, context);
        self.out.close();
    }

    fn figures(&mut self, work: &Work) {
        const OVERFLOWS: &str = "workStackOverflowCount";
        let out = &mut self.out;
        match work {
            Work::Other | Work::Sweep => {}
            Work::Mark { objects, scanned_objects, scanned_bytes } => out.leaf(
                "trace-info",
                &[
                    ("objectcount", objects),
                    ("scancount", scanned_objects),
                    ("scanbytes", scanned_bytes),
                ],
            ),
            Work::Compact { objects, bytes, reason } => out.leaf(
                "compact-info",
                &[("movecount", objects), ("movebytes", bytes), ("reason", reason)],
            ),
            Work::CompactPrevented { reason, .. } => {
                out.leaf("compact-info", &[("reason", reason)])
            }
            &Work::Scavenge { tenure_age, tilt_percent, young, old } => {
                self.scavenge(tenure_age, tilt_percent, [("nursery", young), ("tenure", old)]);
            }
            Work::RememberedSetScan { objects, bytes, overflows } => out.leaf(
                "scan",
                &[("objectsFound", objects), ("bytesTraced", bytes), (OVERFLOWS, overflows)],
            ),
            Work::CardCleaning { cards, bytes, overflows } => out.leaf(
                "card-cleaning",
                &[("cardsCleaned", cards), ("bytesTraced", bytes), (OVERFLOWS, overflows)],
            ),
            Work::Tracing { bytes, overflows } => {
                out.leaf("trace", &[("bytesTraced", bytes), (OVERFLOWS, overflows)]);
            }
        }
    }

    fn scavenge(&mut self, age: u8, tilt: u8, generations: [(&str, Copied); 2]) {
        // One bit for each age at which objects are promoted.
        let mask = format!("{:04x}", u16::MAX.checked_shl(age.into()).unwrap_or(0));
        let info: [Attribute<'_>; 3] =
            [("tenureage", &age), ("tenuremask", &mask), ("tiltratio", &tilt)];
        self.out.leaf("scavenger-info", &info);
        for (name, copied) in generations.iter().filter(|(_, copied)| copied.bytes > 0) {
            let Copied { objects, bytes, discarded_bytes: discarded, .. } = copied;
            self.out.leaf(
                "memory-copied",
                &[
                    ("type", name),
                    ("objects", objects),
                    ("bytes", bytes),
                    ("bytesdiscarded", discarded),
                ],
            );
        }
        for (name, copied) in generations.iter().filter(|(_, copied)| copied.failed_bytes > 0) {
            let Copied { failed_objects: objects, failed_bytes: bytes, .. } = copied;
            self.out.leaf("copy-failed", &[("type", name), ("objects", objects), ("bytes", bytes)]);
        }
    }
}

fn type_of(work: &Work) -> Option<&'static str> {
    Some(match work {
        Work::Other => return None,
        Work::Mark { .. } => "mark",
        Work::Sweep => "sweep",
        Work::Compact { .. } | Work::CompactPrevented { .. } => "compact",
        Work::Scavenge { .. } => "scavenge",
        Work::RememberedSetScan { .. } => "rs-scan",
        Work::CardCleaning { .. } => "card-cleaning",
        Work::Tracing { .. } => "tracing",
    })
}

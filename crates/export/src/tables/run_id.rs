//! Names a run by what happened in it, and never by where or when it was read.

use gcscope_model::{Extent, Nanos, Trace};
use sha2::{Digest, Sha256};

struct Fingerprint(Sha256);

impl Fingerprint {
    fn number(&mut self, number: Option<i64>) {
        self.0.update(number.unwrap_or(Nanos::MIN).to_le_bytes());
    }

    fn text(&mut self, text: Option<&str>) {
        self.number(text.map(|text| text.len() as i64));
        self.0.update(text.unwrap_or_default());
    }

    /// The count after the rows keeps one table's from passing for the next one's.
    fn rows(&mut self, rows: impl Iterator<Item = (Option<i64>, i64)>) {
        let mut count = 0;
        for (first, second) in rows {
            self.number(first);
            self.number(Some(second));
            count += 1;
        }
        self.number(Some(count));
    }
}

/// 32 hexadecimal digits. Exports already made depend on every line here, so none may change.
/// What gcscope infers, such as the collector or a pause's kind, is left out for the same reason.
pub(super) fn run_id(trace: &Trace) -> String {
    let (info, mut print) = (&trace.info, Fingerprint(Sha256::new()));
    let pair = |extent: Extent| (extent.start, extent.duration);
    print.text(Some(info.format.name));
    print.text(info.version.as_deref());
    print.text(info.label.as_deref());
    print.number(info.pid.map(u64::cast_signed));
    print.rows(info.span.iter().map(|span| (Some(span.start), span.end)));
    print.rows(trace.anchors.iter().take(1).map(|anchor| (Some(anchor.time), anchor.unix)));
    print.rows(trace.pauses.rows().iter().map(|pause| pair(pause.extent)));
    print.rows(trace.concurrent_phases.iter().map(|phase| pair(phase.extent)));
    print.rows(trace.safepoints.iter().map(|safepoint| pair(safepoint.extent)));
    print.rows(trace.stalls.iter().map(|stall| pair(stall.extent)));
    let heap = trace.heap.rows().iter();
    print.rows(heap.map(|sample| (Some(sample.before.cast_signed()), sample.after.cast_signed())));
    print.rows(trace.packets.intervals().iter().map(|at| (Some(at.start), at.end)));
    print.rows(trace.marks.rows().iter().map(|mark| (None, mark.time)));
    print.rows(trace.spans.rows().iter().map(|own| (Some(own.interval.start), own.interval.end)));
    print.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

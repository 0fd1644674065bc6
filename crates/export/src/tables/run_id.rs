//! Names a run by what happened in it, and never by where or when it was read.

use gcscope_model::{Extent, Nanos, Trace};
use sha2::{Digest, Sha256};

/// A date tells replicas apart. Without one, their first pauses are alike too often: among 10,000
/// hosts, hundreds would share the first.
const PAUSES_WITHOUT_DATE: usize = 3;

struct Fingerprint(Sha256);

impl Fingerprint {
    fn number(&mut self, number: Option<i64>) {
        self.0.update(number.unwrap_or(Nanos::MIN).to_le_bytes());
    }

    fn text(&mut self, text: Option<&str>) {
        self.number(text.map(|text| text.len() as i64));
        self.0.update(text.unwrap_or_default());
    }

    /// The count after the rows keeps one table's from passing for the next one's. Returns it.
    fn rows(&mut self, rows: impl Iterator<Item = (Option<i64>, i64)>) -> i64 {
        let mut count = 0;
        for (first, second) in rows {
            self.number(first);
            self.number(Some(second));
            count += 1;
        }
        self.number(Some(count));
        count
    }

    /// Begins with what the first lines of a record say of its process. What gcscope infers, such
    /// as the collector or a pause's kind, is left out, since another release may infer otherwise.
    fn of_process(trace: &Trace) -> Self {
        let (info, mut print) = (&trace.info, Self(Sha256::new()));
        print.text(Some(info.format.name));
        print.text(info.version.as_deref());
        print.text(info.label.as_deref());
        print.number(info.pid.map(u64::cast_signed));
        print.rows(trace.anchors.iter().take(1).map(|anchor| (Some(anchor.time), anchor.unix)));
        print
    }

    /// 32 hexadecimal digits.
    fn finish(self) -> String {
        self.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

type Rows<'a> = Box<dyn Iterator<Item = (Option<i64>, i64)> + 'a>;

/// Two figures from each row of each table that shows what happened, the pauses first.
fn tables(trace: &Trace) -> [Rows<'_>; 8] {
    let pair = |extent: Extent| (extent.start, extent.duration);
    let heap = trace.heap.rows().iter();
    [
        Box::new(trace.pauses.rows().iter().map(move |pause| pair(pause.extent))),
        Box::new(
            heap.map(|sample| (Some(sample.before.cast_signed()), sample.after.cast_signed())),
        ),
        Box::new(trace.concurrent_phases.iter().map(move |phase| pair(phase.extent))),
        Box::new(trace.safepoints.iter().map(move |safepoint| pair(safepoint.extent))),
        Box::new(trace.stalls.iter().map(move |stall| pair(stall.extent))),
        Box::new(trace.packets.intervals().iter().map(|at| (Some(at.start), at.end))),
        Box::new(trace.marks.rows().iter().map(|mark| (None, mark.time))),
        Box::new(trace.spans.rows().iter().map(|it| (Some(it.interval.start), it.interval.end))),
    ]
}

/// A hash of how the run begins, which stays the same as its record grows. Exports already made
/// depend on every line that it runs, so none may change.
pub(super) fn of_beginning(trace: &Trace) -> String {
    let mut print = Fingerprint::of_process(trace);
    let length = if trace.anchors.is_empty() { PAUSES_WITHOUT_DATE } else { 1 };
    if !tables(trace).into_iter().any(|rows| print.rows(rows.take(length)) > 0) {
        print.number(trace.info.span.map(|span| span.start));
    }
    print.finish()
}

/// A hash of all of the run.
pub(super) fn of_content(trace: &Trace) -> String {
    let mut print = Fingerprint::of_process(trace);
    print.rows(trace.info.span.iter().map(|span| (Some(span.start), span.end)));
    tables(trace).into_iter().for_each(|rows| _ = print.rows(rows));
    print.finish()
}

//! One run, analysed and ready to be written to any table.

use std::sync::Arc;

use gcscope_analyze::{
    BatchedPauses, Concurrent, Cpu, Diagnosis, Heap, Options, Pauses, Range, RangeError, Stalls,
    Utilization, analyze,
};
use gcscope_model::{MILLISECOND, Nanos, PauseGoal, SECOND, Trace};
use jiff::Timestamp;
use jiff::tz::Offset;

/// Keys and values that tell the runs of one export from those of another. No key may repeat.
pub type Labels = Arc<[(String, String)]>;

/// A run with its id and its analysis. Making one is the costly step, which any thread can take.
#[derive(Debug)]
pub struct RunRows {
    pub(super) id: String,
    content_hash: String,
    pub(super) trace: Trace,
    pub(super) range: Range,
    pub(super) labels: Labels,
    pub(super) flags: Option<String>,
    pub(super) local_start_time: Option<String>,
    pub(super) unobserved: Option<Nanos>,
    pub(super) pauses: Option<Pauses>,
    pub(super) batched_pauses: Option<BatchedPauses>,
    utilization: Option<Utilization>,
    pub(super) heap: Option<Heap>,
    pub(super) concurrent: Option<Concurrent>,
    pub(super) stalls: Option<Stalls>,
    pub(super) packets: Option<u64>,
    pub(super) cpu: Option<Cpu>,
    pub(super) diagnosis: Diagnosis,
}

impl RunRows {
    /// `pause_goal` replaces the one that the run states.
    pub fn new(
        trace: Trace,
        labels: Labels,
        pause_goal: Option<PauseGoal>,
    ) -> Result<Self, RangeError> {
        let mut options = Options::default();
        options.pause_goal = pause_goal;
        Self::within(trace, labels, options).map_err(|failure| failure.1)
    }

    /// Only the rows between the bounds in `options`. Gives the run back if they leave nothing of it.
    pub fn within(
        trace: Trace,
        labels: Labels,
        mut options: Options,
    ) -> Result<Self, Box<(Trace, RangeError)>> {
        options.mmu_windows = vec![100 * MILLISECOND, SECOND];
        let report = match analyze(&trace, &options) {
            Ok(report) => report,
            Err(error) => return Err((trace, error).into()),
        };
        Ok(Self {
            id: super::run_id::of_beginning(&trace),
            content_hash: super::run_id::of_content(&trace),
            range: Range::of(&report),
            labels,
            flags: (!trace.info.flags.is_empty()).then(|| trace.info.flags.join(" ")),
            local_start_time: report.span.and_then(|span| local_time(&trace, span.start)),
            unobserved: report.utilization.as_ref().map(|_| report.unobserved),
            pauses: report.pauses,
            batched_pauses: report.batched_pauses,
            utilization: report.utilization,
            heap: report.heap,
            concurrent: report.concurrent,
            stalls: report.stalls,
            packets: report.work.map(|work| work.packets),
            cpu: report.cpu,
            diagnosis: report.diagnosis,
            trace,
        })
    }

    /// The same for the same run as its record grows, whatever the machine, path, compression or
    /// order of inputs.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The same only for records that hold the same.
    pub fn content_hash(&self) -> &str {
        &self.content_hash
    }

    /// Takes the [`content_hash`](Self::content_hash) for its id, since another run began alike.
    pub fn identify_by_content(&mut self) {
        self.id.clone_from(&self.content_hash);
    }

    /// The run that the rows are made from.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub(super) fn mmu(&self, window: Nanos) -> Option<f64> {
        let windows = &self.utilization.as_ref()?.windows;
        Some(windows.iter().find(|own| own.window == window)?.mmu?.utilization)
    }

    /// Nanoseconds since the Unix epoch. Local time of an unstated zone is no instant.
    pub(super) fn unix(&self, time: Option<Nanos>) -> Option<Nanos> {
        let anchor = self.trace.anchor_at(time?).filter(|anchor| anchor.utc_offset.is_some())?;
        Some(anchor.unix_at(time?))
    }
}

fn local_time(trace: &Trace, start: Nanos) -> Option<String> {
    let anchor = trace.anchor_at(start)?;
    let instant = Timestamp::from_nanosecond(anchor.unix_at(start).into()).ok()?;
    let zone = Offset::from_seconds(anchor.utc_offset.unwrap_or(0)).ok()?;
    Some(format!("{:.3}", zone.to_datetime(instant)))
}

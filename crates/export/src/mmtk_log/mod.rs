//! The text that MMTk's `capture.py` prints and its `visualize.py` reads.
//!
//! It holds pauses, and packets that follow one another on each thread. [`script`] decides which
//! rows a run comes to, and [`rows`] spells them.

mod rows;
mod script;

use std::io::{self, Write};

use gcscope_model::{Coverage, Nanos, SECOND, Signal, Trace};

use self::rows::Speller;
pub(crate) use self::rows::wrap_up_duration;
use self::script::Script;

/// Runs as MMTk captures, one after another.
#[derive(Debug)]
pub struct MmtkLog<'a> {
    scripts: Vec<Script<'a>>,
    losses: Vec<String>,
}

impl<'a> MmtkLog<'a> {
    /// Leaves out any run whose pauses the format would misstate.
    pub fn new(runs: &'a [Trace]) -> Self {
        let (mut scripts, mut losses) = (Vec::new(), Vec::new());
        for trace in runs {
            let mut lose = |loss: &str| losses.push(format!("{}: {loss}", trace.name()));
            if trace.info.coverage.get(Signal::Pauses) != Coverage::Complete {
                lose("left out, since mmtk-log cannot say that pauses were not all recorded");
            } else if trace.pauses.rows().iter().any(|pause| pause.extent.start.is_none()) {
                lose("left out, since mmtk-log needs a timestamp for every pause");
            } else {
                let script = Script::new(trace);
                let lost = lost_from(trace, &script);
                if !lost.is_empty() {
                    lose(&format!("mmtk-log loses {}", lost.join(", ")));
                }
                scripts.push(script);
            }
        }
        Self { scripts, losses }
    }

    /// Whether every run was left out.
    pub fn is_empty(&self) -> bool {
        self.scripts.is_empty()
    }

    /// For each run, what the format cannot hold of it.
    pub fn losses(&self) -> &[String] {
        &self.losses
    }

    /// Writes the log, as the bpftrace script would have printed it.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // Tells it from a real capture, which no output may replace.
        writeln!(out, "Exported by gcscope")?;
        let mut speller = Speller::new(out);
        // The visualizer has one axis for all, on which runs must not overlap.
        let mut free_from: Nanos = 0;
        for script in &self.scripts {
            let shift = free_from.saturating_sub(script.span.start).max(0);
            speller.capture(script, shift)?;
            free_from = script.span.end.saturating_add(shift).saturating_add(SECOND);
        }
        Ok(())
    }
}

fn lost_from(trace: &Trace, script: &Script<'_>) -> Vec<String> {
    let has_phases = trace.pauses.iter().any(|(_, phases)| phases.len() > 0);
    let has_cycles =
        !trace.concurrent_phases.is_empty() || trace.cycles.iter().any(|cycle| cycle.concurrent);
    let kinds = [
        (!script.is_mmtk, "the collector's name and its words for pauses and causes"),
        (!trace.anchors.is_empty(), "dates"),
        (has_phases, "phases"),
        (has_cycles && !script.is_mmtk, "concurrent cycles"),
        (!trace.heap.rows().is_empty(), "heap use"),
        (!trace.safepoints.is_empty(), "safepoints"),
        // MMTk's stalls follow from its requests, which are kept.
        (!trace.stalls.is_empty() && !script.is_mmtk, "stalls"),
        (!trace.pause_batches.is_empty(), "pauses reported only in sum"),
        (!trace.incidents.is_empty(), "incidents"),
        (trace.damage.iter().any(|damage| damage.kind.affects_figures()), "details of damage"),
        (script.loses_attributes, "packet attributes that are not MMTk's own"),
    ];
    let counts = [
        (script.packets_left_out, "packets that nest or cross the edge of a pause"),
        (script.pauses_moved, "the exact starts of pauses that overlap by rounding"),
    ];
    let kinds = kinds.iter().filter(|(lost, _)| *lost).map(|(_, what)| (*what).to_owned());
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    kinds.chain(counts.map(|(count, what)| format!("{what} ({count})"))).collect()
}

//! A track for what each thread that collects was doing. It is empty where the thread was blocked.

use std::collections::BTreeMap;
use std::io;

use gcscope_model::{Activity, Interval, Nanos, ThreadState};

use super::canvas::Track;
use super::pen::Pen;

/// The tracks of workers' states, each made right after that of the worker's packets.
#[derive(Default)]
pub(super) struct Tracks(BTreeMap<u32, Track>);

impl Tracks {
    pub(super) fn add(&mut self, pen: &mut Pen<'_, '_>, worker: u32) -> io::Result<()> {
        if pen.trace.thread_states.iter().any(|state| state.worker == Some(worker)) {
            self.0.insert(worker, pen.track(&format!("Worker {worker}: state"))?);
        }
        Ok(())
    }

    /// A thread that has no packets gets a track of its own.
    pub(super) fn draw(self, pen: &mut Pen<'_, '_>) -> io::Result<()> {
        let states = &pen.trace.thread_states;
        let of_worker = |state: ThreadState| self.0.get(&state.worker?).copied();
        let others = states.iter().filter(|&state| of_worker(state).is_none());
        let mut threads = BTreeMap::from_iter(others.map(|state| (state.thread, None)));
        for (thread, track) in &mut threads {
            *track = Some(pen.track(&format!("Thread {thread}: state"))?);
        }
        let mut reached = BTreeMap::<u32, Nanos>::new();
        for state in states {
            let Some(track) = of_worker(state).or_else(|| threads[&state.thread]) else { continue };
            // Slices on a track must not cross, which those of two threads of one worker could.
            let reached = reached.entry(track.0).or_insert(Nanos::MIN);
            let at = Interval::new(state.interval.start.max(*reached), state.interval.end);
            if at.length() > 0 {
                *reached = at.end;
                let name = pen.label(match state.activity {
                    Activity::Running => "Running",
                    Activity::Throttled => "Throttled",
                    _ => "Waiting for a CPU",
                });
                pen.slice(track, at, name)?;
            }
        }
        Ok(())
    }
}

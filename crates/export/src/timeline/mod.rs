//! Draws runs as tracks of slices and counters.
//!
//! What is drawn, and where, is decided once, through a [`Pen`]. Each file format is a [`Canvas`].

mod canvas;
mod chrome;
mod counters;
mod events;
mod lanes;
mod origin;
mod pen;
mod perfetto;
mod phases;
mod probes;
mod protobuf;
mod spans;
mod states;
mod work;

use std::io::{self, Write};

use gcscope_model::{Coverage, PauseGoal, Signal, Trace};

use self::canvas::Canvas;
pub use self::origin::Alignment;
use self::pen::{Pen, Sheet};

/// Runs to be drawn one below the other.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timeline<'a> {
    /// From top to bottom.
    pub runs: &'a [Trace],
    /// How they are placed against each other in time.
    pub alignment: Alignment,
    /// Replaces the goal that each run states.
    pub pause_goal: Option<PauseGoal>,
}

impl<'a> Timeline<'a> {
    /// A timeline with automatic alignment and each run's own goal.
    pub fn new(runs: &'a [Trace]) -> Self {
        Self { runs, alignment: Alignment::default(), pause_goal: None }
    }

    /// Streams Perfetto's protobuf trace.
    pub fn write_perfetto(&self, out: &mut dyn Write) -> io::Result<()> {
        self.draw(&mut perfetto::Perfetto::new(out))
    }

    /// Streams JSON in Chrome's Trace Event Format.
    pub fn write_chrome(&self, out: &mut dyn Write) -> io::Result<()> {
        self.draw(&mut chrome::Chrome::begin(out)?)
    }

    /// What someone who looks at the timeline could misread.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::from_iter(origin::caveat(self.runs, self.alignment));
        for trace in self.runs {
            let untimed = trace.pauses.rows().iter().any(|pause| pause.extent.start.is_none());
            let caveat = match trace.info.coverage.get(Signal::Pauses) {
                _ if untimed => {
                    "pauses without timestamps are laid end to end; their lengths and order are \
                     true, their places are not"
                        .to_owned()
                }
                Coverage::Complete => continue,
                Coverage::Sampled(which) => format!("the pauses are incomplete ({which})"),
                _ => "pauses are not recorded, so the timeline shows none".to_owned(),
            };
            caveats.push(format!("{}: {caveat}", trace.name()));
        }
        caveats
    }

    fn draw(&self, canvas: &mut dyn Canvas) -> io::Result<()> {
        let mut sheet = Sheet::new(canvas);
        let origins = origin::origins(self.runs, self.alignment);
        for (index, (trace, origin)) in self.runs.iter().zip(origins).enumerate() {
            let title = match self.runs.len() {
                1 => trace.name(),
                // Viewers sort groups by name, and merge those that share one.
                runs => format!("{:01$}: {2}", index + 1, runs.ilog10() as usize + 1, trace.name()),
            };
            let pen = &mut Pen::new(&mut sheet, trace, origin, &title)?;
            spans::run(pen)?;
            let untimed_pauses = spans::pauses(pen)?;
            spans::cycles(pen)?;
            spans::concurrent_phases(pen)?;
            spans::safepoints(pen)?;
            spans::stalls(pen)?;
            events::draw(pen)?;
            work::draw(pen)?;
            probes::draw(pen)?;
            counters::heap(pen, &untimed_pauses)?;
            counters::pause_goal(pen, self.pause_goal)?;
            counters::cpu(pen)?;
            counters::general(pen)?;
        }
        canvas.finish()
    }
}

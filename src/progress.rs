//! A progress bar for reads that take long enough to want one.

use std::time::{Duration, Instant};

use gcscope_read::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(300);

/// Draws on standard error if that is a terminal, and clears itself when dropped.
pub(crate) struct ReadingBar {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl ReadingBar {
    pub(crate) fn new() -> Self {
        Self { started: Instant::now(), bar: None }
    }

    pub(crate) fn update(&mut self, progress: Progress) {
        if self.started.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = match progress.total {
                Some(_) => "reading {wide_bar} {bytes} of {total_bytes}",
                None => "reading {spinner} {bytes}",
            };
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
        });
        if let Some(total) = progress.total {
            bar.set_length(total);
        }
        bar.set_position(progress.done);
    }
}

//! A progress bar for reads that take long enough to want one.

use std::time::{Duration, Instant};

use gcscope::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(300);

/// A bar that is drawn on standard error if that is a terminal, and cleared when it is dropped.
pub(crate) fn bar() -> impl FnMut(Progress) {
    let mut bar = ReadingBar { started: Instant::now(), bar: None };
    move |progress| bar.update(progress)
}

struct ReadingBar {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl ReadingBar {
    fn update(&mut self, progress: Progress) {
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

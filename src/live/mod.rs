//! Follows records as they are written: running totals, and a report on the last few minutes.
//!
//! ```
//! use gcscope::live::{Live, Settings, Step};
//!
//! let mut live = Live::follow("samples/g1.log".as_ref(), Settings::default());
//! // A service would call `live.wait()` when it is idle, and go on.
//! while let Step::Read = live.step()? {
//!     live.digest(|new| Ok::<(), std::io::Error>(println!("{} records", new.records().count())))?;
//! }
//! live.finish();
//! live.look(|state| assert!(state.totals.pauses.count > 0));
//! # Ok::<(), gcscope::live::Error>(())
//! ```

mod feed;
mod kept;
mod monitor;
mod names;
mod stream;
mod totals;
mod window;

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc::SyncSender;

use gcscope_input::Follower;

use self::feed::Feed;
pub use self::feed::{STANDARD_INPUT, Step};
use self::monitor::Monitor;
pub use self::monitor::{NewRecords, Settings, Shown, WatchState};
pub use self::stream::Message;
use self::stream::Stream;
pub use self::totals::{BUCKETS, Sum, Totals};

/// Why following had to end.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// An input that is being followed. Its memory is bounded, however long that goes on.
pub struct Live {
    monitor: Monitor,
    /// `None` once it is finished.
    feed: Option<Feed>,
}

impl Live {
    /// Follows a file through its rotations, a directory, a named pipe, or `-` for standard input.
    /// A file or directory need not exist yet.
    pub fn follow(path: &Path, settings: Settings) -> Self {
        let max_open_files = settings.max_open_files;
        let mut monitor = Monitor::new(settings);
        let feed = if path.as_os_str() == "-" {
            Feed::Stream(Stream::reading(STANDARD_INPUT, || Ok(io::stdin()), &mut monitor).into())
        } else if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            let (name, pipe) = (path.display().to_string(), path.to_owned());
            Feed::Stream(Stream::reading(&name, || File::open(pipe), &mut monitor).into())
        } else {
            let mut follower = Box::new(Follower::new(crate::formats(), path));
            follower.keep_open(max_open_files);
            Feed::Files { follower, trouble: None }
        };
        Self { monitor, feed: Some(feed) }
    }

    /// Follows what is sent, as the content of a file called `name`, until every sender is dropped.
    pub fn receive(name: &str, settings: Settings) -> (SyncSender<Message>, Self) {
        let mut monitor = Monitor::new(settings);
        let (sender, stream) = Stream::new(name, &mut monitor);
        (sender, Self { monitor, feed: Some(Feed::Stream(stream.into())) })
    }

    /// Reads some of what there is, without waiting. Call [`digest`](Self::digest) after it.
    pub fn step(&mut self) -> Result<Step, Error> {
        let Self { monitor, feed: Some(feed) } = self else { return Ok(Step::Ended) };
        monitor.take_note().map_or_else(|| feed.step(monitor), |note| Ok(Step::Note(note)))
    }

    /// Tells of what was read since the last call, and drops what is no longer needed. Returns
    /// whether anything has changed.
    pub fn digest<E>(
        &mut self,
        tell: impl FnMut(NewRecords<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        let has_changed = self.monitor.digest(tell)?;
        if let Some(feed) = &mut self.feed {
            self.monitor.drop_ended_runs(|sink| feed.publish(sink));
        }
        Ok(has_changed)
    }

    /// Analyses the window of the newest run, and gives the result to `at`.
    pub fn look<T>(&mut self, at: impl FnOnce(&WatchState<'_>) -> T) -> T {
        self.monitor.look(at)
    }

    /// Waits a little while for more.
    pub fn wait(&mut self) {
        self.feed.iter_mut().for_each(Feed::wait);
    }

    /// Stops following, and takes in the records that were waiting for more.
    pub fn finish(&mut self) {
        self.feed.take().into_iter().for_each(|feed| feed.finish(&mut self.monitor));
    }

    /// Whether any run has been seen.
    pub fn has_runs(&self) -> bool {
        self.monitor.has_runs()
    }

    /// Whether a file to follow has been found. `None` for a stream.
    pub fn has_found_files(&self) -> Option<bool> {
        match self.feed.as_ref()? {
            Feed::Files { follower, .. } => Some(follower.has_found_input()),
            Feed::Stream(_) => None,
        }
    }
}

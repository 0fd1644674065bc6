//! The output for programs: a line of JSON for each event.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Stdout, Write};
use std::time::{Duration, Instant};

use gcscope::EventWriter;
use gcscope::analysis::{Check, Severity};

use gcscope::live::{NewRecords, WatchState};

/// The least time between two lines with the rolling figures.
const WINDOW_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Lines {
    out: BufWriter<Stdout>,
    /// The findings that have been told of and not cleared, and the run they are in.
    findings: (u64, BTreeMap<Check, Severity>),
    last_window: Option<Instant>,
    /// The rolling figures have changed since they were last written.
    is_behind: bool,
}

impl Lines {
    pub(super) fn new() -> Self {
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        Self { out, findings: (0, BTreeMap::new()), last_window: None, is_behind: false }
    }

    pub(super) fn tell(&mut self, new: &NewRecords<'_>) -> io::Result<()> {
        let mut writer = EventWriter { run: new.run, trace: new.context, out: &mut self.out };
        if new.is_redescribed {
            writer.run()?;
        }
        new.records().try_for_each(|record| writer.record(record))?;
        self.is_behind = true;
        self.out.flush()
    }

    /// Whether the rolling figures should be written now.
    pub(super) fn is_due(&self) -> bool {
        self.is_behind && self.last_window.is_none_or(|last| last.elapsed() >= WINDOW_INTERVAL)
    }

    pub(super) fn show(&mut self, state: &WatchState<'_>, is_last: bool) -> io::Result<()> {
        let Some(shown) = &state.shown else { return Ok(()) };
        let is_due = self.is_due() || is_last && self.is_behind;
        let found = &shown.report.diagnosis.findings;
        let now = found.iter().map(|finding| (finding.id, finding.severity)).collect();
        let (run, told) = std::mem::replace(&mut self.findings, (shown.run, now));
        let is_same_run = run == shown.run;

        let mut writer = EventWriter { run, trace: shown.report.trace, out: &mut self.out };
        for &check in told.keys().filter(|it| !is_same_run || !self.findings.1.contains_key(it)) {
            writer.finding_cleared(check)?;
        }
        writer.run = shown.run;
        for finding in found {
            if !is_same_run || told.get(&finding.id) != Some(&finding.severity) {
                writer.finding(&shown.report.diagnosis, finding.id)?;
            }
        }
        if is_due {
            writer.window(&shown.report)?;
            (self.last_window, self.is_behind) = (Some(Instant::now()), false);
        }
        self.out.flush()
    }

    /// Fails as a write would if the reader has gone, which a quiet input would never show.
    #[cfg(unix)]
    pub(super) fn check_reader(&self) -> io::Result<()> {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};

        let mut watched = [PollFd::new(self.out.get_ref(), PollFlags::empty())];
        let is_closed = poll(&mut watched, Some(&Timespec::default())).is_ok()
            && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP);
        if is_closed { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }

    #[cfg(not(unix))]
    pub(super) fn check_reader(&self) -> io::Result<()> {
        Ok(())
    }
}

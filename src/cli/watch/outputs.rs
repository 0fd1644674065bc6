//! Everything that `watch` tells: on standard output, on standard error and to Prometheus.

use std::io;

use gcscope::{Document, Format};

use super::dashboard::{Dashboard, describe_totals};
use super::lines::Lines;
use super::metrics;
use super::server::Server;
use crate::messages;
use crate::output::Output;
use gcscope::live::{NewRecords, WatchState};

/// How many of the notes that the dashboard showed are repeated once it has gone.
const MAX_NOTES: usize = 20;

pub(super) enum View {
    Dashboard(Box<Dashboard>),
    Lines(Lines),
    Nothing,
}

pub(super) struct Outputs {
    view: View,
    server: Option<Server>,
    notes: Vec<String>,
}

impl Outputs {
    pub(super) fn new(view: View, server: Option<Server>) -> Self {
        Self { view, server, notes: Vec::new() }
    }

    pub(super) fn note(&mut self, note: String) {
        let View::Dashboard(dashboard) = &mut self.view else { return messages::notes(&[note]) };
        dashboard.note(&note);
        if self.notes.len() < MAX_NOTES {
            self.notes.push(note);
        }
    }

    /// Tells of something that will pass, until this is called with `None`.
    pub(super) fn note_for_now(&mut self, note: Option<String>) {
        match &mut self.view {
            View::Dashboard(dashboard) => {
                dashboard.note(note.as_ref().or(self.notes.last()).map_or("", String::as_str));
            }
            _ => messages::notes(note.as_slice()),
        }
    }

    pub(super) fn tell(&mut self, new: &NewRecords<'_>) -> io::Result<()> {
        match &mut self.view {
            View::Lines(lines) => lines.tell(new),
            _ => Ok(()),
        }
    }

    /// Whether it has something to show even if nothing has changed.
    pub(super) fn is_behind(&self) -> bool {
        matches!(&self.view, View::Lines(lines) if lines.is_due())
    }

    pub(super) fn show(&mut self, state: &WatchState<'_>, is_catching_up: bool) -> io::Result<()> {
        // Scraped halfway, a backlog would look like a burst of collections.
        if let Some(server) = self.server.as_ref().filter(|_| !is_catching_up) {
            server.publish(metrics::page(Some(state)));
        }
        match &mut self.view {
            View::Dashboard(dashboard) => dashboard.show(state, is_catching_up),
            View::Lines(lines) => lines.show(state, false)?,
            View::Nothing => {}
        }
        Ok(())
    }

    /// Looks after the terminal or the pipe. Returns false if the user has asked to quit.
    pub(super) fn attend(&mut self) -> io::Result<bool> {
        match &mut self.view {
            View::Dashboard(dashboard) => dashboard.attend(),
            View::Lines(lines) => lines.check_reader().map(|()| true),
            View::Nothing => Ok(true),
        }
    }

    /// A dashboard vanishes with its screen, so it leaves the report on its last window behind.
    pub(super) fn close(self, state: &WatchState<'_>) -> anyhow::Result<()> {
        match self.view {
            View::Dashboard(dashboard) => drop(dashboard),
            View::Lines(mut lines) => return Ok(lines.show(state, true)?),
            View::Nothing => return Ok(()),
        }
        let output = Output::new(None, &[])?;
        let written = state.shown.as_ref().map_or(Ok(()), |shown| {
            output.write(|out| {
                shown.report.write(Format::Text, output.text_style(), out)?;
                writeln!(out, "\n{}", describe_totals(state.totals))
            })
        });
        self.notes.into_iter().for_each(|note| messages::notes(&[note]));
        written
    }
}

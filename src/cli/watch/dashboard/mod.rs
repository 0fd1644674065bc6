//! The output for people: a dashboard that takes over the terminal until it is dropped.

mod draw;
mod screen;
#[cfg(test)]
mod tests;

use std::io;
use std::time::{Duration, Instant, SystemTime};

use ratatui::DefaultTerminal;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::crossterm::execute;
use ratatui::style::Color;

use self::draw::Status;
use self::screen::Screen;
pub(super) use self::screen::describe_totals;
use gcscope::live::WatchState;

/// How often it is drawn when nothing but the time has changed.
const TICK: Duration = Duration::from_secs(1);

pub(super) struct Dashboard {
    /// Never dropped: that would write to a terminal that may have hung up, and panic on failing.
    terminal: std::mem::ManuallyDrop<DefaultTerminal>,
    screen: Screen,
    status: Status,
    last_read: Option<SystemTime>,
    is_catching_up: bool,
    has_colour: bool,
    /// `None` if it needs drawing.
    drawn: Option<Instant>,
}

impl Dashboard {
    pub(super) fn open(input: &str) -> io::Result<Self> {
        let terminal = ratatui::try_init().inspect_err(|_| restore_terminal())?;
        Ok(Self {
            terminal: std::mem::ManuallyDrop::new(terminal),
            screen: Screen::default(),
            status: Status { input: input.to_owned(), ..Status::default() },
            last_read: None,
            is_catching_up: false,
            has_colour: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            drawn: None,
        })
    }

    pub(super) fn show(&mut self, state: &WatchState<'_>, is_catching_up: bool) {
        (self.screen, self.last_read) = (Screen::of(state), state.last_read);
        (self.is_catching_up, self.drawn) = (is_catching_up, None);
    }

    pub(super) fn note(&mut self, note: &str) {
        (self.status.note, self.drawn) = (note.to_owned(), None);
    }

    /// Takes the keys that were pressed, and draws if need be. Returns false if asked to quit.
    pub(super) fn attend(&mut self) -> io::Result<bool> {
        while event::poll(Duration::ZERO)? {
            match event::read()? {
                Event::Key(key) if is_quit(key) => return Ok(false),
                _ => self.drawn = None,
            }
        }
        if self.drawn.is_none_or(|drawn| drawn.elapsed() >= TICK) {
            let silence = self.last_read.and_then(|at| at.elapsed().ok());
            self.status.activity = match silence.map(|silence| silence.as_secs()) {
                _ if self.is_catching_up => "catching up".to_owned(),
                None => String::new(),
                Some(..3) => "live".to_owned(),
                Some(seconds @ ..120) => format!("last record {seconds} s ago"),
                Some(seconds) => format!("last record {} min ago", seconds / 60),
            };
            self.terminal.draw(|frame| {
                draw::draw(frame, &self.screen, &self.status);
                if !self.has_colour {
                    frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
                }
            })?;
            self.drawn = Some(Instant::now());
        }
        Ok(true)
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        restore_terminal();
    }
}

/// The terminal passes Ctrl-C on as a key while the dashboard has it.
fn is_quit(key: KeyEvent) -> bool {
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
    matches!(key.code, KeyCode::Char('q' | 'Q')) || is_control && key.code == KeyCode::Char('c')
}

fn restore_terminal() {
    // A terminal that has hung up needs no restoring.
    let _ = ratatui::try_restore();
    let _ = execute!(io::stdout(), Show);
}

//! `gcscope watch`: follow records as they are written.
//!
//! The [`session`] has the library follow the input, and hands what comes of it to the [`outputs`].

mod dashboard;
mod lines;
mod metrics;
mod outputs;
mod process;
mod server;
mod session;
mod stuck;

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use gcscope::model::{MILLISECOND, Nanos, PauseGoal, SECOND};
use gcscope::record::Target;

use self::dashboard::Dashboard;
use self::lines::Lines;
use self::outputs::{Outputs, View};
use self::process::Recording;
use self::server::Server;
use self::session::Session;
use crate::record::command;
use crate::record::signals::Signals;
use crate::record::target::TargetArguments;
use crate::{UNUSABLE, messages, values};
use gcscope::live::{Live, STANDARD_INPUT, Settings};

const USAGE: &str = "gcscope watch [OPTIONS] (INPUT | --pid PID | -- COMMAND...)";

const EXAMPLES: &str = "\
Examples:
  gcscope watch gc.log                                 a dashboard; q quits
  gcscope watch gc.log | jq 'select(.event==\"pause\")'  a line of JSON for each event
  gcscope watch gc.log --listen 9400 --format none     metrics for Prometheus
  gcscope watch /var/jfr                               a JFR repository, or a directory of logs
  kubectl logs -f POD | gcscope watch -                from a container
  gcscope watch -- java -jar app.jar                   through the recorder";

const MMU_WINDOWS: [Nanos; 4] = [10 * MILLISECOND, 100 * MILLISECOND, SECOND, 10 * SECOND];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    Dashboard,
    /// A line for each event
    #[value(alias = "jsonl")]
    Json,
    /// Nothing, for use with --listen
    None,
}

#[derive(Debug, Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub(crate) struct WatchArguments {
    /// A log, a JFR repository, a directory of either, or - for standard input. It need not exist yet
    #[arg(value_name = "INPUT", conflicts_with_all = ["pid", "binary", "command", "via", "every", "harness", "probe", "buffer_kib", "perf_events"])]
    input: Option<PathBuf>,

    /// Serve Prometheus metrics at /metrics. A bare port, 9400 or :9400, means loopback
    #[arg(long, value_name = "ADDRESS", value_parser = server::address)]
    listen: Option<SocketAddr>,

    /// What to write to standard output [default: dashboard on a terminal, else json]
    #[arg(long)]
    format: Option<Format>,

    /// How far back the rolling figures and the findings look
    #[arg(long, value_name = "DURATION", value_parser = values::length, default_value = "5m")]
    window: Nanos,

    /// Give the rolling MMU for windows of this length too; may be repeated
    #[arg(long, value_name = "DURATION", value_parser = values::length, value_delimiter = ',')]
    mmu_window: Vec<Nanos>,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms [default: the goal the input states]
    #[arg(long, value_name = "MAX/SLICE", value_parser = values::pause_goal)]
    pause_goal: Option<PauseGoal>,

    #[command(flatten, next_help_heading = "Through the recorder")]
    target: TargetArguments,
}

impl WatchArguments {
    fn settings(&self) -> Result<Settings> {
        if self.mmu_window.iter().any(|&window| window > self.window) {
            bail!("an --mmu-window is longer than --window, which it must fit in");
        }
        let mut mmu_windows = self.mmu_window.clone();
        mmu_windows.extend(MMU_WINDOWS.iter().filter(|&&window| window <= self.window));
        mmu_windows.sort_unstable();
        mmu_windows.dedup();
        // A command that is started here would inherit a raised limit.
        let max_open_files = self.input.as_ref().map_or(0, |_| files_to_spare());
        Ok(Settings {
            length: self.window,
            mmu_windows,
            pause_goal: self.pause_goal,
            max_open_files,
        })
    }

    fn format(&self) -> Result<Format> {
        let can_draw = io::stdout().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        match self.format {
            Some(Format::Dashboard) if !io::stdout().is_terminal() => {
                bail!("the dashboard needs a terminal on standard output")
            }
            Some(format) => Ok(format),
            None => Ok(if can_draw { Format::Dashboard } else { Format::Json }),
        }
    }
}

pub(crate) fn run(arguments: &WatchArguments) -> Result<ExitCode> {
    let (settings, format) = (arguments.settings()?, arguments.format()?);
    let (target, mut options) = (arguments.target.target(), arguments.target.options()?);
    let name = match (&arguments.input, &target) {
        (Some(input), _) if input.as_os_str() == "-" => STANDARD_INPUT.to_owned(),
        (Some(input), _) => input.display().to_string(),
        (None, Some(target)) => process::name_of(target),
        (None, None) => bail!("say what to watch: a file, a directory, -, --pid PID or -- COMMAND"),
    };
    crate::output::Output::new(None, arguments.input.as_slice())?;
    let signals = Signals::catch().context("cannot catch Ctrl-C")?;
    stuck::watch_over(Arc::clone(&signals.stop));
    let mut outputs = open_outputs(format, &name, arguments.listen)?;

    let (mut live, recording) = match target {
        Some(target) => {
            if format == Format::Dashboard && matches!(target, Target::Command(_)) {
                let file = process::divert_to_file(&mut options)?;
                let file = file.display();
                outputs.note(format!("quitting ends the command; its output is in {file}"));
            } else if format == Format::Json {
                command::divert_to_standard_error(&mut options)?;
            }
            signals.share_terminal_with(&target).context("cannot catch Ctrl-Z")?;
            let (sender, live) = Live::receive(&name, settings);
            (live, Some(Recording::start(target, options, sender, &signals)))
        }
        None => {
            if name == STANDARD_INPUT && io::stdin().is_terminal() {
                bail!("standard input is a terminal; pipe a log in, or name a file");
            }
            (Live::follow(arguments.input.as_deref().unwrap_or("-".as_ref()), settings), None)
        }
    };
    let session = Session {
        name: &name,
        live: &mut live,
        outputs: &mut outputs,
        stop: &signals.stop,
        feed_stops: recording.is_some(),
    };
    let followed = session.run();
    let was_stopped = signals.stop.fetch_or(followed.is_err(), Ordering::Relaxed);
    let closed = live.look(|state| outputs.close(state));
    let failure = recording.map(|recording| recording.finish(&signals)).transpose()?.flatten();
    let status = failure.map(|failure| failure.status);
    match followed.and(closed) {
        Err(error) if !is_closed_output(&error, was_stopped) => return Err(error),
        Ok(()) if failure.is_some_and(|failure| failure.is_explained) => {}
        Ok(()) if !was_stopped && !live.has_runs() => {
            messages::error(format_args!("{name}: it ended without any GC record"));
            if arguments.input.is_some() {
                messages::how_to_get_a_log();
            }
            return Ok(ExitCode::from(status.unwrap_or(UNUSABLE)));
        }
        _ => {}
    }
    Ok(ExitCode::from(status.unwrap_or(0)))
}

fn open_outputs(format: Format, name: &str, listen: Option<SocketAddr>) -> Result<Outputs> {
    let start = |address| {
        Server::start(address, metrics::page(None))
            .with_context(|| format!("cannot listen on {address}"))
    };
    let (server, address) = listen.map(start).transpose()?.unzip();
    let view = match format {
        Format::Dashboard => {
            View::Dashboard(Dashboard::open(name).context("cannot use the terminal")?.into())
        }
        Format::Json => View::Lines(Lines::new()),
        Format::None => View::Nothing,
    };
    let mut outputs = Outputs::new(view, server);
    if let Some(address) = address {
        outputs.note(format!("serving metrics at http://{address}/metrics"));
    }
    Ok(outputs)
}

/// The reader has all it wants, as with `| head`, or the terminal has hung up.
fn is_closed_output(error: &anyhow::Error, was_stopped: bool) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| was_stopped || cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Raises the limit on open files, and returns how many of them logs may take.
#[cfg(unix)]
fn files_to_spare() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    /// The most that macOS allows.
    const WANTED: u64 = 10_240;
    /// For the server's connections, and the files that are being looked at.
    const RESERVED: u64 = 192;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(WANTED);
    let raised = maximum.unwrap_or(WANTED).min(WANTED).max(current);
    let outcome = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum });
    outcome.map_or(current, |()| raised).min(WANTED).saturating_sub(RESERVED).max(1) as usize
}

#[cfg(not(unix))]
fn files_to_spare() -> usize {
    usize::MAX
}

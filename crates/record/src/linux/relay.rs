//! A process between a command and its standard error, for runtimes that log nowhere else.
//!
//! It passes the program's output on, and appends the runtime's lines to the hooks' log. It is not
//! part of the recorder because a program whose output has no reader is killed.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::process::Child;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gcscope_model::launch::{Launcher, Recipes, Sieve, Sorted};

use super::command::invoking_user;
use super::sys::stream;
use super::{helper, hook_log};
use crate::catalog;

const NAME: &str = "gc-log-relay";
const RUNTIME: &str = "GCSCOPE_RUNTIME";
const LOG: &str = "GCSCOPE_LOG";
const KEEP: &str = "GCSCOPE_KEEP";

/// How often the size of a terminal is looked at.
const TICK: Duration = Duration::from_millis(100);
/// After this much silence, what looked like the start of a runtime's line was the program's.
const SILENCE: Duration = Duration::from_secs(2);

pub(super) struct Relay {
    pub(super) helper: Child,
    /// The name of the runtime whose lines it takes out.
    pub(super) runtime: &'static str,
}

fn duplicate(stream: BorrowedFd<'_>) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}

impl Relay {
    /// Leads standard error through it, and standard output too if that goes to the same place, so
    /// that the two stay in order.
    pub(super) fn start(
        program: &Path,
        launcher: &dyn Launcher,
        keep: bool,
        log: &Path,
        streams: &mut [Option<Arc<File>>; 3],
    ) -> io::Result<Self> {
        let given = |index: usize, own| duplicate(streams[index].as_ref().map_or(own, AsFd::as_fd));
        let (standard_output, standard_error) = (io::stdout(), io::stderr());
        let (output, errors) =
            (given(1, standard_output.as_fd())?, given(2, standard_error.as_fd())?);
        let identity = |file: &File| file.metadata().map(|facts| (facts.dev(), facts.ino()));
        let are_joined = identity(&output)? == identity(&errors)?;
        let (reader, writer) = if errors.is_terminal() {
            stream::terminal_like(&errors)
        } else {
            stream::packet_pipe()
        }?;
        // The command may open it again as /dev/stderr.
        fchown(&writer, invoking_user().map(|(user, _)| user), None)?;

        let mut command = helper::command(program, NAME);
        command.env(RUNTIME, launcher.name()).env(LOG, log).env(KEEP, keep.to_string());
        let helper = stream::in_own_session(&mut command).stdin(reader).stdout(errors).spawn()?;
        streams[2] = Some(Arc::new(writer));
        if are_joined {
            streams[1] = streams[2].clone();
        }
        Ok(Self { helper, runtime: launcher.name() })
    }
}

pub(super) fn run_if_asked(recipes: Recipes) -> Option<()> {
    let runtime = helper::setting(NAME, RUNTIME)?;
    let sieve = catalog::launchers(recipes).find(|launcher| runtime == launcher.name())?.sieve()?;
    let (log, keep) = (helper::setting(NAME, LOG)?, helper::setting(NAME, KEEP)? == "true");
    // If the output is closed, ending here lets the program find that out as it would have.
    let _ = relay(sieve, log.as_ref(), keep);
    Some(())
}

fn relay(mut sieve: Box<dyn Sieve>, log: &Path, keep: bool) -> io::Result<()> {
    let (mut input, mut output) =
        (duplicate(io::stdin().as_fd())?, duplicate(io::stdout().as_fd())?);
    let (is_terminal, job) = (input.is_terminal(), stream::parents_group());
    let (mut buffer, mut heard) = (vec![0; 1 << 18], Instant::now());
    loop {
        if is_terminal {
            stream::copy_size(&output, &input, job);
        }
        let (mut sorted, mut length, mut has_ended) = (Sorted::default(), 0, false);
        // A terminal gives little at a time, and may stop in the middle of a write.
        while !has_ended
            && (length == 0 || is_terminal && length < buffer.len())
            && stream::can_read(&input, if length == 0 { TICK } else { Duration::ZERO })
        {
            // A terminal ends with an error.
            let count = input.read(&mut buffer[length..]).unwrap_or(0);
            (length, has_ended) = (length + count, count == 0);
        }
        if length > 0 {
            sieve.take(&buffer[..length], !is_terminal, &mut sorted);
            heard = Instant::now();
        }
        if has_ended || heard.elapsed() > SILENCE {
            sieve.release(&mut sorted);
        }
        for line in &sorted.lines {
            // The file is gone once the recording has ended.
            let file = OpenOptions::new().append(true).open(log);
            let _ = file.and_then(|mut file| file.write_all(hook_log::entry(line).as_bytes()));
        }
        pass_on(if keep { &buffer[..length] } else { &sorted.output }, &mut output)?;
        if has_ended {
            return Ok(());
        }
    }
}

fn pass_on(mut bytes: &[u8], output: &mut File) -> io::Result<()> {
    while !bytes.is_empty() {
        match output.write(bytes) {
            Ok(count) => bytes = &bytes[count..],
            // Whoever shares the stream may have made it non-blocking.
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Err(error),
            // A full disk or a closed terminal would not have killed the program.
            Err(_) => break,
        }
    }
    Ok(())
}

//! Sending a request to a runtime that writes a log. Doing it here serves the containers and
//! installations that lack the runtime's own tools.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use gcscope_model::launch::Listener;

use super::Writer;
use crate::linux::procfs::{self, Stat, Status};
use crate::linux::sys::process::{peer, send_signal};

/// A runtime answers only between pauses.
const PATIENCE: Duration = Duration::from_secs(20);

pub(super) fn request(writer: &Writer, request: &str) -> io::Result<()> {
    let listener = writer.own_log.listener(writer.inner_pid);
    let socket = writer.temporary(&listener.socket);
    let mut stream = match UnixStream::connect(&socket) {
        Ok(stream) => stream,
        Err(_) => start_listener(writer, &listener, &socket)?,
    };
    if peer(&stream)? != writer.pid {
        return Err(io::Error::other("its attach socket belongs to another process"));
    }
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request.as_bytes())?;
    let mut answer = String::new();
    stream.take(4096).read_to_string(&mut answer)?;
    writer.own_log.check(&answer).map_err(io::Error::other)
}

/// The signal would kill a process that does not catch it, and make one that may not listen print
/// its threads.
fn start_listener(writer: &Writer, listener: &Listener, socket: &Path) -> io::Result<UnixStream> {
    let caught = Status::of(writer.pid).and_then(|status| status.mask("SigCgt")).unwrap_or(0);
    let mut settings = procfs::words(writer.pid, "cmdline")
        .into_iter()
        .chain(procfs::words(writer.pid, "environ"));
    if settings.any(|setting| setting.contains(listener.disabled_by)) {
        return Err(io::Error::other(format!("it runs with {}", listener.disabled_by)));
    } else if caught >> (listener.signal - 1) & 1 == 0 {
        return Err(io::Error::other("it does not accept attach requests"));
    } else if Stat::of(writer.pid).is_some_and(|stat| stat.is_suspended) {
        return Err(io::Error::other("it is suspended"));
    }
    let request = writer.temporary(&listener.trigger);
    let _ = fs::remove_file(&request);
    let file = File::create_new(&request)?;
    // It heeds only a file of its own user, or of root.
    let _ = std::os::unix::fs::fchown(&file, Some(writer.user), None);
    let stream = send_signal(writer.pid, listener.signal).and_then(|()| {
        let start = Instant::now();
        loop {
            sleep(Duration::from_millis(5));
            match UnixStream::connect(socket) {
                Ok(stream) => return Ok(stream),
                Err(_) if start.elapsed() < PATIENCE && Stat::of(writer.pid).is_some() => {}
                Err(_) => return Err(io::Error::other("it did not answer the attach request")),
            }
        }
    });
    let _ = fs::remove_file(&request);
    stream
}

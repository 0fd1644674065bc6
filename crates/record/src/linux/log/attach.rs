//! HotSpot's attach protocol, which `jcmd` speaks. Speaking it here serves JREs and containers,
//! which have no `jcmd`.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Jvm;
use crate::linux::procfs::{self, Stat, Status};
use crate::linux::sys::process::{peer, send_signal};

/// A JVM answers only between pauses.
const PATIENCE: Duration = Duration::from_secs(20);

/// Runs a diagnostic command that prints nothing when it succeeds.
pub(super) fn run(jvm: &Jvm, command: &str) -> io::Result<()> {
    request(jvm, "jcmd", [command, ""])
}

/// Does what `jinfo -flag -NAME` would.
pub(super) fn clear_flag(jvm: &Jvm, name: &str) -> io::Result<()> {
    request(jvm, "setflag", [name, "0"])
}

fn request(jvm: &Jvm, operation: &str, [first, second]: [&str; 2]) -> io::Result<()> {
    let socket = jvm.temporary(&format!(".java_pid{}", jvm.inner_pid));
    let mut stream = match UnixStream::connect(&socket) {
        Ok(stream) => stream,
        Err(_) => start_listener(jvm, &socket)?,
    };
    if peer(&stream)? != jvm.pid {
        return Err(io::Error::other("its attach socket belongs to another process"));
    }
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(format!("1\0{operation}\0{first}\0{second}\0\0").as_bytes())?;
    let mut answer = String::new();
    stream.take(4096).read_to_string(&mut answer)?;
    match answer.trim() {
        "0" => Ok(()),
        "" => Err(io::Error::other("it refused the connection; run gcscope as the JVM's user")),
        answer => Err(io::Error::other(format!(
            "it answered: {}",
            answer.lines().nth(1).unwrap_or(answer)
        ))),
    }
}

/// A JVM that gets `SIGQUIT` and finds a certain file starts to listen. The signal would kill one
/// that does not catch it, and make one that may not listen print its threads.
fn start_listener(jvm: &Jvm, socket: &Path) -> io::Result<UnixStream> {
    let caught = Status::of(jvm.pid).and_then(|status| status.mask("SigCgt")).unwrap_or(0);
    let mut settings =
        procfs::words(jvm.pid, "cmdline").into_iter().chain(procfs::words(jvm.pid, "environ"));
    if settings.any(|setting| setting.contains("-XX:+DisableAttachMechanism")) {
        return Err(io::Error::other("it runs with -XX:+DisableAttachMechanism"));
    } else if caught >> (libc::SIGQUIT - 1) & 1 == 0 {
        return Err(io::Error::other("it does not accept attach requests"));
    } else if Stat::of(jvm.pid).is_some_and(|stat| stat.is_suspended) {
        return Err(io::Error::other("it is suspended"));
    }
    let request = jvm.temporary(&format!(".attach_pid{}", jvm.inner_pid));
    let _ = fs::remove_file(&request);
    let file = File::create_new(&request)?;
    // A JVM heeds only a file of its own user, or of root.
    let _ = std::os::unix::fs::fchown(&file, Some(jvm.user), None);
    let stream = send_signal(jvm.pid, libc::SIGQUIT).and_then(|()| {
        let start = Instant::now();
        loop {
            sleep(Duration::from_millis(5));
            match UnixStream::connect(socket) {
                Ok(stream) => return Ok(stream),
                Err(_) if start.elapsed() < PATIENCE && Stat::of(jvm.pid).is_some() => {}
                Err(_) => return Err(io::Error::other("it did not answer the attach request")),
            }
        }
    });
    let _ = fs::remove_file(&request);
    stream
}

//! Pipes, terminals and files that a command's output passes through.

use std::fs::{File, OpenOptions};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use super::{checked, opened};

/// The reading and writing ends of a pipe from which each write is read apart.
pub(crate) fn packet_pipe() -> io::Result<(File, File)> {
    // Each write takes a page, so the usual size would hold only 16.
    const SIZE: i32 = 1 << 20;
    let mut ends = [0; 2];
    // SAFETY: `ends` has room for the two descriptors that the call opens.
    unsafe {
        checked(libc::pipe2(ends.as_mut_ptr(), libc::O_CLOEXEC | libc::O_DIRECT))?;
        libc::fcntl(ends[0], libc::F_SETPIPE_SZ, SIZE);
        Ok((opened(ends[0])?.into(), opened(ends[1])?.into()))
    }
}

/// The two ends of a terminal with the size and modes of `real`, which passes output on unchanged.
pub(crate) fn terminal_like(real: &File) -> io::Result<(File, File)> {
    let master =
        OpenOptions::new().read(true).write(true).custom_flags(libc::O_NOCTTY).open("/dev/ptmx")?;
    let (descriptor, mut modes) = (master.as_raw_fd(), MaybeUninit::<libc::termios>::zeroed());
    // SAFETY: all zeros is a valid `termios`, and `TIOCGPTPEER` opens a descriptor.
    let terminal = unsafe {
        checked(libc::tcgetattr(real.as_raw_fd(), modes.as_mut_ptr()))?;
        modes.assume_init_mut().c_oflag &= !libc::OPOST;
        checked(libc::tcsetattr(descriptor, libc::TCSANOW, modes.as_ptr()))?;
        checked(libc::unlockpt(descriptor))?;
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        opened(libc::ioctl(descriptor, libc::TIOCGPTPEER, flags))?
    };
    copy_size(real, &master, None);
    Ok((master, terminal.into()))
}

/// If that changes the size of `to`, the process group `job` is told as by its own terminal.
pub(crate) fn copy_size(from: &File, to: &File, job: Option<i32>) {
    let [mut wanted, mut size] = [[0u16; 4]; 2];
    // SAFETY: both arrays have the layout of `struct winsize`.
    unsafe {
        libc::ioctl(to.as_raw_fd(), libc::TIOCGWINSZ, &mut size);
        if libc::ioctl(from.as_raw_fd(), libc::TIOCGWINSZ, &mut wanted) == 0 && wanted != size {
            libc::ioctl(to.as_raw_fd(), libc::TIOCSWINSZ, &wanted);
            job.map(|group| libc::killpg(group, libc::SIGWINCH));
        }
    }
}

pub(crate) fn parents_group() -> Option<i32> {
    // SAFETY: they take no pointer.
    Some(unsafe { libc::getpgid(libc::getppid()) }).filter(|&group| group > 1)
}

/// Keeps a terminal's signals and job control from the process.
pub(crate) fn in_own_session(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` may be called between `fork` and `exec`.
    unsafe { command.pre_exec(|| checked(libc::setsid()).map(drop)) }
}

/// Waits until a read would return at once.
pub(crate) fn can_read(file: &File, patience: Duration) -> bool {
    let mut request = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: `request` is one writable `pollfd`.
    unsafe { libc::poll(&mut request, 1, patience.as_millis() as i32) > 0 }
}

/// Gives back the room of a file's first bytes, where the file system can.
pub(crate) fn free_space(file: &File, length: u64) {
    let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
    // SAFETY: it takes no pointer.
    unsafe { libc::fallocate(file.as_raw_fd(), mode, 0, length as libc::off_t) };
}

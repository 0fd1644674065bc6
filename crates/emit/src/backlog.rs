//! Bytes that wait for a file, and go on waiting while it cannot be written.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::Error;

/// How much an output holds back before it drops what is new.
pub(crate) const MAX_HELD: usize = 16 << 20;

pub(crate) fn create(path: &Path) -> Result<File, Error> {
    File::create(path).map_err(|error| Error::File(path.to_owned(), error))
}

/// Writes `bytes`, and leaves in it what could not be written. A disk that fills and is cleared
/// again then holds no torn record.
pub(crate) fn write_out(bytes: &mut Vec<u8>, to: &mut dyn Write) -> io::Result<()> {
    let mut written = 0;
    let result = loop {
        match bytes.get(written..).filter(|rest| !rest.is_empty()).map(|rest| to.write(rest)) {
            None => break to.flush(),
            Some(Ok(0)) => break Err(ErrorKind::WriteZero.into()),
            Some(Ok(count)) => written += count,
            Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
            Some(Err(error)) => break Err(error),
        }
    };
    bytes.drain(..written.min(bytes.len()));
    result
}

/// The error of an output that has dropped records since it last flushed.
pub(crate) fn overflowed() -> io::Error {
    io::Error::other("too much was waiting to be written")
}

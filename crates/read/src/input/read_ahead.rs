//! Reads and decompresses on one thread while another parses.

use std::io::{self, Read};
use std::sync::mpsc::sync_channel;

use super::compression::Opened;

const CHUNK: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

/// Gives `each` all of `content` in order, with how many stored bytes have been read. What comes
/// before an error is still given.
pub(super) fn for_each_chunk(
    mut content: Opened,
    mut each: impl FnMut(&[u8], u64),
) -> io::Result<()> {
    let (filled, to_parse) = sync_channel(CHUNKS_AHEAD);
    let (parsed, to_fill) = sync_channel::<Vec<u8>>(CHUNKS_AHEAD + 2);
    std::thread::scope(|scope| {
        let reading = scope.spawn(move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                match content.read(&mut buffer) {
                    Ok(0) => return Ok(()),
                    Ok(length) => filled
                        .send((buffer, length, content.stored_bytes_read()))
                        .map_err(io::Error::other)?,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Err(error) => return Err(error),
                }
                buffer = to_fill.try_recv().unwrap_or_else(|_| vec![0; CHUNK]);
            }
        });
        for (buffer, length, stored_bytes_read) in to_parse {
            each(&buffer[..length], stored_bytes_read);
            // Once reading is over, nobody needs the buffer back.
            let _ = parsed.try_send(buffer);
        }
        reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

//! Reads a zip archive from its front, for one that has lost the index at its end.
//!
//! The `zip` crate can do so only where each header states a size, which streaming writers leave out.

use std::io::{self, BufRead, Read};

use flate2::bufread::DeflateDecoder;

const SIGNATURE: [u8; 4] = *b"PK\x03\x04";
/// The checksum and sizes that may follow a member take at most this many bytes.
const LONGEST_TRAILER: usize = 24;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;
const ENCRYPTED: u16 = 1;
const SIZE_FOLLOWS: u16 = 1 << 3;

/// Gives `each` the name and content of every member, up to the first whose end cannot be found.
pub(super) fn for_each_member(
    mut archive: impl BufRead,
    mut each: impl FnMut(&[u8], &mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    while pass_signature(&mut archive)? {
        let mut header = [0; 26];
        archive.read_exact(&mut header)?;
        let field = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
        let (flags, method, name_length) = (field(2), field(4), usize::from(field(22)));
        let size = u64::from(field(14)) | u64::from(field(16)) << 16;
        let mut name_and_extras = vec![0; name_length + usize::from(field(24))];
        archive.read_exact(&mut name_and_extras)?;
        let name = &name_and_extras[..name_length];
        let is_sized = size > 0 || flags & SIZE_FOLLOWS == 0 || name.ends_with(b"/");
        match method {
            _ if flags & ENCRYPTED != 0 => break,
            DEFLATED => each(name, &mut DeflateDecoder::new(&mut archive))?,
            STORED if is_sized => each(name, &mut archive.by_ref().take(size))?,
            _ => break,
        }
    }
    Ok(())
}

/// Returns whether another member begins here, or after the trailer of the last.
fn pass_signature(archive: &mut impl BufRead) -> io::Result<bool> {
    let mut last = [0; SIGNATURE.len()];
    for byte in archive.bytes().take(LONGEST_TRAILER + SIGNATURE.len()) {
        last = [last[1], last[2], last[3], byte?];
        if last == SIGNATURE {
            return Ok(true);
        }
    }
    Ok(false)
}

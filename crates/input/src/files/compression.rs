//! Undoes gzip, zstd, xz and bzip2, told by their first bytes.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::expansion::Allowance;

/// Enough to tell a tar archive, and what a foreign file is.
const HEAD_LENGTH: u64 = 4096;
const MAX_LAYERS: usize = 4;
/// `xz -9` needs 65 MiB.
const MAX_XZ_KIBIBYTES: u32 = 256 << 10;
/// What the names of compressed files end in.
pub(crate) const SUFFIXES: [&str; 4] = [".gz", ".zst", ".xz", ".bz2"];

pub(crate) fn is_compressed(head: &[u8]) -> bool {
    is_gzip(head) || is_zstd(head) || is_xz(head) || is_bzip2(head)
}

fn is_xz(head: &[u8]) -> bool {
    head.starts_with(b"\xfd7zXZ\0")
}

fn is_bzip2(head: &[u8]) -> bool {
    // The level, and then the mark of a block or of the end.
    matches!(head, [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, ..])
}

fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(&[0x1f, 0x8b])
}

fn is_zstd(head: &[u8]) -> bool {
    // pzstd begins with a frame that decoders skip.
    matches!(head, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..])
}

/// The content of a file, decompressed.
pub(crate) struct Opened {
    head: io::Cursor<Vec<u8>>,
    /// What cut the head short. It is returned once the bytes before it have been read.
    failure: Option<io::Error>,
    rest: Box<dyn Read + Send>,
    stored_bytes_read: Arc<AtomicU64>,
    pub(super) allowance: Allowance,
}

impl Opened {
    /// `max_bytes` is what it may expand to, unless it is a pipe.
    pub(crate) fn new(
        stored: impl Read + Send + 'static,
        max_bytes: Option<u64>,
    ) -> io::Result<Self> {
        let count = Arc::default();
        let allowance = max_bytes.map_or(Allowance::Growing(Arc::clone(&count)), Allowance::Fixed);
        let stored = Counted { inner: stored, count: Arc::clone(&count) };
        let mut opened = Self::peek(Box::new(stored), &count, &allowance);
        for _ in 0..=MAX_LAYERS {
            let inner: Box<dyn Read + Send> = match opened.head() {
                head if is_gzip(head) => Box::new(flate2::read::MultiGzDecoder::new(opened)),
                head if is_zstd(head) => Box::new(zstd::Decoder::new(opened)?),
                head if is_xz(head) => Box::new(lzma_rust2::XzReader::new_mem_limit(
                    io::BufReader::new(opened),
                    true,
                    MAX_XZ_KIBIBYTES,
                )),
                head if is_bzip2(head) => Box::new(bzip2::read::MultiBzDecoder::new(opened)),
                [] => return opened.failure.take().map_or(Ok(opened), Err),
                _ => return Ok(opened),
            };
            opened = Self::peek(Box::new(allowance.cap(inner, 0)), &count, &allowance);
        }
        Err(io::Error::other(format!("it is compressed more than {MAX_LAYERS} times over")))
    }

    fn peek(mut rest: Box<dyn Read + Send>, count: &Arc<AtomicU64>, allowance: &Allowance) -> Self {
        let mut head = Vec::new();
        let failure = rest.by_ref().take(HEAD_LENGTH).read_to_end(&mut head).err();
        Self {
            head: io::Cursor::new(head),
            failure,
            rest,
            stored_bytes_read: Arc::clone(count),
            allowance: allowance.clone(),
        }
    }

    /// The first few kilobytes.
    pub(crate) fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    pub(crate) fn stored_bytes_read(&self) -> u64 {
        self.stored_bytes_read.load(Ordering::Relaxed)
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 => self.failure.take().map_or_else(|| self.rest.read(buffer), Err),
            length => Ok(length),
        }
    }
}

struct Counted<R> {
    inner: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.count.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn xz(text: &[u8]) -> Vec<u8> {
        let options = lzma_rust2::XzOptions::with_preset(0);
        let mut writer = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
        writer.write_all(text).unwrap();
        writer.finish().unwrap()
    }

    fn bzip2(text: &[u8]) -> Vec<u8> {
        let mut writer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        writer.write_all(text).unwrap();
        writer.finish().unwrap()
    }

    fn read(stored: Vec<u8>) -> io::Result<String> {
        io::read_to_string(Opened::new(io::Cursor::new(stored), None)?)
    }

    #[test]
    fn xz_and_bzip2_are_read_through_every_stream_and_fail_where_cut() {
        for compress in [xz, bzip2] {
            let mut stored = [compress(b"one\n"), compress(b"two\n")].concat();
            assert_eq!(read(stored.clone()).unwrap(), "one\ntwo\n");
            stored.truncate(stored.len() - 9);
            assert!(read(stored).is_err());
        }
        assert_eq!(read(b"BZh is a word".to_vec()).unwrap(), "BZh is a word");
    }
}

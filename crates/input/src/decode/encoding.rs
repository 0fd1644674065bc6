//! UTF-16, which PowerShell writes when output is redirected.

use encoding_rs::{Decoder, Encoding, UTF_8};

/// How one file's text is encoded.
pub(super) struct TextEncoding {
    /// `None` for ASCII and its supersets: GC records are ASCII, so they need no decoding.
    utf16: Option<Decoder>,
    decoded: String,
}

impl TextEncoding {
    /// The encoding that a byte-order mark at the start of `head` names.
    pub(super) fn of(head: &[u8]) -> Self {
        let encoding = Encoding::for_bom(head)
            .map(|(encoding, _)| encoding)
            .filter(|&encoding| encoding != UTF_8);
        Self { utf16: encoding.map(Encoding::new_decoder_with_bom_removal), decoded: String::new() }
    }

    pub(super) fn is_ascii_superset(&self) -> bool {
        self.utf16.is_none()
    }

    pub(super) fn transcode<'a>(&'a mut self, bytes: &'a [u8]) -> &'a [u8] {
        let Some(decoder) = &mut self.utf16 else { return bytes };
        self.decoded.clear();
        self.decoded.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // With room for the longest result, all of `bytes` is taken.
        let _ = decoder.decode_to_string(bytes, &mut self.decoded, false);
        self.decoded.as_bytes()
    }
}

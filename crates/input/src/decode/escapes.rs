//! Undoes the escapes that stay in a log which was copied from a web page or out of JSON.

use std::borrow::Cow;

use quick_xml::escape::{resolve_predefined_entity, unescape_with};

use crate::text::cursor::contains;

/// Whether `text` has an escape in the arrow between two sizes, or at the start of a tag.
pub(super) fn are_in(text: &[u8]) -> bool {
    const SIGNS: [&[u8]; 6] = [b"-&gt;", b"-&amp;gt;", b"-&#62;", b"-&#x3", b"-\\u003", b"&nbsp;"];
    memchr::memchr2(b'&', b'\\', text).is_some()
        && !text.trim_ascii_start().starts_with(b"<")
        && (SIGNS.iter().any(|sign| contains(text, sign))
            || contains(text, b"&lt;") && text.ends_with(b"&gt;")
            || contains(text, b"\\u003c") && text.ends_with(b"\\u003e"))
}

pub(super) fn undo(text: &[u8]) -> Cow<'_, [u8]> {
    // In XML they belong to the format.
    if memchr::memchr2(b'&', b'\\', text).is_none()
        || text.trim_ascii_start().starts_with(b"<") && !contains(text, b"-&")
    {
        return text.into();
    }
    let mut text = String::from_utf8_lossy(text).replace("-&amp;gt;", "->");
    for (escape, plain) in
        [("\\u003e", ">"), ("\\u003E", ">"), ("\\u003c", "<"), ("\\u003C", "<"), ("\\\"", "\"")]
    {
        text = text.replace(escape, plain);
    }
    let entity = |name: &str| resolve_predefined_entity(name).or((name == "nbsp").then_some(" "));
    unescape_with(&text, entity)
        .map_or_else(|_| text.replace("&gt;", ">"), Cow::into_owned)
        .into_bytes()
        .into()
}

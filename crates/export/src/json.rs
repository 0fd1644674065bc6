//! The pieces of JSON that are written by the million, straight into a buffer.

/// Appends `text` in quotes. Every control code is escaped, since terminals act on some that JSON
/// would let stand.
pub(crate) fn push_string(out: &mut Vec<u8>, text: &str) {
    let needs_escape = |character: char| character.is_control() || matches!(character, '"' | '\\');
    out.push(b'"');
    let mut plain = 0;
    for (at, character) in text.char_indices().filter(|&(_, character)| needs_escape(character)) {
        out.extend_from_slice(&text.as_bytes()[plain..at]);
        match character {
            '"' | '\\' => out.extend([b'\\', character as u8]),
            _ => out.extend(format!("\\u{:04x}", u32::from(character)).bytes()),
        }
        plain = at + character.len_utf8();
    }
    out.extend_from_slice(&text.as_bytes()[plain..]);
    out.push(b'"');
}

pub(crate) fn push_integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_read_back_whole_and_hold_no_control_code() {
        let (text, mut out) = ("a\"b\\c\n\u{1b}[2J\u{9b}é", Vec::new());
        push_string(&mut out, text);
        let written = String::from_utf8(out).unwrap();
        assert!(!written.contains(char::is_control));
        assert_eq!(serde_json::from_str::<String>(&written).unwrap(), text);
    }
}

//! JFR's ways of storing values.

/// The value of one field.
#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    /// Any integer, or a boolean as 0 or 1.
    Number(u64),
    Text(&'a str),
}

/// Seven bits a byte, lowest first. A ninth byte holds eight.
pub(super) fn number(out: &mut Vec<u8>, mut value: u64) {
    for _ in 0..8 {
        if value < 0x80 {
            break;
        }
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub(super) fn text(out: &mut Vec<u8>, value: &str) {
    const UTF_8: u8 = 3;
    out.push(UTF_8);
    number(out, value.len() as u64);
    out.extend_from_slice(value.as_bytes());
}

/// Writes an event of type `id`, after its size, which counts itself.
pub(super) fn event(out: &mut Vec<u8>, id: u64, content: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    number(out, id);
    content(out);
    let length = (out.len() - start) as u64;
    let width = (1..9).find(|width| length + width < 1 << (7 * width)).unwrap_or(9);
    number(out, length + width);
    out[start..].rotate_right(width as usize);
}

pub(super) fn fields(out: &mut Vec<u8>, fields: &[Field<'_>]) {
    for field in fields {
        match *field {
            Field::Number(value) => number(out, value),
            Field::Text(value) => text(out, value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_an_event_counts_its_own_bytes() {
        for (content, size) in [(125, &[127][..]), (126, &[0x81, 1]), (16_381, &[0x81, 0x80, 1])] {
            let mut out = Vec::new();
            event(&mut out, 9, |out| out.resize(out.len() + content, 0));
            assert_eq!(out[..=size.len()], [size, &[9]].concat());
            assert_eq!(out.len(), size.len() + 1 + content);
        }
    }

    #[test]
    fn the_largest_number_takes_nine_bytes() {
        let mut out = Vec::new();
        number(&mut out, u64::MAX);
        assert_eq!(out, [0xff; 9]);
    }
}

//! Rows as lines of CSV or of JSON.

use std::io::{self, Write};

use jiff::Timestamp;

use super::cell::{Cell, Column, Pairs};
use crate::json::{push_integer, push_string};

/// A spreadsheet runs a cell that begins with one of these, and some take the full-width forms too.
const OPENS_FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn write_csv_header(columns: &[Column], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", columns.iter().map(|column| column.name).collect::<Vec<_>>().join(","))
}

pub(super) fn push_csv(line: &mut Vec<u8>, row: &[Cell<'_>]) -> io::Result<()> {
    for &cell in row {
        match cell {
            Cell::Null => {}
            Cell::Text(text) => push_csv_text(line, text),
            Cell::Timestamp(micros) => push_timestamp(line, micros)?,
            Cell::Map(pairs) => {
                let start = line.len();
                push_object(line, pairs);
                let object = line.split_off(start);
                push_csv_text(line, &String::from_utf8_lossy(&object));
            }
            Cell::Integer(_) | Cell::Real(_) | Cell::Boolean(_) => push_json(line, cell)?,
        }
        line.push(b',');
    }
    line.pop();
    line.push(b'\n');
    Ok(())
}

/// Text stays text: an apostrophe disarms a formula, and control codes are written out.
fn push_csv_text(line: &mut Vec<u8>, text: &str) {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b',' | b'"' | b';');
    let is_formula = |text: &str| text.trim_start().starts_with(OPENS_FORMULA);
    if !text.is_empty() && text.bytes().all(is_plain) && !is_formula(text) {
        return line.extend_from_slice(text.as_bytes());
    }
    line.push(b'"');
    // Where lists are separated by semicolons, a spreadsheet begins a cell at each.
    for piece in text.split_inclusive(';') {
        if is_formula(piece.trim_start_matches('"')) {
            line.push(b'\'');
        }
        for character in piece.chars() {
            match character {
                '"' => line.extend(b"\"\""),
                _ if character.is_control() => {
                    line.extend(character.escape_default().map(|c| c as u8))
                }
                _ => line.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
    }
    line.push(b'"');
}

pub(super) fn push_jsonl(
    line: &mut Vec<u8>,
    table: Option<&str>,
    columns: &[Column],
    row: &[Cell<'_>],
) -> io::Result<()> {
    let fields = columns.iter().map(|column| column.name).zip(row.iter().copied());
    let mut before = b'{';
    for (name, cell) in table.map(|name| ("table", Cell::Text(name))).into_iter().chain(fields) {
        line.extend([std::mem::replace(&mut before, b','), b'"']);
        line.extend_from_slice(name.as_bytes());
        line.extend(b"\":");
        push_json(line, cell)?;
    }
    line.extend(b"}\n");
    Ok(())
}

fn push_json(line: &mut Vec<u8>, cell: Cell<'_>) -> io::Result<()> {
    match cell {
        Cell::Null => line.extend(b"null"),
        Cell::Integer(integer) => push_integer(line, integer),
        // With its point, so that a reader that guesses types does not take it for an integer.
        Cell::Real(real) => write!(line, "{real:?}")?,
        Cell::Boolean(flag) => write!(line, "{flag}")?,
        Cell::Text(text) => push_string(line, text),
        Cell::Timestamp(micros) => {
            line.push(b'"');
            push_timestamp(line, micros)?;
            line.push(b'"');
        }
        Cell::Map(pairs) => push_object(line, pairs),
    }
    Ok(())
}

fn push_timestamp(line: &mut Vec<u8>, micros: i64) -> io::Result<()> {
    write!(line, "{:.6}", Timestamp::from_microsecond(micros).map_err(io::Error::other)?)
}

fn push_object(line: &mut Vec<u8>, pairs: Pairs<'_>) {
    line.push(b'{');
    pairs.for_each(|key, value| {
        push_string(line, key);
        line.push(b':');
        push_string(line, value);
        line.push(b',');
    });
    line.pop_if(|last| *last == b',');
    line.push(b'}');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv(row: &[Cell<'_>]) -> String {
        let mut line = Vec::new();
        push_csv(&mut line, row).unwrap();
        String::from_utf8(line).unwrap()
    }

    #[test]
    fn text_cannot_become_a_formula_and_numbers_keep_their_sign() {
        let texts = ["=1+1", " @SUM(A1)", "-Xmx1g", "\t+1", "a;=b", "＝1", "a=b"].map(Cell::Text);
        assert_eq!(
            csv(&texts),
            "\"'=1+1\",\"' @SUM(A1)\",\"'-Xmx1g\",\"'\\t+1\",\"a;'=b\",\"'＝1\",a=b\n"
        );
        assert_eq!(csv(&[Cell::Integer(-5), Cell::Real(-1.0)]), "-5,-1.0\n");
    }

    #[test]
    fn empty_text_differs_from_null_and_a_row_stays_on_its_line() {
        let row = [Cell::Null, Cell::Text(""), Cell::Text("a,\"b\"\n"), Cell::Timestamp(1)];
        assert_eq!(csv(&row), ",\"\",\"a,\"\"b\"\"\\n\",1970-01-01T00:00:00.000001Z\n");
    }
}

//! Gathers rows into columns, and writes a Parquet row group whenever there are enough.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use rustc_hash::FxHashMap;

use super::cell::{Cell, Column, Kind};
use super::{Table, schema};

/// Bounds memory, at about eight bytes a cell.
const ROWS_IN_A_GROUP: usize = 1 << 16;

/// Definition levels: a value is null or there, and a map is null, empty or has this entry.
const NULL: i16 = 0;
const PRESENT: i16 = 1;
const ENTRY: i16 = 2;

/// One of Parquet's columns. A map takes two: its keys and its values.
#[derive(Default)]
struct Leaf {
    definitions: Vec<i16>,
    /// Empty unless it belongs to a map.
    repetitions: Vec<i16>,
    /// Integers as they are, the bits of reals, 0 or 1, or indices into `texts`.
    values: Vec<i64>,
    texts: Vec<ByteArray>,
    text_indices: FxHashMap<Box<str>, usize>,
}

impl Leaf {
    fn push(&mut self, definition: i16, value: i64) {
        self.definitions.push(definition);
        self.values.push(value);
    }

    fn push_text(&mut self, definition: i16, text: &str) {
        let index = self.text_indices.get(text).copied().unwrap_or_else(|| {
            self.text_indices.insert(text.into(), self.texts.len());
            self.texts.push(text.into());
            self.texts.len() - 1
        });
        self.push(definition, index as i64);
    }

    fn write(&mut self, column: &mut ColumnWriter<'_>) -> Result<()> {
        let definitions = Some(self.definitions.as_slice());
        let repetitions = Some(self.repetitions.as_slice()).filter(|levels| !levels.is_empty());
        let values = self.values.iter().copied();
        match column {
            ColumnWriter::Int64ColumnWriter(column) => {
                column.write_batch(&self.values, definitions, repetitions)?
            }
            ColumnWriter::DoubleColumnWriter(column) => {
                let reals = Vec::from_iter(values.map(|bits| f64::from_bits(bits.cast_unsigned())));
                column.write_batch(&reals, definitions, repetitions)?
            }
            ColumnWriter::BoolColumnWriter(column) => {
                let flags = Vec::from_iter(values.map(|flag| flag != 0));
                column.write_batch(&flags, definitions, repetitions)?
            }
            ColumnWriter::ByteArrayColumnWriter(column) => {
                let texts = Vec::from_iter(values.map(|index| self.texts[index as usize].clone()));
                column.write_batch(&texts, definitions, repetitions)?
            }
            _ => unreachable!("`declare` uses no other physical type"),
        };
        self.definitions.clear();
        self.repetitions.clear();
        self.values.clear();
        self.texts.clear();
        self.text_indices.clear();
        Ok(())
    }
}

fn declare(Column { name, kind }: Column) -> String {
    match kind {
        Kind::Integer => format!("optional int64 {name};"),
        Kind::Real => format!("optional double {name};"),
        Kind::Boolean => format!("optional boolean {name};"),
        Kind::Text => format!("optional binary {name} (STRING);"),
        Kind::Timestamp => format!("optional int64 {name} (TIMESTAMP(MICROS,true));"),
        Kind::Map => format!(
            "optional group {name} (MAP) {{ repeated group key_value {{
                required binary key (STRING); required binary value (STRING); }} }}"
        ),
    }
}

pub(super) struct ParquetFile {
    /// What it has written is handed on after each row group.
    writer: SerializedFileWriter<Vec<u8>>,
    columns: &'static [Column],
    leaves: Vec<Leaf>,
    rows: usize,
}

impl ParquetFile {
    pub(super) fn new(table: Table) -> Result<Self> {
        let columns = schema::columns(table);
        let fields: String = columns.iter().copied().map(declare).collect();
        let schema = parse_message_type(&format!("message {} {{ {fields} }}", table.name()))?;
        let mut properties =
            WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
        // Times and sizes hardly repeat, so a dictionary of them only costs time.
        for column in columns.iter().filter(|column| !matches!(column.kind, Kind::Text | Kind::Map))
        {
            properties = properties.set_column_dictionary_enabled(column.name.into(), false);
        }
        let writer =
            SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))?;
        let leaves = (0..writer.schema_descr().num_columns()).map(|_| Leaf::default()).collect();
        Ok(Self { writer, columns, leaves, rows: 0 })
    }

    pub(super) fn push(&mut self, row: &[Cell<'_>], out: &mut dyn Write) -> io::Result<()> {
        let mut rest = self.leaves.as_mut_slice();
        for (column, &cell) in self.columns.iter().zip(row) {
            let own;
            (own, rest) = rest.split_at_mut(if column.kind == Kind::Map { 2 } else { 1 });
            match (own, cell) {
                ([keys, values], cell) => push_map(keys, values, cell),
                ([leaf], Cell::Integer(value) | Cell::Timestamp(value)) => {
                    leaf.push(PRESENT, value)
                }
                ([leaf], Cell::Real(real)) => leaf.push(PRESENT, real.to_bits().cast_signed()),
                ([leaf], Cell::Boolean(flag)) => leaf.push(PRESENT, flag.into()),
                ([leaf], Cell::Text(text)) => leaf.push_text(PRESENT, text),
                (own, _) => own[0].definitions.push(NULL),
            }
        }
        self.rows += 1;
        if self.rows == ROWS_IN_A_GROUP {
            self.write_group()?;
            self.writer.flush()?;
            out.write_all(&std::mem::take(self.writer.inner_mut()))?;
        }
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for leaf in &mut self.leaves {
            let missing = || ParquetError::General("the schema lacks a column".to_owned());
            let mut column = group.next_column()?.ok_or_else(missing)?;
            leaf.write(column.untyped())?;
            column.close()?;
        }
        self.rows = 0;
        group.close().map(drop)
    }

    pub(super) fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.rows > 0 {
            self.write_group()?;
        }
        out.write_all(&self.writer.into_inner()?)
    }
}

fn push_map(keys: &mut Leaf, values: &mut Leaf, cell: Cell<'_>) {
    let mut entries = 0;
    if let Cell::Map(pairs) = cell {
        pairs.for_each(|key, value| {
            keys.push_text(ENTRY, key);
            values.push_text(ENTRY, value);
            entries += 1;
        });
    }
    for leaf in [keys, values] {
        if entries == 0 {
            leaf.definitions.push(if let Cell::Null = cell { NULL } else { PRESENT });
        }
        // The first entry begins a row, and the others carry it on.
        leaf.repetitions.extend((0..entries.max(1)).map(|entry| i16::from(entry > 0)));
    }
}

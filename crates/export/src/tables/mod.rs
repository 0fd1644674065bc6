//! Runs as rows of tables, in Parquet, CSV or JSON lines.
//!
//! [`schema`] defines each column once, by its name, type and value. docs/fleets.md describes them.

mod cell;
mod parquet;
mod run;
mod run_id;
mod schema;
mod text;

use std::io::{self, Write};

use self::parquet::ParquetFile;
pub use self::run::{Labels, RunRows};

/// One of the tables. Each begins with the column `run_id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Table {
    Runs,
    Cycles,
    Pauses,
    Phases,
    Heap,
    Work,
    Findings,
}

impl Table {
    pub const ALL: &[Self] = &[
        Self::Runs,
        Self::Cycles,
        Self::Pauses,
        Self::Phases,
        Self::Heap,
        Self::Work,
        Self::Findings,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Runs => "runs",
            Self::Cycles => "cycles",
            Self::Pauses => "pauses",
            Self::Phases => "phases",
            Self::Heap => "heap",
            Self::Work => "work",
            Self::Findings => "findings",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    Parquet,
    Csv,
    Jsonl,
    /// JSON lines that each name their `table`, so that several tables can share a stream.
    MixedJsonl,
}

enum Encoding {
    Parquet(Box<ParquetFile>),
    Csv,
    Jsonl { names_table: bool },
}

/// Writes one table, a run at a time. Every call must be given the same output.
pub struct TableWriter {
    table: Table,
    encoding: Encoding,
}

impl TableWriter {
    pub fn begin(table: Table, format: TableFormat, out: &mut dyn Write) -> io::Result<Self> {
        let columns = schema::columns(table);
        let encoding = match format {
            TableFormat::Parquet => Encoding::Parquet(Box::new(ParquetFile::new(table)?)),
            TableFormat::Csv => text::write_csv_header(columns, out).map(|()| Encoding::Csv)?,
            TableFormat::Jsonl => Encoding::Jsonl { names_table: false },
            TableFormat::MixedJsonl => Encoding::Jsonl { names_table: true },
        };
        Ok(Self { table, encoding })
    }

    pub fn add(&mut self, run: &RunRows, out: &mut dyn Write) -> io::Result<()> {
        let (table, mut line) = (self.table, Vec::new());
        schema::for_each_row(table, run, &mut |row| {
            line.clear();
            match &mut self.encoding {
                Encoding::Parquet(file) => return file.push(row, out),
                Encoding::Csv => text::push_csv(&mut line, row)?,
                Encoding::Jsonl { names_table } => {
                    let name = names_table.then(|| table.name());
                    text::push_jsonl(&mut line, name, schema::columns(table), row)?
                }
            }
            out.write_all(&line)
        })
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        match self.encoding {
            Encoding::Parquet(file) => file.finish(out),
            Encoding::Csv | Encoding::Jsonl { .. } => Ok(()),
        }
    }
}

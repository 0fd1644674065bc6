//! Runs as rows of tables, in Parquet, CSV or JSON lines.
//!
//! [`schema`] defines each column once, by its name, type and value. docs/tables.md describes them.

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
    /// A row for each run, with its summary.
    Runs,
    /// A row for each collection.
    Cycles,
    /// A row for each pause.
    Pauses,
    /// A row for each phase, in a pause or beside the program.
    Phases,
    /// Readings of the heap and its spaces.
    Heap,
    /// A row for each work packet.
    Work,
    /// A row for each finding.
    Findings,
    /// A row for each value of a general counter.
    Counters,
}

impl Table {
    /// Every table, in the order in which they are written.
    pub const ALL: &[Self] = &[
        Self::Runs,
        Self::Cycles,
        Self::Pauses,
        Self::Phases,
        Self::Heap,
        Self::Work,
        Self::Findings,
        Self::Counters,
    ];

    /// Its name, and the stem of its file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Runs => "runs",
            Self::Cycles => "cycles",
            Self::Pauses => "pauses",
            Self::Phases => "phases",
            Self::Heap => "heap",
            Self::Work => "work",
            Self::Findings => "findings",
            Self::Counters => "counters",
        }
    }
}

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Apache Parquet, compressed with zstd.
    Parquet,
    /// Comma-separated values under a heading.
    Csv,
    /// A JSON object on each line.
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
    /// Writes what comes before the rows. Give every later call the same `out`.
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

    /// Adds the rows that `run` has for this table.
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

    /// Writes what is still held, without which a Parquet file cannot be read.
    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        match self.encoding {
            Encoding::Parquet(file) => file.finish(out),
            Encoding::Csv | Encoding::Jsonl { .. } => Ok(()),
        }
    }
}

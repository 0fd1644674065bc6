//! What an export's options and the name of its output say about its format and layout.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, is_separator};

use anyhow::{Result, bail};
use clap::ValueEnum;
use flate2::Compression;
use flate2::write::GzEncoder;
use gcscope::export::Table;

use super::ExportArguments;
use crate::output::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    /// A timeline in Perfetto's protobuf (.pftrace)
    Perfetto,
    /// A timeline in Chrome's trace JSON (.json)
    Chrome,
    /// Pauses and packets for MMTk's visualize.py (.log)
    MmtkLog,
    /// Each hit of a capture on a line, worded as IcedTea's SystemTap tapset does
    Probes,
    /// Tables, as a directory with a file for each (.parquet)
    Parquet,
    /// Likewise (.csv)
    Csv,
    /// Likewise, or all in one stream for - and for a name that ends in .jsonl
    Jsonl,
}

impl Format {
    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "pftrace" | "perfetto-trace" | "perfetto" | "pb" => Self::Perfetto,
            "json" => Self::Chrome,
            "log" => Self::MmtkLog,
            "parquet" => Self::Parquet,
            "csv" => Self::Csv,
            "jsonl" | "ndjson" => Self::Jsonl,
            _ => return None,
        })
    }

    pub(super) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn is_binary(self) -> bool {
        matches!(self, Self::Perfetto | Self::Parquet)
    }
}

/// Where an export goes, and in what format.
pub(super) struct Target<'a> {
    pub(super) format: Format,
    /// `None` for standard output.
    path: Option<&'a Path>,
    pub(super) output: Output<'a>,
    has_extension: bool,
    gzipped: bool,
}

impl<'a> Target<'a> {
    pub(super) fn new(arguments: &'a ExportArguments) -> Result<Self> {
        let path = arguments.output.as_deref().filter(|path| path.as_os_str() != "-");
        let name = path.and_then(Path::file_name).unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        let plain_name = name.strip_suffix(".gz").unwrap_or(&name);
        let implied = plain_name.rsplit_once('.').and_then(|(_, last)| Format::of_extension(last));
        let Some(format) = arguments.format.or(implied) else {
            bail!(
                "add --format, or end the name for -o in .pftrace, .json, .log, .parquet, .csv \
                 or .jsonl"
            );
        };
        if path.is_none() && format.is_binary() && io::stdout().is_terminal() {
            bail!("{} is not text; say with -o where to write it", format.name());
        }
        let output = Output::new(path, &arguments.inputs)?;
        let (has_extension, gzipped) = (implied.is_some(), plain_name != name);
        Ok(Self { format, path, output, has_extension, gzipped })
    }

    /// The directory for `tables`, or `None` if they go into one file or stream.
    pub(super) fn directory(&self, tables: &[Table]) -> Result<Option<&'a Path>> {
        let fit_in_one = tables.len() == 1 || self.format == Format::Jsonl;
        let choose = || format!("one {} file holds one table", self.format.name());
        let Some(path) = self.path else {
            if !fit_in_one {
                bail!("{}; pick it, as with --table pauses, or give -o a directory", choose());
            }
            return Ok(None);
        };
        if path.is_dir() || !path.exists() && path.to_string_lossy().ends_with(is_separator) {
            return Ok(Some(path));
        }
        let must_be_one = self.gzipped || path.exists();
        if must_be_one && !fit_in_one {
            bail!(
                "{}: {}; pick it, as with --table pauses, or give -o a directory",
                path.display(),
                choose()
            );
        }
        Ok(Some(path).filter(|_| !(fit_in_one && (must_be_one || self.has_extension))))
    }

    /// The name of a table's file in a directory.
    pub(super) fn file_name(&self, table: Table) -> String {
        format!("{}.{}", table.name(), self.format.name())
    }

    /// Streams whatever `content` writes into one file.
    pub(super) fn write(
        &self,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.output.write(|out| {
            if !self.gzipped {
                return content(out);
            }
            let encoder = GzEncoder::new(out, Compression::new(2));
            let mut buffered = io::BufWriter::with_capacity(1 << 16, encoder);
            content(&mut buffered)?;
            buffered.into_inner()?.finish().map(drop)
        })
    }
}

//! What an export's options and the name of its output say about its format.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Result, bail};
use clap::ValueEnum;
use flate2::Compression;
use flate2::write::GzEncoder;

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
}

impl Format {
    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "pftrace" | "perfetto-trace" | "perfetto" | "pb" => Self::Perfetto,
            "json" => Self::Chrome,
            "log" => Self::MmtkLog,
            _ => return None,
        })
    }

    fn is_binary(self) -> bool {
        matches!(self, Self::Perfetto)
    }
}

/// Where an export goes, and in what format.
pub(super) struct Target<'a> {
    pub(super) format: Format,
    pub(super) output: Output<'a>,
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
            bail!("add --format, or give -o a name that ends in .pftrace, .json or .log");
        };
        if path.is_none() && format.is_binary() && io::stdout().is_terminal() {
            bail!("this format is not text; name a file with -o");
        }
        let output = Output::new(path, &arguments.inputs)?;
        Ok(Self { format, output, gzipped: plain_name != name })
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

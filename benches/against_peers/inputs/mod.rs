//! Generated inputs, each one whole run.

mod jdk8;
mod jfr;
mod lines;
mod mmtk;
mod nettrace;
mod openj9;

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::support::{Result, unified};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    Unified,
    Jdk8,
    Openj9,
    Jfr,
    JfrOfGc,
    Mmtk,
    Go,
    Dotnet,
    Node,
    NodeNvp,
    Python,
    NativeImage,
}

impl Format {
    /// Those whose growth is measured.
    pub(crate) const SCALED: [Self; 6] =
        [Self::Unified, Self::Jdk8, Self::Openj9, Self::Jfr, Self::JfrOfGc, Self::Mmtk];

    /// The bytes in its large input.
    pub(crate) fn large(self) -> usize {
        match self {
            Self::Jfr | Self::JfrOfGc => 40_000_000,
            Self::Mmtk => 50_000_000,
            _ => 200_000_000,
        }
    }

    /// What `grep -c` counts in it: a word that each collection's record has.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Go => "clock",
            Self::Dotnet => "EventBlock",
            Self::Node => "MB",
            Self::NodeNvp => "pause",
            Self::Python => "done",
            _ => "Pause",
        }
    }
}

pub(crate) struct Inputs {
    pub(crate) directory: PathBuf,
    pub(crate) java: PathBuf,
}

impl Inputs {
    /// A file of about this many `bytes`, which is generated unless it is there.
    pub(crate) fn get(&self, format: Format, bytes: usize) -> Result<PathBuf> {
        let extension = match format {
            Format::Openj9 => "xml",
            Format::Jfr | Format::JfrOfGc => "jfr",
            Format::Dotnet => "nettrace",
            _ => "log",
        };
        let name = format!("{format:?}-{}k.{extension}", bytes / 1000).to_lowercase();
        let path = self.directory.join(name);
        if !path.exists() {
            fs::create_dir_all(&self.directory)?;
            // An interrupted run must not leave a short file to be used by the next.
            let unfinished = &self.directory.join("unfinished").with_extension(extension);
            match format {
                Format::Unified => unified::generate(unfinished, bytes, 0),
                Format::Jdk8 => jdk8::generate(unfinished, bytes),
                Format::Openj9 => openj9::generate(unfinished, bytes),
                Format::Jfr => jfr::OF_A_PROGRAM.generate(unfinished, bytes, &self.java),
                Format::JfrOfGc => jfr::OF_THE_COLLECTOR.generate(unfinished, bytes, &self.java),
                Format::Mmtk => mmtk::generate(unfinished, bytes),
                Format::Go => lines::generate(unfinished, bytes, lines::go),
                Format::Dotnet => nettrace::generate(unfinished, bytes),
                Format::Node => lines::generate(unfinished, bytes, lines::node),
                Format::NodeNvp => lines::generate(unfinished, bytes, lines::node_nvp),
                Format::Python => lines::generate(unfinished, bytes, lines::python),
                Format::NativeImage => lines::generate(unfinished, bytes, lines::native_image),
            }?;
            fs::rename(unfinished, &path)?;
        }
        Ok(path)
    }
}

/// The date and time, without a zone, at which a generated run is this many `milliseconds` old.
fn date(milliseconds: u64) -> Result<String> {
    const START: i64 = 1_780_000_000_000;
    let time = Timestamp::from_millisecond(START + i64::try_from(milliseconds)?)?;
    Ok(time.strftime("%Y-%m-%dT%H:%M:%S%.3f").to_string())
}

//! Where a result goes, and in what format.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use gcscope::{Document, Format, Style};

use crate::draft::{self, Draft};
use crate::overwriting;

/// Sentences are hard to read past this, however wide the terminal.
const WIDEST: usize = 120;

/// The options of a command that writes every [`Format`].
#[derive(Debug, Args)]
pub(crate) struct Destination {
    /// Output format [default: by the extension of -o, or text]
    #[arg(long)]
    format: Option<Format>,

    /// Write to FILE; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    /// Refuses a file that is one of `inputs`, or whose extension implies no format.
    pub(crate) fn open(&self, inputs: &[PathBuf]) -> Result<(Output<'_>, Format)> {
        let output = Output::new(self.output.as_deref(), inputs)?;
        let format = output.format(self.format)?;
        Ok((output, format))
    }
}

/// A file, or standard output.
pub(crate) struct Output<'a> {
    file: Option<&'a Path>,
}

impl<'a> Output<'a> {
    /// Refuses a file that is one of `inputs`. Call `refuse_to_overwrite` too before writing.
    pub(crate) fn new(path: Option<&'a Path>, inputs: &[PathBuf]) -> Result<Self> {
        let file = path.filter(|path| path.as_os_str() != "-");
        overwriting::refuse_inputs(file, inputs)?;
        Ok(Self { file })
    }

    /// Refuses the files that were found in the inputs, and any other that cannot be made again.
    pub(crate) fn refuse_to_overwrite(&self, inputs: &[PathBuf]) -> Result<()> {
        overwriting::refuse_inputs(self.file, inputs)?;
        self.file.map_or(Ok(()), |file| overwriting::refuse_precious(file, None))
    }

    /// Fails now if the file has no directory to go in, so that long work is not lost later.
    pub(crate) fn check_directory(&self) -> Result<()> {
        let directory = self.file.and_then(Path::parent).filter(|it| !it.as_os_str().is_empty());
        match directory.filter(|directory| !directory.is_dir()) {
            Some(missing) => bail!("cannot write in {}: no such directory", missing.display()),
            None => Ok(()),
        }
    }

    /// The format asked for, or else the one that the file's extension implies.
    pub(crate) fn format(&self, asked: Option<Format>) -> Result<Format> {
        let extension = self
            .file
            .and_then(Path::extension)
            .map(|extension| extension.to_string_lossy().to_lowercase());
        Ok(match (asked, extension.as_deref()) {
            (Some(format), _) => format,
            (None, None | Some("txt" | "text")) => Format::Text,
            (None, Some("json")) => Format::Json,
            (None, Some("md" | "markdown")) => Format::Markdown,
            (None, Some("html" | "htm")) => Format::Html,
            (None, Some(other)) => bail!(
                "no format is known for .{other} files; use .txt, .json, .md or .html, or add --format"
            ),
        })
    }

    pub(crate) fn text_style(&self) -> Style {
        let mut style = Style::default();
        if self.file.is_none() && io::stdout().is_terminal() {
            style.colour =
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
            let columns = terminal_size::terminal_size_of(io::stdout())
                .map(|(width, _)| usize::from(width.0));
            style.width = columns.map_or(style.width, |columns| columns.min(WIDEST));
        }
        style
    }

    /// Writes `document` in the style that suits where it goes.
    pub(crate) fn show(&self, document: &dyn Document, format: Format) -> Result<()> {
        self.write(|out| document.write(format, self.text_style(), out))
    }

    /// Streams whatever `content` writes.
    pub(crate) fn write(
        &self,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let outcome = match self.file {
            Some(file) => replace(file, content),
            None if io::stdout().is_terminal() => {
                buffered(anstream::AutoStream::always(io::stdout()), content)
            }
            None => buffered(io::stdout().lock(), content),
        };
        match outcome {
            // The reader has all it wants, as with `| head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.with_context(|| {
                format!(
                    "cannot write {}",
                    self.file.unwrap_or(Path::new("standard output")).display()
                )
            }),
        }
    }
}

/// Makes a limit on file size fail a write, as a full disk does, and not end the process with its
/// drafts left behind. A command that gcscope starts gets the default back.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}

fn buffered(
    to: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, to);
    content(&mut writer)?;
    writer.flush()
}

/// Writes beside `file` and then renames, so that a failed write leaves what was there.
fn replace(file: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if file.metadata().is_ok_and(|existing| !existing.is_file()) {
        return buffered(File::create(file)?, content);
    }
    let target = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let draft = Draft::new(draft::directory_of(&target))?;
    buffered(draft.file(), content)?;
    draft.name_beside(&target)?.persist(&target)?;
    draft::sync_directory(draft::directory_of(&target));
    Ok(())
}

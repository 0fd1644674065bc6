//! The files that no output may replace or add to.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gcscope::Precious;
use same_file::Handle;

/// Refuses `file`, or else redirected standard output, if it is one of `inputs` or a record in one.
pub(crate) fn refuse_inputs(file: Option<&Path>, inputs: &[PathBuf]) -> Result<()> {
    // Opening a pipe to compare it would wait for a writer.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let is_file = |stream: &Handle| stream.as_file().metadata().is_ok_and(|it| it.is_file());
    let redirected = || Handle::stdout().ok().filter(is_file);
    let Some(output) = file.map_or_else(redirected, handle) else { return Ok(()) };
    let is_output = |input: &PathBuf| match input.as_os_str() == "-" {
        true => Handle::stdin().is_ok_and(|input| input == output),
        false => handle(input).is_some_and(|input| input == output),
    };
    let has_content = output.as_file().metadata().is_ok_and(|it| it.len() > 0);
    let directories = inputs.iter().filter(|input| has_content && input.is_dir());
    let entries = directories.flat_map(|it| walkdir::WalkDir::new(it).follow_links(true)).flatten();
    let mut inside = entries.map(walkdir::DirEntry::into_path).filter(is_output);
    let named = inputs.iter().find(|input| is_output(input)).cloned();
    match (
        named.or_else(|| inside.find(|path| Precious::at(gcscope::formats(), path).is_some())),
        file,
    ) {
        (None, _) => Ok(()),
        (Some(_), Some(file)) => bail!(
            "{}: the output would overwrite an input; choose another name for -o",
            file.display()
        ),
        (Some(input), None) => {
            bail!("{}: standard output is redirected to this input", input.display())
        }
    }
}

/// Refuses a file that cannot be made again, unless it is of the kind that the command makes.
pub(crate) fn refuse_precious(file: &Path, own: Option<Precious>) -> Result<()> {
    let what = match Precious::at(gcscope::formats(), file).filter(|&held| Some(held) != own) {
        None => return Ok(()),
        Some(Precious::Capture) => "a capture",
        Some(Precious::Record) => "a GC record",
        Some(Precious::LivePart) => "the current part of a rotated GC log",
        Some(_) => "a file that gcscope did not write",
    };
    bail!(
        "{}: the output would overwrite {what}; give -o another name, or delete the file first",
        file.display()
    )
}

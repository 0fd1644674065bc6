//! `gcscope completions`: a script that teaches a shell the commands and their options.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  gcscope completions bash > ~/.local/share/bash-completion/completions/gcscope
  gcscope completions zsh > ~/.zfunc/_gcscope
  gcscope completions fish > ~/.config/fish/completions/gcscope.fish

Make the directory first if it is missing. For zsh, it must be in $fpath before compinit runs.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompletionsArguments {
    /// The shell that will run the script
    shell: Shell,
}

pub(crate) fn run(arguments: &CompletionsArguments) -> Result<ExitCode> {
    // The generator panics if a write fails, so it gets one that cannot.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "gcscope", &mut script);
    Output::new(None, &[])?.write(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}

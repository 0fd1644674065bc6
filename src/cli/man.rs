//! `gcscope man`: one manual page for all commands, made from their help.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::arguments::Arguments;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  gcscope man | man -l -                             read it
  gcscope man > /usr/local/share/man/man1/gcscope.1  install it";

const DESCRIPTION: &str = "\
gcscope shows what a garbage collector did to a program, whether that is a problem, and what to \
change. It reads HotSpot logs old and new, JFR recordings, OpenJ9 verbose GC XML and MMTk captures, \
and records running programs through their USDT probes.

An INPUT is a file, a directory, an archive, or - for standard input. Its format is told from its \
content, and the parts of a rotation are joined. Results go to standard output, and progress and \
warnings to standard error. Durations need a unit, as in 500us, 20ms, 1.5s or 1h30m.";

const STATUSES: [(&str, &str); 4] = [
    ("0", "Done. record and watch pass on the status of a command that fails."),
    ("1", "check or compare found a failure."),
    ("2", "Bad usage, or an input that cannot be used."),
    ("3", "check or compare could not decide."),
];

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ManArguments {}

pub(crate) fn run() -> Result<ExitCode> {
    Output::new(None, &[])?.write(write_page)?;
    Ok(ExitCode::SUCCESS)
}

fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let mut program = Arguments::command().disable_help_subcommand(true).long_about(DESCRIPTION);
    program.build();
    let version = format!("gcscope {}", env!("CARGO_PKG_VERSION"));
    // Hyphenation is off, since it would break options and commands.
    Roff::new()
        .control("nr", ["HY", "0"])
        .control("TH", ["GCSCOPE", "1", "\"\"", &version])
        .control("nh", [])
        .to_writer(out)?;
    let whole = Man::new(program.clone());
    whole.render_name_section(out)?;
    let mut synopsis = Roff::new();
    synopsis.control("SH", ["SYNOPSIS"]);
    for command in [&program].into_iter().chain(program.get_subcommands()) {
        synopsis.text([roman(usage(command))]).control("br", []);
    }
    synopsis.to_writer(out)?;
    whole.render_description_section(out)?;
    program.get_subcommands().try_for_each(|command| write_command(command, out))?;

    let mut ending = Roff::new();
    ending.control("SH", ["EXIT STATUS"]);
    for (status, meaning) in STATUSES {
        ending.control("TP", []).text([bold(status)]).text([roman(meaning)]);
    }
    ending.control("SH", ["ENVIRONMENT"]).control("TP", []).text([bold("NO_COLOR")]);
    ending.text([roman("If set, no colour is used even on a terminal.")]).to_writer(out)
}

/// The first form of the command's usage.
fn usage(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    usage.lines().next().unwrap_or_default().trim_start_matches("Usage: ").to_owned()
}

fn write_command(command: &Command, out: &mut dyn Write) -> io::Result<()> {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new()
        .control("SH", [format!("GCSCOPE {}", command.get_name().to_uppercase()).as_str()])
        .text([roman(format!("{about}."))])
        .control("PP", [])
        .text([bold(usage(command))])
        .to_writer(out)?;

    // These headings are meant for a page about one command, and here stand a level lower.
    let mut options = Vec::new();
    Man::new(command.clone()).render_options_section(&mut options)?;
    out.write_all(String::from_utf8_lossy(&options).replace("\n.SH ", "\n.SS ").as_bytes())?;

    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut examples = Roff::new();
    for paragraph in help.split("\n\n") {
        let Some(lines) = paragraph.strip_prefix("Examples:\n") else {
            examples.control("PP", []).text([roman(paragraph)]);
            continue;
        };
        examples.control("SS", ["EXAMPLES"]);
        for (line, remark) in examples_in(lines) {
            examples.control("TP", []).text([bold(line)]).text([roman(remark)]);
        }
    }
    examples.to_writer(out)
}

/// Each command line with its remark, which follows a gap or stands alone on the next line.
pub(crate) fn examples_in(lines: &str) -> Vec<(&str, &str)> {
    let mut examples: Vec<(&str, &str)> = Vec::new();
    for line in lines.lines() {
        let line = line.strip_prefix("  ").unwrap_or(line);
        match (line.split_once("  ").unwrap_or((line, "")), examples.last_mut()) {
            (("", remark), Some(last)) => last.1 = remark.trim(),
            ((command, remark), _) => examples.push((command, remark.trim())),
        }
    }
    examples
}

//! The commands. Each one's options and examples are in its own module.

use clap::{Parser, Subcommand};

use crate::check::CheckArguments;
use crate::compare::CompareArguments;
use crate::completions::CompletionsArguments;
use crate::export::ExportArguments;
use crate::man::ManArguments;
use crate::probes::ProbesArguments;
use crate::record::RecordArguments;
use crate::report::{self, ReportArguments};
use crate::size::SizeArguments;
use crate::tune::TuneArguments;
use crate::watch::WatchArguments;

/// Shows what a garbage collector did to a program.
#[derive(Debug, Parser)]
#[command(version, after_help = report::EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) report: ReportArguments,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Report pauses, utilization and heap use (the default command)
    #[command(after_help = report::EXAMPLES)]
    Report(ReportArguments),
    /// Write a timeline to look at, or tables to query
    Export(ExportArguments),
    /// Record a live process: a JVM, Go, .NET, Node.js, Python, or any collector with probes
    Record(RecordArguments),
    /// List the probes of a binary or a process, and say what can be recorded
    Probes(ProbesArguments),
    /// Hold runs to budgets, to fail a build
    Check(CheckArguments),
    /// Tell whether a change made GC better or worse
    Compare(CompareArguments),
    /// Tell how small the heap and the container can be, from records alone
    Size(SizeArguments),
    /// Run a command under many GC settings, and recommend the best
    Tune(TuneArguments),
    /// Follow a log, a JFR repository or a process: a dashboard, JSON lines and Prometheus metrics
    Watch(WatchArguments),
    /// Print a script that makes a shell complete commands and options
    Completions(CompletionsArguments),
    /// Print the manual page, in roff
    Man(ManArguments),
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::man::examples_in;

    /// The words of the call to gcscope in a line of shell, if there is one.
    fn call_in(line: &str) -> Option<Vec<String>> {
        let words = shlex::split(line).unwrap_or_else(|| panic!("unbalanced quotes in {line}"));
        let mut commands = words.split(|word| ["|", ">", ">>", "&"].contains(&word.as_str()));
        commands.find_map(|words| {
            let skipped = words.iter().take_while(|word| *word == "sudo" || word.contains('='));
            let words = &words[skipped.count()..];
            (words.first()? == "gcscope").then(|| words.to_vec())
        })
    }

    #[test]
    fn every_command_has_examples_of_itself_that_parse() {
        for command in Arguments::command().get_subcommands() {
            let (name, help) = (command.get_name(), command.get_after_help().unwrap().to_string());
            let lines = help.split("\n\n").next().unwrap().strip_prefix("Examples:\n").unwrap();
            let examples = examples_in(lines);
            assert!(examples.len() >= 2, "{name}");
            for (line, _) in examples {
                let parsed = Arguments::command().try_get_matches_from(call_in(line).unwrap());
                let parsed = parsed.unwrap_or_else(|error| panic!("{line}\n{error}"));
                assert_eq!(parsed.subcommand_name().unwrap_or("report"), name, "{line}");
            }
        }
    }

    #[test]
    fn the_commands_in_the_manual_parse() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = walkdir::WalkDir::new(root.join("docs")).into_iter();
        let pages = pages.map(|entry| entry.unwrap().into_path()).chain([root.join("README.md")]);
        let mut parsed = 0;
        for page in pages.filter(|page| page.extension().is_some_and(|end| end == "md")) {
            let text = std::fs::read_to_string(&page).unwrap().replace("\\\n", " ");
            let blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
            let lines = blocks.flat_map(str::lines).filter(|line| line.contains("gcscope "));
            for words in lines.filter_map(call_in) {
                if let Err(error) = Arguments::try_parse_from(&words) {
                    assert!(!error.use_stderr(), "{}: {words:?}\n{error}", page.display());
                }
                parsed += 1;
            }
        }
        assert!(parsed >= 20, "only {parsed} commands were found");
    }
}

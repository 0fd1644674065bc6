//! The manual page and the completions, as `man` and shells take them.

use std::collections::BTreeSet;

use assert_cmd::Command;

use crate::support::{gcscope, outcome};

fn printed(arguments: &[&str]) -> String {
    let (status, text, messages) = outcome(gcscope().args(arguments));
    assert_eq!((status, messages.as_str()), (0, ""), "{arguments:?}");
    text
}

fn commands() -> Vec<String> {
    let help = printed(&["--help"]);
    let list = help.split("\n\n").find_map(|part| part.strip_prefix("Commands:\n")).unwrap();
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect()
}

fn options_of(command: &str) -> BTreeSet<String> {
    let help = printed(&[command, "-h"]);
    let rows = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    let long = |row: &str| row.split(' ').find(|word| word.starts_with("--")).map(str::to_owned);
    rows.filter_map(long).collect()
}

#[test]
fn the_manual_page_has_every_option_under_its_command() {
    let (page, commands) = (printed(&["man"]).replace("\\-", "-"), commands());
    assert!(commands.len() >= 9, "{commands:?}");
    for command in commands {
        let heading = format!("\"GCSCOPE {}\"", command.to_uppercase());
        let section = page.split("\n.SH ").find(|part| part.starts_with(&heading)).unwrap();
        assert!(section.contains(".SS EXAMPLES"), "{command}");
        for option in options_of(&command) {
            assert!(section.contains(&format!("\\fB{option}\\fR")), "{command} {option}");
        }
    }
}

#[test]
fn every_shell_is_told_of_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = printed(&["completions", shell]);
        assert!(script.contains("compare") && script.contains("max-p99"), "{shell}");
    }
}

#[test]
#[ignore = "needs groff"]
fn groff_sets_the_manual_page_without_a_warning() {
    let mut groff = Command::new("groff");
    groff.args(["-man", "-ww", "-Tutf8", "-P-cbou"]).write_stdin(printed(&["man"]));
    let (status, page, warnings) = outcome(&mut groff);
    assert_eq!((status, warnings.as_str()), (0, ""));
    assert!(page.contains("GCSCOPE WATCH") && page.contains("EXIT STATUS"), "{page}");
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_options_and_values() {
    let script = printed(&["completions", "bash"]);
    for (typed, expected) in [
        ("exp", "export"),
        ("check --max-o", "--max-overhead"),
        ("export --format parq", "parquet"),
    ] {
        let ask = format!(
            "{script}\nCOMP_WORDS=(gcscope {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _gcscope gcscope \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"
             echo \"${{COMPREPLY[*]}}\""
        );
        let (_, offered, messages) = outcome(Command::new("bash").write_stdin(ask));
        assert_eq!((offered.trim(), messages.as_str()), (expected, ""));
    }
}

//! Recording Go. `GODEBUG=gctrace=1` makes it write a line a cycle, and only to standard error.

use std::path::Path;

use gcscope_model::launch::{
    Attach, Command, Found, Identity, Image, Launcher, Plan, Process, Recipe, Sieve, Source,
    Variable,
};

use super::sieve::GoSieve;

pub(super) const RECIPE: Recipe = Recipe { probes: &[], launcher: Some(&Go) };

#[derive(Debug)]
struct Go;

impl Launcher for Go {
    fn name(&self) -> &'static str {
        "Go"
    }

    fn noun(&self) -> &'static str {
        "Go program"
    }

    fn recognise(&self, image: &Image<'_>) -> Option<Identity> {
        // From 1.18 the version follows a header of 32 bytes, after its length.
        let version = |info: &[u8]| {
            let (&length, rest) = info.get(32..)?.split_first()?;
            let text = str::from_utf8(rest.get(..usize::from(length))?).ok()?;
            Some(text.strip_prefix("go")?.split(' ').next()?.to_owned())
        };
        (image.section)(".go.buildinfo").map(|info| Identity { version: version(info) })
    }

    fn options(&self, process: &Process) -> Vec<String> {
        process.environment.iter().filter(|it| it.starts_with("GO")).cloned().collect()
    }

    fn signals_threads(&self) -> bool {
        true
    }

    /// Other commands keep their standard error, so this is only for one that names a Go program.
    fn launch(&self, command: &Command<'_>) -> Result<Option<Plan>, String> {
        let own = (command.variable)("GODEBUG").unwrap_or_default().display().to_string();
        let mut levels =
            [&own].into_iter().chain(command.words).filter_map(|it| it.rsplit_once("gctrace="));
        let keep = levels.next_back().is_some_and(|(_, level)| !level.starts_with('0'));
        let (mut tools, programs): (Vec<_>, Vec<_>) =
            command.found.iter().partition(|found| tool_command(found, command).is_some());
        tools.retain(|found| tool_command(found, command) == Some("run"));
        let trace = command.append("GODEBUG", ",", "gctrace=1");
        let variables = match (tools.first(), command.program()) {
            _ if keep => Vec::new(),
            (Some(tool), _) if programs.is_empty() => vec![for_program_only(tool, trace, command)],
            (None, Some(tool)) if tool_command(tool, command) == Some("test") => {
                return Err("`go test` mixes the GC trace into its own output. Build the tests \
                            with `go test -c`, and record the program that it makes"
                    .to_owned());
            }
            (None, None) if programs.is_empty() => return Ok(None),
            _ => vec![trace],
        };
        Ok(Some(Plan { arguments: Vec::new(), variables, source: Source::StandardError { keep } }))
    }

    fn attach(&self) -> Attach {
        Attach::Impossible(
            "Go cannot turn on its GC trace while it runs. Restart it as `gcscope record -- \
             ./program`, or with GODEBUG=gctrace=1 and read its standard error",
        )
    }

    fn if_missed(&self) -> &'static str {
        "no GC trace came from it. It may not have collected yet: Go first does at a heap of 4 MB. \
         If a script starts it, put `gcscope record --` right before it there"
    }

    fn sieve(&self) -> Option<Box<dyn Sieve>> {
        Some(Box::<GoSieve>::default())
    }
}

/// `run` for `go run`, and so on. `None` if the program is not the `go` tool.
fn tool_command<'a>(found: &Found, command: &Command<'a>) -> Option<&'a str> {
    let (name, rest) = command.words.get(found.word?..)?.split_first()?;
    let skipped = if rest.first().is_some_and(|word| word == "-C") { 2 } else { 0 };
    (Path::new(name).file_name()? == "go").then(|| rest.get(skipped).map_or("", String::as_str))
}

/// Has `go run` set `trace` for the program alone. Its compilers would otherwise be traced too, and
/// their traces kept in the build cache. Before 1.21, `GOFLAGS` cannot hold a space.
fn for_program_only(tool: &Found, trace: Variable, command: &Command<'_>) -> Variable {
    let minor = |version: &String| version.split('.').nth(1)?.parse::<u32>().ok();
    let setting = trace.1.display().to_string();
    if tool.version.as_ref().and_then(minor) < Some(21) || setting.contains([' ', '\'', '"']) {
        return trace;
    }
    let own = (command.variable)("GOFLAGS").filter(|flags| !flags.is_empty());
    let mut flags = own.or_else(|| saved_flags(command).map(Into::into)).unwrap_or_default();
    flags.push(format!(" '-exec=env GODEBUG={setting}'"));
    ("GOFLAGS", flags)
}

/// What `go env -w GOFLAGS=...` has saved, which the variable would hide.
fn saved_flags(command: &Command<'_>) -> Option<String> {
    let path = |name, rest| Some(Path::new(&(command.variable)(name)?).join(rest));
    let file = (command.variable)("GOENV").map(Into::into);
    let file =
        file.or_else(|| path("XDG_CONFIG_HOME", "go/env").or(path("HOME", ".config/go/env")));
    let settings = std::fs::read_to_string(file?).ok()?;
    settings.lines().find_map(|line| line.strip_prefix("GOFLAGS=")).map(str::to_owned)
}

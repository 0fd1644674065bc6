//! The programs that a command names, in its arguments or in the shell scripts that it runs.
//!
//! This is a guess, for the plans that should not be applied to every command.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::command::find_program;
use crate::elf::file_name;

const MAX_SCRIPTS: usize = 8;
const MAX_SCRIPT_BYTES: u64 = 1 << 16;
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

#[derive(Default)]
pub(super) struct Mentions {
    pub(super) words: Vec<String>,
    /// Each with the index of the word that names it.
    pub(super) files: Vec<(usize, PathBuf)>,
    /// What relative names may be relative to.
    directories: Vec<PathBuf>,
    scripts: Vec<PathBuf>,
    /// The command is a script in another language, whose arguments are its own business.
    is_other_script: bool,
}

impl Mentions {
    /// The arguments of a runtime are its program's business, so they name nothing.
    pub(super) fn of_runtime(program: &Path, arguments: &[String]) -> Self {
        Self { words: arguments.to_vec(), files: vec![(0, program.into())], ..Self::default() }
    }

    pub(super) fn of_wrapper(arguments: &[String]) -> Self {
        let mut mentions = Self { directories: vec![".".into()], ..Self::default() };
        for argument in arguments {
            match Path::new(argument).is_file() {
                true => mentions.add(argument, true),
                false => split(argument).for_each(|word| mentions.add(word, true)),
            }
        }
        mentions
    }

    /// A script's helpers are on the `PATH` too, so there only what follows `exec` is looked for.
    fn add(&mut self, word: &str, is_argument: bool) {
        let previous = self.words.last().cloned().unwrap_or_default();
        self.words.push(word.to_owned());
        if self.is_other_script {
            return;
        }
        let name = expand(word.rsplit_once('=').map_or(word, |(_, value)| value));
        let on_path = (is_argument || previous == "exec").then(|| find_program(name.as_ref()));
        let Some(path) = on_path.flatten().or_else(|| self.locate(&name)) else { return };
        if previous == "cd" {
            self.directories.push(path);
        } else if path.is_file() {
            self.files.push((self.words.len() - 1, path.clone()));
            self.read_script(path, SHELLS.contains(&file_name(previous.as_ref())));
        }
    }

    /// The start of a path is often a variable, so its end is tried as well.
    fn locate(&self, name: &str) -> Option<PathBuf> {
        let ends = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
        let names = [name].into_iter().chain(ends).filter(|name| !name.is_empty());
        let mut paths = names.flat_map(|name| self.directories.iter().map(move |it| it.join(name)));
        paths.find(|path| path.exists())
    }

    fn read_script(&mut self, path: PathBuf, follows_shell: bool) {
        let mut bytes = Vec::new();
        let read = |file: File| file.take(MAX_SCRIPT_BYTES).read_to_end(&mut bytes);
        // A script on standard input is the command's to read.
        let is_new = self.scripts.len() < MAX_SCRIPTS
            && !self.scripts.contains(&path)
            && !["/dev", "/proc"].iter().any(|special| path.starts_with(special));
        if !is_new || File::open(&path).and_then(read).is_err() {
            return;
        }
        let text = String::from_utf8_lossy(&bytes);
        let names_shell =
            |line: &str| split(line).any(|it| SHELLS.contains(&file_name(it.as_ref())));
        if follows_shell
            || text.lines().next().is_some_and(|it| it.starts_with("#!") && names_shell(it))
        {
            self.directories.extend(path.ancestors().skip(1).take(2).map(Path::to_owned));
            self.scripts.push(path);
            let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            code.flat_map(split).for_each(|word| self.add(word, false));
        } else {
            self.is_other_script = self.words.len() == 1 && text.starts_with("#!");
        }
    }
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ";&|<>()\"'`".contains(c)).filter(|it| !it.is_empty())
}

/// Replaces a variable at the start of `word`.
fn expand(word: &str) -> String {
    let (first, rest) = word.split_at(word.find('/').unwrap_or(word.len()));
    let value = first.strip_prefix('$').and_then(|it| env::var(it.trim_matches(['{', '}'])).ok());
    value.map_or_else(|| word.to_owned(), |value| value + rest)
}

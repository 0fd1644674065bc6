//! A command as it will be run: its program, its environment and its user.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gcscope_model::launch::Process;

use super::account::account;
use super::sys::launch::Launch;
use super::sys::process::{Limits, is_root};
use crate::elf::file_name;
use crate::{Error, Options};

pub(crate) fn invoking_user() -> Option<(u32, u32)> {
    let id = |name| env::var(name).ok()?.parse().ok();
    Some((id("SUDO_UID")?, id("SUDO_GID")?)).filter(|&(user, _)| user != 0 && is_root())
}

/// Searches as a shell does.
pub(super) fn find_program(name: &OsStr) -> Option<PathBuf> {
    if name.as_bytes().contains(&b'/') {
        return Some(PathBuf::from(name)).filter(|path| path.exists());
    }
    let directories = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    let can_run = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    env::split_paths(&directories)
        .map(|directory| Path::new(".").join(directory).join(name))
        .find(can_run)
}

pub(super) struct Invocation {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<OsString>,
    environment: BTreeMap<OsString, OsString>,
    pub(super) streams: [Option<Arc<File>>; 3],
}

impl Invocation {
    pub(super) fn new(words: &[OsString], options: &Options) -> Result<Self, Error> {
        let name = words.first().cloned().unwrap_or_default();
        let program = find_program(&name).ok_or_else(|| {
            let cause = match invoking_user() {
                Some(_) if !name.as_bytes().contains(&b'/') => {
                    "not found on sudo's PATH; give its full path"
                }
                _ => "not found",
            };
            Error::Launch {
                program: name.display().to_string(),
                cause: io::Error::new(ErrorKind::NotFound, cause),
            }
        })?;
        let (environment, streams) = (env::vars_os().collect(), options.command_streams.clone());
        Ok(Self { program, arguments: words.to_vec(), environment, streams })
    }

    /// The argument with which `env` sets the variable `name`.
    fn assignment(&self, name: &str) -> Option<usize> {
        let env = self.arguments.iter().position(|word| file_name(word.as_ref()) == "env")?;
        let is_for_env =
            |word: &&OsString| word.as_bytes().starts_with(b"-") || word.as_bytes().contains(&b'=');
        let words = (env + 1..).zip(self.arguments[env + 1..].iter().take_while(is_for_env));
        let start = format!("{name}=");
        Some(words.filter(|(_, word)| word.as_bytes().starts_with(start.as_bytes())).last()?.0)
    }

    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        match self.assignment(name) {
            Some(at) => {
                Some(OsStr::from_bytes(&self.arguments[at].as_bytes()[name.len() + 1..]).into())
            }
            None => self.environment.get(OsStr::new(name)).cloned(),
        }
    }

    pub(super) fn set_variable(&mut self, name: &str, value: OsString) {
        match self.assignment(name) {
            Some(at) => self.arguments[at] = [name.into(), value].join("=".as_ref()),
            None => drop(self.environment.insert(name.into(), value)),
        }
    }

    /// How its process will look, but for the id.
    pub(super) fn process(&self) -> Process {
        let variable = |(name, value): (&OsString, &OsString)| {
            format!("{}={}", name.display(), value.display())
        };
        Process {
            pid: 0,
            executable: self.program.clone(),
            arguments: self.arguments.iter().map(|word| word.display().to_string()).collect(),
            environment: self.environment.iter().map(variable).collect(),
        }
    }

    pub(super) fn name(&self) -> String {
        self.arguments[0].display().to_string()
    }

    pub(super) fn launch(mut self, limits: Limits) -> io::Result<Launch> {
        let identity = invoking_user().map(|(user, group)| {
            self.environment.retain(|name, _| !name.as_bytes().starts_with(b"SUDO_"));
            let Some(account) = account(user) else { return (user, group, vec![group]) };
            let variables =
                [("HOME", account.home), ("USER", account.name.clone()), ("LOGNAME", account.name)];
            self.environment.extend(variables.map(|(name, value)| (name.into(), value)));
            (user, group, account.groups)
        });
        let variable = |(name, value): (&OsString, &OsString)| {
            CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())
        };
        Ok(Launch {
            program: CString::new(self.program.as_os_str().as_bytes())?,
            arguments: self
                .arguments
                .iter()
                .map(|word| CString::new(word.as_bytes()))
                .collect::<Result<_, _>>()?,
            environment: self.environment.iter().map(variable).collect::<Result<_, _>>()?,
            identity,
            streams: self.streams,
            limits,
        })
    }
}

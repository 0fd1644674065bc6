//! Making the JVMs of a command log from their start.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use super::{DECORATORS, ROTATION, WHAT};
use crate::linux::command::{Invocation, find_program};
use crate::{Error, java};

/// The JVM that a script is likely to start.
pub(crate) fn default_library() -> Option<PathBuf> {
    let at_home = env::var_os("JAVA_HOME")
        .and_then(|home| java::library_of(&PathBuf::from(home).join("bin/java")));
    at_home.or_else(|| java::library_of(&find_program("java".as_ref())?))
}

/// Each JVM writes `/tmp/PREFIX-PID.log`. A JVM that cannot open its log does not start, so the
/// files are not in a directory of ours, which a later JVM or another user could find missing.
pub(crate) struct LaunchOption {
    prefix: String,
}

impl LaunchOption {
    pub(crate) fn new(prefix: String) -> Self {
        Self { prefix }
    }

    /// For `java` itself, of this version.
    pub(crate) fn into_arguments(
        self,
        invocation: &mut Invocation,
        version: &str,
    ) -> Result<Self, Error> {
        let words: Vec<String> =
            invocation.arguments.iter().map(|word| word.display().to_string()).collect();
        let own_log =
            java::vm_arguments(&words).into_iter().find_map(|word| word.strip_prefix("-Xloggc:"));
        let added = match own_log {
            _ if java::has_unified_logging(version) => vec![self.unified()],
            None => self.legacy(&["-XX:+PrintGCDateStamps", "-XX:+PrintGCApplicationStoppedTime"]),
            Some(file) => {
                let problem =
                    format!("Java {version} writes only one, so run it as it is and read {file}");
                return Err(Error::Log { target: invocation.name(), problem });
            }
        };
        invocation.arguments.splice(1..1, added.into_iter().map(OsString::from));
        Ok(self)
    }

    /// For a script, whose JVM is probably of this version. A wrong guess must not keep the JVM from
    /// starting: Java 8 ignores the one variable, and later releases accept what is put in the other.
    pub(crate) fn into_environment(
        self,
        invocation: &mut Invocation,
        version: Option<&str>,
    ) -> Self {
        let (name, added) = match version.is_none_or(java::has_unified_logging) {
            true => ("JDK_JAVA_OPTIONS", self.unified()),
            false => ("JAVA_TOOL_OPTIONS", self.legacy(&[]).join(" ")),
        };
        let value = invocation.environment.entry(name.into()).or_default();
        value.push(if value.is_empty() { added } else { format!(" {added}") });
        self
    }

    fn unified(&self) -> String {
        format!("-Xlog:{WHAT}:file={}:{DECORATORS}:{ROTATION}", self.output())
    }

    fn legacy(&self, more: &[&str]) -> Vec<String> {
        let flags = ["-XX:+PrintGCDetails"].iter().chain(more).map(|&flag| flag.to_owned());
        flags.chain([format!("-Xloggc:{}", self.output())]).collect()
    }

    /// What a JVM calls the log.
    pub(super) fn output(&self) -> String {
        format!("/tmp/{}-%p.log", self.prefix)
    }

    /// The name of a JVM's file, from Java 9 and before it.
    pub(super) fn file_names(&self, inner_pid: u32) -> [String; 2] {
        ["", "pid"].map(|word| format!("{}-{word}{inner_pid}.log", self.prefix))
    }

    /// The JVMs that have a file, however briefly they lived.
    pub(crate) fn writers(&self) -> Vec<u32> {
        let pid = |name: &str| {
            name.strip_prefix(&self.prefix)?
                .strip_suffix(".log")?
                .trim_start_matches(['-', 'p', 'i', 'd'])
                .parse()
                .ok()
        };
        self.files().filter_map(|file| pid(file.file_name().to_str()?)).collect()
    }

    fn files(&self) -> impl Iterator<Item = fs::DirEntry> {
        let files = fs::read_dir("/tmp").into_iter().flatten().flatten();
        files.filter(|file| file.file_name().as_encoded_bytes().starts_with(self.prefix.as_bytes()))
    }
}

impl Drop for LaunchOption {
    fn drop(&mut self) {
        for file in self.files() {
            let _ = fs::remove_file(file.path());
        }
    }
}

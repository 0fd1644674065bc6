//! Sets up and runs the applications. Each run's log, options and errors stay in `target/tmp/cures`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use assert_cmd::Command;
use walkdir::WalkDir;

use super::scenarios::Setup;
use super::words;

/// Ends a run that thrashes. A sound one takes a few seconds.
const TIMEOUT: Duration = Duration::from_secs(180);

/// The part of the JDK's own sources that javac compiles.
const PACKAGE: &str = "com/sun/org/apache/xerces/internal/impl";

/// Debian builds H2 and Tomcat for Java 11, so JDK 8 can run only javac.
#[derive(Clone, Copy)]
pub(crate) enum Application {
    /// `workloads/applications/library.sql`, with about 27 MB live.
    H2,
    /// About 30 MB live.
    Javac,
    /// `workloads/applications/Shop.java`, with about 15 MB live.
    Tomcat,
}

pub(super) struct Run {
    pub(super) log: PathBuf,
    pub(super) succeeded: bool,
}

/// An application that is ready to run on one JDK.
pub(super) struct Installation {
    jdk: u32,
    home: PathBuf,
    directory: tempfile::TempDir,
    records: PathBuf,
    /// What follows the JVM's options.
    arguments: Vec<String>,
}

impl Installation {
    pub(super) fn new(setup: &Setup) -> Self {
        let variable = format!("JDK{}_HOME", setup.jdk);
        let home = env::var_os(&variable).unwrap_or_else(|| panic!("set {variable} to a JDK"));
        // conda's `bin` holds links into the real home.
        let javac = Path::new(&home).join("bin/javac").canonicalize().expect(&variable);
        let records = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cures").join(setup.name);
        if records.exists() {
            fs::remove_dir_all(&records).unwrap();
        }
        fs::create_dir_all(&records).unwrap();
        let mut installation = Self {
            jdk: setup.jdk,
            home: javac.ancestors().nth(2).unwrap().to_owned(),
            directory: tempfile::tempdir().unwrap(),
            records,
            arguments: Vec::new(),
        };
        installation.arguments = match setup.application {
            Application::H2 => h2(),
            Application::Javac => installation.javac(),
            Application::Tomcat => installation.tomcat(),
        };
        installation
    }

    /// Runs it with a GC log, or returns why the JVM refuses `options`.
    pub(super) fn run(&self, options: &[String], round: usize) -> Result<Run, String> {
        let started = self.tool("java").args(options).arg("-version").output().unwrap();
        if !started.status.success() {
            let printed = [started.stdout, started.stderr].concat();
            return Err(words(&String::from_utf8_lossy(&printed)).join(" "));
        }
        let logging = match self.jdk {
            8 => "-Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCApplicationStoppedTime",
            _ => "-Xlog:gc*,safepoint:file=gc.log::filecount=0",
        };
        let mut java = self.tool("java");
        let output =
            java.args(options).args(words(logging)).args(&self.arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        let mut log = fs::read_to_string(self.directory.path().join("gc.log")).unwrap();
        if errors.contains("OutOfMemoryError") {
            log += &errors;
        }
        let keep = |extension: &str, text: &str| {
            let path = self.records.join(format!("{round}.{extension}"));
            fs::write(&path, text).unwrap();
            path
        };
        keep("flags", &(options.join(" ") + "\n"));
        keep("stderr", &errors);
        Ok(Run { log: keep("log", &log), succeeded: output.status.success() })
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        command.env_clear().current_dir(&self.directory).timeout(TIMEOUT);
        command
    }

    fn javac(&self) -> Vec<String> {
        let (archive, module, mut arguments) = if self.jdk == 8 {
            let tools = self.home.join("lib/tools.jar").display().to_string();
            let main = words("com.sun.tools.javac.Main -XDignore.symbol.file");
            ("src.zip", "", [vec!["-cp".to_owned(), tools], main].concat())
        } else {
            let main = "-m jdk.compiler/com.sun.tools.javac.Main --patch-module java.xml=java.xml";
            ("lib/src.zip", "java.xml/", words(main))
        };
        let (archive, package) = (self.home.join(archive), format!("{module}{PACKAGE}"));
        self.tool("jar").arg("xf").arg(archive).arg(&package).assert().success();
        arguments.extend(words("-nowarn -proc:none -implicit:none -d ."));
        for entry in WalkDir::new(self.directory.path().join(package)).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "java") {
                arguments.push(path.display().to_string());
            }
        }
        arguments
    }

    fn tomcat(&self) -> Vec<String> {
        let classes = jar("TOMCAT_JAR", "tomcat10-embed-core.jar") + ":.";
        let options = ["-J-XX:TieredStopAtLevel=1", "-cp", &classes, "-d", "."];
        self.tool("javac").args(options).arg(workload("Shop.java")).assert().success();
        vec!["-cp".to_owned(), classes, "Shop".to_owned()]
    }
}

fn h2() -> Vec<String> {
    let main = words("org.h2.tools.RunScript -url jdbc:h2:mem: -script");
    [vec!["-cp".to_owned(), jar("H2_JAR", "h2.jar")], main, vec![workload("library.sql")]].concat()
}

/// The library that `variable` names, or else Debian's.
fn jar(variable: &str, debian: &str) -> String {
    let path = env::var(variable).unwrap_or_else(|_| format!("/usr/share/java/{debian}"));
    let found = fs::canonicalize(&path);
    found.unwrap_or_else(|error| panic!("{path}: {error}; set {variable}")).display().to_string()
}

fn workload(name: &str) -> String {
    format!("{}/workloads/applications/{name}", env!("CARGO_MANIFEST_DIR"))
}

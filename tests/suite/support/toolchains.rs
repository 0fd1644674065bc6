//! Builds and runs the programs in `workloads/{go,dotnet,node,python}`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;

use super::project_path;

/// One version of a runtime. `GO21_HOME`, `DOTNET8_HOME` and so on say where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Toolchain {
    Go(u32),
    Dotnet(u32),
    Node(u32),
    Python(u32),
}

impl Toolchain {
    pub(crate) const GO: [Self; 2] = [Self::Go(21), Self::Go(26)];
    pub(crate) const DOTNET: [Self; 2] = [Self::Dotnet(8), Self::Dotnet(10)];
    pub(crate) const NODE: [Self; 2] = [Self::Node(20), Self::Node(26)];
    /// Debian's 3.11 has USDT probes, and conda-forge's 3.14 has none.
    pub(crate) const PYTHON: [Self; 2] = [Self::Python(311), Self::Python(314)];

    /// The path of `go`, `dotnet`, `node` or `python3`.
    pub(crate) fn program(self) -> PathBuf {
        let (variable, program) = match self {
            Self::Go(version) => (format!("GO{version}_HOME"), "bin/go"),
            Self::Dotnet(version) => (format!("DOTNET{version}_HOME"), "dotnet"),
            Self::Node(version) => (format!("NODE{version}_HOME"), "bin/node"),
            Self::Python(version) => (format!("PYTHON{version}_HOME"), "bin/python3"),
        };
        let home = std::env::var_os(&variable).unwrap_or_else(|| panic!("set {variable}"));
        Path::new(&home).join(program)
    }
}

/// The workload on one toolchain, with a directory of its own to run in.
pub(crate) struct Churn {
    /// The command line that starts it, without its own arguments.
    pub(crate) words: Vec<PathBuf>,
    pub(crate) directory: tempfile::TempDir,
}

impl Churn {
    pub(crate) fn new(toolchain: Toolchain) -> Self {
        let program = toolchain.program();
        let words = match toolchain {
            Toolchain::Go(version) => {
                vec![built("go/churn.go", &format!("churn-go{version}"), |to| go(&program, to))]
            }
            Toolchain::Dotnet(_) => vec![program, built("dotnet/Churn.cs", "churn.dll", csharp)],
            Toolchain::Node(_) => vec![program, project_path("workloads/node/churn.mjs")],
            Toolchain::Python(_) => vec![program, project_path("workloads/python/churn.py")],
        };
        Self { words, directory: tempfile::tempdir().unwrap() }
    }

    /// The workload, in an empty environment. Spaces separate `settings`, which are `NAME=value`
    /// variables or the runtime's `--options`, and `arguments`, which workloads/README.md lists.
    pub(crate) fn command(&self, settings: &str, arguments: &str) -> Command {
        let (options, variables): (Vec<_>, Vec<_>) =
            settings.split_whitespace().partition(|setting| setting.starts_with('-'));
        let mut command = Command::new(&self.words[0]);
        command.args(options).args(&self.words[1..]).args(arguments.split_whitespace());
        command.env_clear().envs(variables.iter().map(|it| it.split_once('=').unwrap()));
        command.current_dir(&self.directory);
        command
    }

    /// Runs [`Self::command`], which must succeed.
    pub(crate) fn run(&self, settings: &str, arguments: &str) -> Output {
        succeed(&mut self.command(settings, arguments))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// One of the runtime's own counters, as the last run left it.
    pub(crate) fn counter(&self, name: &str) -> f64 {
        let all = fs::read_to_string(self.path("counters.txt")).unwrap();
        let value = all.split_whitespace().find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        value.unwrap_or_else(|| panic!("no {name} in {all}")).parse().unwrap()
    }
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{command:?}\n{printed}{errors}");
    output
}

/// The file `name` among the build's own, compiled from `source` unless it is newer than that.
fn built(source: &str, name: &str, compiler: impl FnOnce(&Path) -> Command) -> PathBuf {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let (source, target) = (project_path("workloads").join(source), cache(name));
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if modified(&target) <= modified(&source) {
        // Another process may be running the old one, or building too.
        let scratch = tempfile::tempdir_in(cache("")).unwrap();
        succeed(compiler(&scratch.path().join(name)).arg(source));
        for file in fs::read_dir(&scratch).unwrap().flatten() {
            fs::rename(file.path(), cache("").join(file.file_name())).unwrap();
        }
    }
    target
}

fn cache(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn go(program: &Path, target: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("CGO_ENABLED", "0").env_remove("GOROOT");
    command.args(["build", "-trimpath", "-o"]).arg(target);
    command
}

/// The compiler of .NET 10 and the libraries of 8, so that both run the result.
fn csharp(target: &Path) -> Command {
    let only_version = |version, folder| {
        let folder = Toolchain::Dotnet(version).program().with_file_name(folder);
        fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()
    };
    let settings = project_path("workloads/dotnet/churn.runtimeconfig.json");
    fs::copy(settings, target.with_extension("runtimeconfig.json")).unwrap();
    let mut command = Command::new(Toolchain::Dotnet(10).program());
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    command.arg(only_version(10, "sdk").join("Roslyn/bincore/csc.dll"));
    command.args(["-optimize", "-nullable", "-warn:9999", "-warnaserror"]);
    command.arg(format!("-lib:{}", only_version(8, "shared/Microsoft.NETCore.App").display()));
    let libraries = ["Private.CoreLib", "Runtime", "Linq", "Collections", "Console"];
    command.args(libraries.map(|library| format!("-r:System.{library}.dll")));
    command.arg(format!("-out:{}", target.display()));
    command
}

#[test]
#[ignore = "needs Go, .NET, Node.js and Python"]
fn every_workload_counts_the_collections_that_it_asks_for() {
    let all = [
        (Toolchain::GO, "", "NumForcedGC"),
        (Toolchain::DOTNET, "", "Gen2"),
        (Toolchain::NODE, "--expose-gc", "major"),
        (Toolchain::PYTHON, "", "gen2"),
    ];
    for (toolchains, settings, counter) in all {
        for toolchain in toolchains {
            let churn = Churn::new(toolchain);
            assert_eq!(churn.run(settings, "trees=30 live=0 force=10").stdout, b"done\n");
            assert!(churn.counter(counter) >= 3.0, "{toolchain:?}");
        }
    }
}

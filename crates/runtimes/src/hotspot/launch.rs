//! Recording HotSpot: through its probes, or through a log that it is told to write.

use std::env;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use gcscope_model::launch::{
    Attach, Command, GcThreads, Identity, Image, Launcher, Plan, Probe, Process, Recipe, Source,
    TextArgument,
};
use memchr::memmem;

pub(super) const RECIPE: Recipe = Recipe { probes: PROBES, launcher: Some(&Jvm) };

pub(super) const WHAT: &str = "gc*,safepoint";
pub(super) const DECORATORS: &str = "time,uptime,level,tags";
/// This bounds the space that the log takes in `/tmp`.
pub(super) const ROTATION: &str = "filecount=2,filesize=8m";
pub(super) const OPENJ9: &str =
    "it is not HotSpot; for OpenJ9, run with -Xverbosegclog:gc.xml and read that";

/// What a launched JVM calls its log.
pub(super) fn launched_output(prefix: &str) -> String {
    format!("/tmp/{prefix}-%p.log")
}

const fn hotspot(name: &'static str) -> Probe {
    Probe::new("hotspot", name)
}

const fn added(name: &'static str, signature: &'static str) -> Probe {
    hotspot(name).on_request().with_signature(signature)
}

const OPERATION: &[TextArgument] = &[TextArgument::new(0, 64)];
const CLASS: &str = "class:str, loader:hex, shared:bool";
const THREAD: &str = "name:str, java_id, os_id, daemon:bool";
const CALL: &str = "thread, class:str, method:str, signature:str";

const PROBES: &[Probe] = &[
    hotspot("gc__begin").yielding("HotSpot's pauses"),
    hotspot("gc__end"),
    hotspot("mem__pool__gc__*")
        .with_texts(&[TextArgument::new(0, 64), TextArgument::new(2, 64)])
        .yielding("heap use by pool"),
    hotspot("vmops__begin").with_texts(OPERATION).yielding("VM operations"),
    hotspot("vmops__end").with_texts(OPERATION),
    Probe::new("hs_private", "safepoint__*").yielding("safepoints"),
    Probe::new("hs_private", "cms__*"),
    hotspot("gc__collection__move").on_request(),
    hotspot("gc__collection__delete").on_request(),
    hotspot("gc__collection__ParallelCompact__clear").on_request(),
    hotspot("gc__collection__*").yielding("IcedTea's collection spans"),
    hotspot("vmops__request").on_request().with_texts(OPERATION),
    added("class__loaded", CLASS),
    added("class__unloaded", CLASS),
    added("class__initialization__*", "class:str, loader:hex, thread_type, waited:bool"),
    added("thread__start", THREAD),
    added("thread__stop", THREAD),
    added("thread__park__begin", "parker:hex, absolute:bool, time:int"),
    added("thread__park__end", "parker:hex"),
    added("thread__unpark", "parker:hex"),
    added("thread__sleep__begin", "millis:int"),
    added("thread__sleep__end", "interrupted:bool"),
    added("object__alloc", "thread, class:str, size"),
    added("monitor__contended__*", "thread, lock:hex, lock_class:str"),
    added("monitor__*", "thread, monitor:hex, class:str, timeout_millis:int"),
    added("method__entry", CALL),
    added("method__return", CALL),
    added("method__compile__*", "compiler:str, class:str, method:str, signature:str, done:bool"),
    added("compiled__method__*", "class:str, method:str, signature:str, code:hex, size"),
];

#[derive(Debug)]
pub(super) struct Jvm;

impl Launcher for Jvm {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn noun(&self) -> &'static str {
        "JVM"
    }

    /// OpenJ9's library has the same name, and no version.
    fn recognise(&self, image: &Image<'_>) -> Option<Identity> {
        (image.name == "libjvm.so").then(|| Identity { version: version_in(image.file) })
    }

    fn library_of(&self, program: &Path) -> Option<PathBuf> {
        let launcher = program.canonicalize().ok().filter(|launcher| launcher.ends_with("java"))?;
        let home = launcher.parent()?.parent()?;
        let directories = ["lib", "lib/amd64", "lib/aarch64", "jre/lib/amd64", "jre/lib/aarch64"];
        let kinds =
            |directory| ["server", "client", "minimal"].map(|kind| home.join(directory).join(kind));
        directories
            .iter()
            .flat_map(kinds)
            .map(|directory| directory.join("libjvm.so"))
            .find(|library| library.is_file())
    }

    fn usual_programs(&self) -> Vec<PathBuf> {
        let at_home = env::var_os("JAVA_HOME").map(|home| PathBuf::from(home).join("bin/java"));
        at_home.into_iter().chain(["java".into()]).collect()
    }

    fn options(&self, process: &Process) -> Vec<String> {
        let is_java = process.executable.ends_with("java");
        vm_arguments(&process.arguments)
            .into_iter()
            .filter(|_| is_java)
            .map(str::to_owned)
            .collect()
    }

    /// The VM thread runs every pause, and all of Serial's work. `X` is ZGC without generations.
    #[rustfmt::skip]
    fn threads(&self) -> GcThreads {
        GcThreads {
            workers: &[
                "VM Thread", "GC Thread#", "ParGC Thread#", "G1 Conc#", "G1 Marker#", "CMS Main Thread",
                "CMS Thread#", "ZWorker", "XWorker", "Shenandoah GC",
            ],
            helpers: &[
                "G1 Main Marker", "G1 Refine", "G1 Service", "G1 Young RemSet", "Shenandoah ",
                "ZDirector", "ZDriver", "ZStat", "ZUncommitter", "ZUnmapper", "XDirector",
                "XDriver", "XStat", "XUncommitter", "XUnmapper", "RuntimeWorker#", "StrDedup",
                "StringDedup",
            ],
        }
    }

    fn signals_threads(&self) -> bool {
        true
    }

    fn launch(&self, command: &Command<'_>) -> Result<Option<Plan>, String> {
        let output = launched_output(command.prefix);
        let unified = format!("-Xlog:{WHAT}:file={output}:{DECORATORS}:{ROTATION}");
        let legacy = |more: &[&str]| -> Vec<String> {
            let flags = ["-XX:+PrintGCDetails"].iter().chain(more).map(|&flag| flag.to_owned());
            flags.chain([format!("-Xloggc:{output}")]).collect()
        };
        let mut plan = Plan { arguments: Vec::new(), variables: Vec::new(), source: Source::Log };
        let Some(java) = command.program() else {
            // A wrong guess at a script's JVM must not keep that from starting. Java 8 ignores the
            // one variable, and later releases accept what is put in the other.
            let version = command.found.first().and_then(|likeliest| likeliest.version.as_deref());
            plan.variables.push(match version.is_none_or(has_unified_logging) {
                true => command.append("JDK_JAVA_OPTIONS", " ", &unified),
                false => command.append("JAVA_TOOL_OPTIONS", " ", &legacy(&[]).join(" ")),
            });
            return Ok(Some(plan));
        };
        let version = java.version.as_deref().ok_or(OPENJ9)?;
        let mut options = vm_arguments(command.arguments).into_iter();
        plan.arguments = match options.find_map(|word| word.strip_prefix("-Xloggc:")) {
            _ if has_unified_logging(version) => vec![unified],
            None => legacy(&["-XX:+PrintGCDateStamps", "-XX:+PrintGCApplicationStoppedTime"]),
            Some(file) => {
                return Err(format!(
                    "Java {version} writes only one, so run it as it is and read {file}"
                ));
            }
        };
        Ok(Some(plan))
    }

    fn attach(&self) -> Attach {
        Attach::Log(&Self)
    }

    fn without_probes(&self) -> &'static str {
        "this JDK was built without them; use one built with --enable-dtrace, such as Debian's, or \
         record a command or a --pid with --via log"
    }
}

/// Finds the line that HotSpot prints for `-Xinternalversion`. Not every JDK has a `release` file.
fn version_in(mut library: &File) -> Option<String> {
    const OVERLAP: usize = 256;
    library.rewind().ok()?;
    let mut window = Vec::new();
    while library.take(1 << 18).read_to_end(&mut window).ok()? > 0 {
        for end in memmem::find_iter(&window, b"), built on ") {
            let line = String::from_utf8_lossy(&window[end.saturating_sub(OVERLAP / 2)..end]);
            let version = line.rsplit_once('(').map(|(_, version)| version);
            if let Some(version) = version.filter(|&version| feature_release(version).is_some()) {
                return Some(version.to_owned());
            }
        }
        window.drain(..window.len().saturating_sub(OVERLAP));
    }
    None
}

/// 8 for `1.8.0_472`, 17 for `17.0.15+6`.
fn feature_release(version: &str) -> Option<u32> {
    version
        .strip_prefix("1.")
        .unwrap_or(version)
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

pub(super) fn has_unified_logging(version: &str) -> bool {
    feature_release(version).is_some_and(|release| release >= 9)
}

/// The arguments of a `java` command that are for the JVM and not for the application.
fn vm_arguments(command_line: &[String]) -> Vec<&str> {
    const WITH_VALUE: [&str; 5] = ["-cp", "-classpath", "-p", "--class-path", "--source"];
    let takes_value = |option: &str| {
        let about_modules =
            ["--add-", "--patch-", "--enable-native"].iter().any(|start| option.starts_with(start))
                || option.ends_with("module-path")
                || option.ends_with("-modules");
        WITH_VALUE.contains(&option) || (about_modules && !option.contains('='))
    };
    let mut rest = command_line.iter().skip(1).map(String::as_str);
    let mut found = Vec::new();
    while let Some(option) = rest.next().filter(|word| word.starts_with(['-', '@'])) {
        if option.starts_with("--module=") {
            break;
        }
        if takes_value(option) {
            rest.next();
        }
        found.push(option);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_collectors_options_are_kept() {
        let line = "java -Dpassword=GC -cp a.jar -Xmx1g --add-opens a/b=c -XX:+UseZGC -XX:HeapDumpPath=/home/x \
                    -XX:OnError=mail -XX:MaxGCPauseMillis=20 -jar app.jar -Xms2g -XX:+UseG1GC";
        let words: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
        let kept: Vec<&str> = vm_arguments(&words)
            .into_iter()
            .filter(|word| gcscope_model::is_gc_option(word))
            .collect();
        assert_eq!(kept, ["-Xmx1g", "-XX:+UseZGC", "-XX:MaxGCPauseMillis=20"]);
    }

    #[test]
    fn both_styles_of_version_are_understood() {
        assert_eq!(
            ["1.8.0_472-b08", "9+181", "25-ea"].map(has_unified_logging),
            [false, true, true]
        );
    }
}

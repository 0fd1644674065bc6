//! How a runtime is recorded. Its folder says so in a [`Recipe`], and the recorder carries that out.
//!
//! Nothing here starts, signals or connects to a process: a [`Launcher`] only returns plans.

use std::ffi::OsString;
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The recipes of all runtimes. Where two fit one process, the earlier counts.
pub type Recipes = &'static [&'static Recipe];

/// All that the recorder knows of one runtime.
#[derive(Debug)]
pub struct Recipe {
    /// Its USDT probes. The first entry that matches a probe counts.
    pub probes: &'static [Probe],
    /// How it is recorded without probes.
    pub launcher: Option<&'static dyn Launcher>,
}

/// Probes that are recorded alike.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// As in the binary.
    pub provider: &'static str,
    /// As in the binary. A `*` at the end matches anything.
    pub name: &'static str,
    /// They are recorded without `--probe`.
    pub is_default: bool,
    /// Their part in `--every` and `--harness`.
    pub role: Role,
    /// Their arguments that point to text.
    pub texts: &'static [TextArgument],
    /// Their [`Signature`](crate::signature::Signature), which replaces `texts`.
    pub signature: Option<&'static str>,
    /// They are not among the binary's notes, but at these functions.
    pub functions: Option<Functions>,
    /// What `gcscope probes` says that they tell, if anything.
    pub yields: Option<&'static str>,
}

impl Probe {
    /// Probes that are recorded by default, with numbers for arguments.
    pub const fn new(provider: &'static str, name: &'static str) -> Self {
        let (signature, functions, yields) = (None, None, None);
        let (is_default, role) = (true, Role::Plain);
        Self { provider, name, is_default, role, texts: &[], signature, functions, yields }
    }

    /// The same, recorded only with `--probe`.
    pub const fn on_request(self) -> Self {
        Self { is_default: false, role: Role::Added, ..self }
    }

    /// Sets [`role`](Self::role).
    pub const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Sets [`texts`](Self::texts).
    pub const fn with_texts(self, texts: &'static [TextArgument]) -> Self {
        Self { texts, ..self }
    }

    /// Sets [`signature`](Self::signature).
    pub const fn with_signature(self, signature: &'static str) -> Self {
        Self { signature: Some(signature), ..self }
    }

    /// Sets [`yields`](Self::yields).
    pub const fn yielding(self, what: &'static str) -> Self {
        Self { yields: Some(what), ..self }
    }

    /// Whether the probe `provider:name` is one of these.
    pub fn matches(&self, provider: &str, name: &str) -> bool {
        self.provider == provider
            && self.name.strip_suffix('*').map_or(self.name == name, |it| name.starts_with(it))
    }
}

/// Functions that serve as a probe, in a binary that has other probes of the same provider.
#[derive(Clone, Copy, Debug)]
pub struct Functions {
    /// What their mangled names contain.
    pub symbols: &'static [&'static str],
    /// It fires as they return, without arguments. Otherwise it fires as they are called, with
    /// their first argument.
    pub at_return: bool,
}

/// A probe's part in keeping packets for only some collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Always kept, like all roles up to `HarnessEnd`.
    Plain,
    /// Decides whether packets are kept from now on.
    CollectionBegin,
    /// Ends a pause, and usually its collection.
    CollectionEnd,
    /// Its first argument is the kind of the pause.
    PauseKind {
        /// The kind that does not end a collection.
        initial_mark: i32,
    },
    /// A benchmark's measured part begins.
    HarnessBegin,
    /// It ends.
    HarnessEnd,
    /// Kept only in the collections that are sampled.
    Packet,
    /// The same, and its thread begins a packet.
    PacketBegin,
    /// The same, and its thread has ended a packet.
    PacketEnd,
    /// Kept unless it fires inside a packet that is left out.
    Added,
    /// Cycles may overlap, so its first argument gives the number of its own, counted from 1.
    NumberedPacket,
    /// It comes before its packet and names no cycle, so only the harness decides whether it is kept.
    Attribute,
}

/// An argument that points to text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextArgument {
    /// Counted from 0.
    pub index: usize,
    /// How many bytes the kernel copies at the hit. 0 for constant text, which the file also holds.
    pub copied: usize,
    /// It ends in a NUL. Otherwise the next argument is its length.
    pub is_terminated: bool,
}

impl TextArgument {
    /// One whose length is the next argument.
    pub const fn new(index: usize, copied: usize) -> Self {
        Self { index, copied, is_terminated: false }
    }
}

/// Recognises a runtime, and plans how to make it report its collections.
pub trait Launcher: Debug + Sync {
    /// What goes before its version, such as `Java`.
    fn name(&self) -> &'static str;

    /// What messages call one of its processes, such as `JVM`.
    fn noun(&self) -> &'static str;

    /// `Some` if this executable or library holds the runtime.
    fn recognise(&self, image: &Image<'_>) -> Option<Identity>;

    /// The library that holds the runtime, if `program` only loads it.
    fn library_of(&self, _program: &Path) -> Option<PathBuf> {
        None
    }

    /// The programs that a script is likely to start, the likeliest first. A bare name is looked
    /// for on the `PATH`.
    fn usual_programs(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The settings of a process. Only those that [`is_gc_option`](crate::is_gc_option) are kept.
    fn options(&self, _process: &Process) -> Vec<String> {
        Vec::new()
    }

    /// The threads that do nothing but collect.
    fn threads(&self) -> GcThreads {
        GcThreads::default()
    }

    /// Whether it stops its threads with signals, which tracing it would delay.
    fn signals_threads(&self) -> bool {
        false
    }

    /// How to change a command so that the runtime reports, if the command starts it. An error
    /// says why the command is not worth running.
    fn launch(&self, command: &Command<'_>) -> Result<Option<Plan>, String>;

    /// How to record it once it runs.
    fn attach(&self) -> Attach;

    /// What to do about a process that a command started, and that the plan did not reach.
    fn if_missed(&self) -> &'static str {
        "put `gcscope record --` right before the command that starts it"
    }

    /// What to do when probes were asked for, and it has none.
    fn without_probes(&self) -> &'static str {
        "it needs none, so run it as `gcscope record -- COMMAND`"
    }

    /// Splits what the runtime writes to standard error from what the program does.
    fn sieve(&self) -> Option<Box<dyn Sieve>> {
        None
    }
}

/// How the names of a collector's own threads begin. Linux keeps 15 bytes of a name.
///
/// A process without workers is taken to collect on the program's threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct GcThreads {
    /// Those that do the work of pauses, or the bulk of concurrent work.
    pub workers: &'static [&'static str],
    /// The others.
    pub helpers: &'static [&'static str],
}

/// An executable or a library.
pub struct Image<'a> {
    /// Without links.
    pub path: &'a Path,
    /// The last part of `path`.
    pub name: &'a str,
    /// Its contents.
    pub file: &'a File,
    /// The contents of the section that has some name.
    pub section: &'a dyn Fn(&str) -> Option<&'a [u8]>,
}

/// What a file says of the runtime in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// In the runtime's own words.
    pub version: Option<String>,
}

/// A running process.
#[derive(Clone, Debug, Default)]
pub struct Process {
    /// The id that it knows itself by.
    pub pid: u32,
    /// What it runs.
    pub executable: PathBuf,
    /// Its command line.
    pub arguments: Vec<String>,
    /// Each as `NAME=value`.
    pub environment: Vec<String>,
}

/// A command that is about to be run.
pub struct Command<'a> {
    /// Its program and arguments.
    pub arguments: &'a [String],
    /// Its words and those of the shell scripts that it runs.
    pub words: &'a [String],
    /// The value that a variable will have.
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    /// The programs of this runtime that it runs or may run, the likeliest first.
    pub found: &'a [Found],
    /// Where the plan's files will be.
    pub directory: &'a Path,
    /// What the names of an [`OwnLog`]'s files begin with.
    pub prefix: &'a str,
}

impl Command<'_> {
    /// The runtime, if it is the command's own program.
    pub fn program(&self) -> Option<&Found> {
        self.found.first().filter(|found| found.word == Some(0))
    }

    /// The variable `name` with `value` added after what it holds.
    pub fn append(&self, name: &'static str, separator: &str, value: &str) -> Variable {
        let parts = [(self.variable)(name), Some(value.into())];
        (name, join(parts, separator))
    }

    /// The variable `name` with `value` added before what it holds.
    pub fn prepend(&self, name: &'static str, separator: &str, value: &str) -> Variable {
        let parts = [Some(value.into()), (self.variable)(name)];
        (name, join(parts, separator))
    }
}

fn join(parts: [Option<OsString>; 2], separator: &str) -> OsString {
    let parts: Vec<OsString> = parts.into_iter().flatten().filter(|it| !it.is_empty()).collect();
    parts.join(separator.as_ref())
}

/// A name and its new value.
pub type Variable = (&'static str, OsString);

/// A program of some runtime.
#[derive(Clone, Debug)]
pub struct Found {
    /// Which of [`Command::words`] names it. `None` for one of [`Launcher::usual_programs`].
    pub word: Option<usize>,
    /// As in its [`Identity`].
    pub version: Option<String>,
}

/// The changes to a command, and where the runtime's record then comes from.
pub struct Plan {
    /// Put after the program's name.
    pub arguments: Vec<String>,
    /// Set in its environment.
    pub variables: Vec<Variable>,
    /// Where to find the record.
    pub source: Source,
}

/// Where the record of a launched runtime comes from.
pub enum Source {
    /// The files of its [`Attach::Log`].
    Log,
    /// Code that it loads from these files in [`Command::directory`].
    ///
    /// The code appends lines to [`HOOK_LOG`] there, for as long as that exists. Each is a process
    /// id, perhaps a `/` and the nanoseconds of `CLOCK_MONOTONIC`, a space, and a line of the runtime's log or a fact: `#version TEXT`, `#option TEXT`,
    /// `#heap-max BYTES`, `#problem TEXT`, or `#launcher` for a process that is not to be recorded.
    Hook(Vec<(&'static str, &'static [u8])>),
    /// Its [`Attach::Service`], which connects to [`Service::port`] and waits to be resumed.
    Port,
    /// Its standard error, through its [`Launcher::sieve`].
    StandardError {
        /// The user asked for the runtime's lines too, so they stay in the output.
        keep: bool,
    },
}

/// The name of the file that hooks write to.
pub const HOOK_LOG: &str = "log";

/// How a running process is recorded without probes.
#[derive(Clone, Copy)]
pub enum Attach {
    /// It is asked to write a log.
    Log(&'static dyn OwnLog),
    /// It is asked to send its events over a socket.
    Service(&'static Service),
    /// It cannot be. The text says why, and what to do.
    Impossible(&'static str),
}

/// A log that a runtime writes in its `/tmp`, and switches on and off on request.
pub trait OwnLog: Launcher {
    /// The files that a launched process may be writing, by the id that it knows itself by.
    fn launched(&self, prefix: &str, pid: u32) -> Vec<LogFile>;

    /// The process that writes a launched file, by what follows the prefix in its name.
    fn writer(&self, suffix: &str) -> Option<u32>;

    /// Why this version cannot start a log while it runs.
    fn refusal(&self, version: Option<&str>) -> Option<String>;

    /// The request that starts a log called `name`, and that log.
    fn switch_on(&self, name: &str) -> (String, LogFile);

    /// Where a process takes requests.
    fn listener(&self, pid: u32) -> Listener;

    /// Whether `answer` says that a request succeeded, or else what it says.
    fn check(&self, answer: &str) -> Result<(), String>;

    /// Takes secrets out of a log.
    fn filter(&self) -> Box<dyn Filter>;
}

/// One log of one process.
#[derive(Clone, Debug)]
pub struct LogFile {
    /// In `/tmp`.
    pub name: String,
    /// What rotation adds to the name.
    pub suffixes: &'static [&'static str],
    /// The runtime opens it before it checks its options, so while it is empty nothing has run.
    pub opens_early: bool,
    /// The requests that stop it.
    pub switch_off: Vec<String>,
    /// What goes on even after those.
    pub remains: Option<&'static str>,
}

/// A socket in a process's `/tmp`, which it opens when it gets a signal and finds a certain file.
#[derive(Clone, Debug)]
pub struct Listener {
    /// The socket's name.
    pub socket: String,
    /// That file's name.
    pub trigger: String,
    /// The signal's number.
    pub signal: i32,
    /// It is ready for the signal once it has a thread with one of these names.
    pub threads: &'static [&'static str],
    /// With this option it never is.
    pub disabled_by: &'static str,
}

/// A runtime's server that takes one request on each connection to a Unix socket.
pub struct Service {
    /// The directory of a process's socket, and what its name begins with.
    pub socket: fn(&Process) -> (PathBuf, String),
    /// What to say when there is no such socket.
    pub if_closed: &'static str,
    /// The name of the socket in [`Command::directory`] that a launched runtime connects to.
    pub port: &'static str,
    /// The length of what it sends first there, which tells it from other runtimes.
    pub greeting_length: usize,
    /// Requests that start the events, to try in turn. The events follow the answer.
    pub start: fn() -> Vec<Vec<u8>>,
    /// Reads an answer, and fails if it is a refusal.
    pub read_answer: fn(&mut dyn Read) -> io::Result<Vec<u8>>,
    /// The request that ends the events that began with this answer.
    pub stop: fn(&[u8]) -> Vec<u8>,
    /// The request that lets a launched runtime go on. It may be repeated.
    pub resume: fn() -> Vec<u8>,
    /// Takes secrets out of the events.
    pub filter: fn() -> Box<dyn Filter>,
}

/// Keeps out of a capture what must not be in it.
pub trait Filter: Send {
    /// Takes the next bytes of a record, cut anywhere, and returns those that may be stored.
    fn pass(&mut self, bytes: Vec<u8>) -> io::Result<Vec<u8>>;
}

/// Sorts a stream that a runtime shares with its program.
pub trait Sieve {
    /// Takes whole writes. `is_one_write` is false on a terminal, which joins them.
    fn take(&mut self, bytes: &[u8], is_one_write: bool, sorted: &mut Sorted);

    /// Nothing has come for a while, or nothing more will. Gives up what it holds back.
    fn release(&mut self, sorted: &mut Sorted);
}

/// What a [`Sieve`] has sorted.
#[derive(Debug, Default)]
pub struct Sorted {
    /// The program's output.
    pub output: Vec<u8>,
    /// The runtime's lines.
    pub lines: Vec<SortedLine>,
}

/// A line of a runtime that does not say which process it is.
#[derive(Debug, PartialEq, Eq)]
pub struct SortedLine {
    /// The same for all lines of one process.
    pub writer: u32,
    /// How long that process had run.
    pub uptime_ns: i64,
    /// One or more lines, with their endings.
    pub text: String,
}

//! Recording .NET through its diagnostics server, which sends GC events in the nettrace format.
//!
//! A launched runtime connects to us, so the user's own EventPipe settings stay as they are, and
//! the command line that a trace holds is never written to a file.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gcscope_model::launch::{
    Attach, Command, GcThreads, Identity, Image, Launcher, Plan, Process, Recipe, Service, Source,
};

use super::scrub::Scrubber;

pub(super) const RECIPE: Recipe = Recipe { probes: &[], launcher: Some(&DotNet) };

const SERVICE: Service = Service {
    socket,
    if_closed: "its diagnostics socket is missing or belongs to another user. Run gcscope as that \
                user, and the program without DOTNET_EnableDiagnostics=0",
    port: "dotnet",
    greeting_length: 34,
    start,
    read_answer,
    stop: |session| message(STOP_TRACING, session),
    resume: || message(RESUME_RUNTIME, &[]),
    filter: || Box::<Scrubber>::default(),
};

#[derive(Debug)]
struct DotNet;

impl Launcher for DotNet {
    fn name(&self) -> &'static str {
        ".NET"
    }

    fn noun(&self) -> &'static str {
        ".NET program"
    }

    /// A program that is published as a single file has the runtime linked in.
    fn recognise(&self, image: &Image<'_>) -> Option<Identity> {
        let exports = |name: &str| {
            (image.section)(".dynstr")
                .is_some_and(|all| memchr::memmem::find(all, name.as_bytes()).is_some())
        };
        let is_program = !image.name.contains(".so");
        let version = || {
            let folder = image.path.parent()?;
            let is_shared = folder.parent().and_then(Path::file_name)? == "Microsoft.NETCore.App";
            Some(folder.file_name().filter(|_| is_shared)?.display().to_string())
        };
        (image.name == "libcoreclr.so" || is_program && exports("\0DotNetRuntimeInfo\0"))
            .then(|| Identity { version: version() })
    }

    fn options(&self, process: &Process) -> Vec<String> {
        let is_own = |it: &&String| it.starts_with("DOTNET_") || it.starts_with("COMPlus_");
        process.environment.iter().filter(is_own).cloned().collect()
    }

    /// Workstation GC pauses on whichever thread ran out of room.
    fn threads(&self) -> GcThreads {
        GcThreads { workers: &[".NET Server GC"], helpers: &[".NET BGC"] }
    }

    fn signals_threads(&self) -> bool {
        true
    }

    fn launch(&self, command: &Command<'_>) -> Result<Option<Plan>, String> {
        let port = format!("{},connect,suspend", command.directory.join(SERVICE.port).display());
        let variables = vec![command.append("DOTNET_DiagnosticPorts", ";", &port)];
        Ok(Some(Plan { arguments: Vec::new(), variables, source: Source::Port }))
    }

    fn attach(&self) -> Attach {
        Attach::Service(&SERVICE)
    }

    fn if_missed(&self) -> &'static str {
        "it runs with DOTNET_EnableDiagnostics=0, or something replaced its DOTNET_DiagnosticPorts. \
         Turn diagnostics on, or record it with --pid"
    }
}

fn socket(process: &Process) -> (PathBuf, String) {
    let directory = process.environment.iter().find_map(|it| it.strip_prefix("TMPDIR="));
    let directory = directory.filter(|it| !it.is_empty()).unwrap_or("/tmp");
    (directory.into(), format!("dotnet-diagnostic-{}-", process.pid))
}

const MAGIC: &[u8] = b"DOTNET_IPC_V1\0";
const HEADER_LENGTH: usize = 20;

/// Each is a set of commands, and a command in it.
const STOP_TRACING: [u8; 2] = [2, 1];
const COLLECT_TRACING_2: [u8; 2] = [2, 3];
const COLLECT_TRACING_3: [u8; 2] = [2, 4];
const COLLECT_TRACING_4: [u8; 2] = [2, 5];
const RESUME_RUNTIME: [u8; 2] = [4, 1];
const SUCCESS: [u8; 2] = [0xff, 0];

fn message(command: [u8; 2], payload: &[u8]) -> Vec<u8> {
    let length = (HEADER_LENGTH + payload.len()) as u16;
    [MAGIC, &length.to_le_bytes(), &command, &[0, 0], payload].concat()
}

/// The newest first. .NET 9 can end with only the collector's settings, where earlier versions
/// would list every method of the program. .NET 8 can leave out stacks.
fn start() -> Vec<Vec<u8>> {
    const BUFFER_MIB: u32 = 64;
    const NETTRACE: u32 = 1;
    const GC_KEYWORD: [u8; 8] = 1u64.to_le_bytes();
    const INFORMATIONAL: u32 = 4;
    let name: Vec<u16> = "Microsoft-Windows-DotNETRuntime\0".encode_utf16().collect();
    let mut providers = [&1u32.to_le_bytes()[..], &GC_KEYWORD].concat();
    providers.extend([INFORMATIONAL, name.len() as u32].map(u32::to_le_bytes).as_flattened());
    // No arguments follow the name.
    providers.extend(name.into_iter().flat_map(u16::to_le_bytes).chain([0; 4]));
    let format = [BUFFER_MIB, NETTRACE].map(u32::to_le_bytes);
    let request = |command, rundown: &[u8], stacks: &[u8]| {
        message(command, &[format.as_flattened(), rundown, stacks, &providers].concat())
    };
    vec![
        request(COLLECT_TRACING_4, &GC_KEYWORD, &[0]),
        request(COLLECT_TRACING_3, &[0], &[0]),
        request(COLLECT_TRACING_2, &[0], &[]),
    ]
}

fn read_answer(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut header = [0; HEADER_LENGTH];
    stream.read_exact(&mut header)?;
    let [.., low, high, set, command, _, _] = header;
    let length = usize::from(u16::from_le_bytes([low, high]));
    let mut payload = vec![0; length.saturating_sub(HEADER_LENGTH)];
    stream.read_exact(&mut payload)?;
    if header.starts_with(MAGIC) && [set, command] == SUCCESS {
        return Ok(payload);
    }
    let code = payload.first_chunk().map_or(0, |&code| u32::from_le_bytes(code));
    Err(io::Error::other(format!("it refused to send GC events, with error {code:#x}")))
}

//! What is measured against what.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::inputs::{Format, Inputs};
use crate::peers::{Peer, Peers, gcviewer_pauses};
use crate::support::Result;
use crate::support::race::{race, run};

const GCSCOPE: &str = env!("CARGO_BIN_EXE_gcscope");
/// On each input. The slowest tools use it up in one round.
const TIME_FOR_EACH: Duration = Duration::from_secs(12);
const SMALL_LOG: usize = 400_000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Row {
    /// The report on a unified log of 200 MB
    Unified,
    /// The report on a JDK 8 log of 200 MB
    Jdk8,
    /// The report on 200 MB of OpenJ9's XML
    Openj9,
    /// The report on a JFR recording of 40 MB, mostly of the program's events
    Jfr,
    /// The same, with nearly all events from the collector
    JfrOfGc,
    /// The timeline of 50 MB of MMTk's bpftrace text
    Mmtk,
    /// The report on 200 MB of Go's gctrace
    Go,
    /// The report on a .NET trace of 200 MB
    Dotnet,
    /// The report on 200 MB of Node's --trace-gc
    Node,
    /// The same with --trace-gc-nvp, as JSON
    NodeNvp,
    /// The report on 200 MB of Python's gc.DEBUG_STATS
    Python,
    /// The report on 200 MB of a native image's -XX:+VerboseGC
    NativeImage,
    /// The report on a unified log of 400 KB
    Small,
    /// The report and the page on a unified log of 2 GB
    Gigabytes,
    /// Each of the large inputs against a tenth of it
    Scaling,
}

pub(crate) struct Bench<'a> {
    pub(crate) inputs: Inputs,
    pub(crate) peers: Peers,
    pub(crate) scratch: &'a Path,
}

impl Bench<'_> {
    /// Prints `row`, measured on `own_input` or else on a generated one.
    pub(crate) fn measure(&self, row: Row, own_input: Option<PathBuf>) -> Result<()> {
        let (format, peers): (_, &[_]) = match row {
            Row::Unified => (Format::Unified, &[Peer::Grep, Peer::GcViewer, Peer::Argus]),
            Row::Jdk8 => (Format::Jdk8, &[Peer::GcViewer]),
            Row::Openj9 => (Format::Openj9, &[Peer::GcViewer]),
            Row::Jfr => (Format::Jfr, &[Peer::JfrSummary]),
            Row::JfrOfGc => (Format::JfrOfGc, &[Peer::JfrSummary]),
            Row::Mmtk => (Format::Mmtk, &[Peer::Visualize]),
            Row::Go => (Format::Go, &[Peer::Grep]),
            Row::Dotnet => (Format::Dotnet, &[Peer::Grep]),
            Row::Node => (Format::Node, &[Peer::Grep]),
            Row::NodeNvp => (Format::NodeNvp, &[Peer::Grep]),
            Row::Python => (Format::Python, &[Peer::Grep]),
            Row::NativeImage => (Format::NativeImage, &[Peer::Grep]),
            Row::Small => (Format::Unified, &[Peer::GcViewer]),
            Row::Gigabytes => return self.gigabytes(own_input),
            Row::Scaling => return Format::SCALED.into_iter().try_for_each(|it| self.scale(it)),
        };
        let bytes = if row == Row::Small { SMALL_LOG } else { format.large() };
        let input = own_input.map_or_else(|| self.inputs.get(format, bytes), Ok)?;
        self.against(peers, format, &input)
    }

    fn against(&self, peers: &[Peer], format: Format, input: &Path) -> Result<()> {
        let (description, pauses) = describe(input)?;
        println!("{description}");
        let (mut commands, mut running) = (vec![self.gcscope(format, input)], Vec::new());
        for &peer in peers {
            if let Some(command) = self.peers.command(peer, format, input, self.scratch)? {
                commands.push(command);
                running.push(peer);
            }
        }
        let timings = race(&mut commands, TIME_FOR_EACH)?;
        let own = &timings[0];
        println!("  {:14} {own}  {} bytes a pause", "gcscope", own.peak_bytes / pauses.max(1));
        for (peer, timing) in running.into_iter().zip(&timings[1..]) {
            let verdict = match peer {
                Peer::Grep => format!("takes {:.2} times its time", own.over(timing)),
                _ => format!(
                    "is {:.1} times faster, in {:.1}% of its memory",
                    timing.over(own),
                    100.0 * own.peak_bytes as f64 / timing.peak_bytes as f64
                ),
            };
            println!("  {:14} {timing}  gcscope {verdict}", peer.name());
            if peer == Peer::GcViewer {
                println!("  {:14} found {} pauses", "", gcviewer_pauses(self.scratch)?);
            }
        }
        Ok(())
    }

    fn gigabytes(&self, own_input: Option<PathBuf>) -> Result<()> {
        let format = Format::Unified;
        let input = own_input.map_or_else(|| self.inputs.get(format, 10 * format.large()), Ok)?;
        self.against(&[Peer::Grep], format, &input)?;
        let mut commands = [(); 2].map(|()| self.gcscope(format, &input));
        commands[1].arg("-o").arg(self.scratch.join("gc.html"));
        let timings = race(&mut commands, TIME_FOR_EACH)?;
        let ratio = timings[1].over(&timings[0]);
        println!("  {:14} {}  takes {ratio:.1} times the report's time", "the page", timings[1]);
        Ok(())
    }

    fn scale(&self, format: Format) -> Result<()> {
        let large = self.inputs.get(format, format.large())?;
        let tenth = self.inputs.get(format, format.large() / 10)?;
        let mut commands = [&tenth, &large].map(|input| self.gcscope(format, input));
        let timings = race(&mut commands, TIME_FOR_EACH)?;
        println!(
            "{format:?}: {:.1} times the bytes take {:.1} times the time and {:.1} times the memory",
            large.metadata()?.len() as f64 / tenth.metadata()?.len() as f64,
            timings[1].over(&timings[0]),
            timings[1].peak_bytes as f64 / timings[0].peak_bytes as f64
        );
        println!("  {:14} {}\n  {:14} {}", "a tenth", timings[0], "all", timings[1]);
        Ok(())
    }

    fn gcscope(&self, format: Format, input: &Path) -> Command {
        let mut command = Command::new(GCSCOPE);
        match format {
            Format::Mmtk => {
                command.arg("export").arg(input).arg("-o").arg(self.scratch.join("gc.pftrace"))
            }
            _ => command.arg("report").arg(input),
        };
        command
    }
}

/// What gcscope finds in `input`, and how many pauses. Reading also brings it into the page cache.
fn describe(input: &Path) -> Result<(String, u64)> {
    let json = run(Command::new(GCSCOPE).args(["report", "--format", "json"]).arg(input))?;
    let report: Value = serde_json::from_slice(&json)?;
    let runs = report["runs"].as_array().ok_or("the report has no runs")?;
    let pauses: u64 = runs.iter().filter_map(|run| run["pauses"]["count"].as_u64()).sum();
    let damage = runs.iter().filter_map(|run| run["damage"].as_array()).flatten();
    let damage: Vec<_> = damage.filter_map(|damage| damage["kind"].as_str()).collect();
    let (name, megabytes) = (input.display(), input.metadata()?.len() as f64 / 1e6);
    let description = format!(
        "{name}: {megabytes:.1} MB, {pauses} pauses; runs: {}, damage: {damage:?}",
        runs.len()
    );
    Ok((description, pauses))
}

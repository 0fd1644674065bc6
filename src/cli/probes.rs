//! `gcscope probes`: what a binary or a process offers, and what can be recorded of it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgGroup, Args};
use gcscope::capture::Argument;
use gcscope::record::{ListedFile, ListedProbe, ListedRuntime};
use gcscope::{printable, recipes};

use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  gcscope probes /usr/bin/java  whether this JVM has probes
  gcscope probes libmmtk_x.so   a library
  gcscope probes --pid 4242     everything that a process has loaded";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("subject").required(true))]
pub(crate) struct ProbesArguments {
    /// An executable or a library; for a java launcher, the JVM that it loads
    #[arg(group = "subject")]
    binary: Option<PathBuf>,

    /// Everything that this process has loaded
    #[arg(short, long, group = "subject")]
    pid: Option<u32>,
}

pub(crate) fn run(arguments: &ProbesArguments) -> Result<ExitCode> {
    let files = match (&arguments.binary, arguments.pid) {
        (Some(binary), _) => vec![gcscope::record::list_file(binary, recipes())?],
        (None, pid) => gcscope::record::list_process(pid.unwrap_or(0), recipes())?,
    };
    Output::new(None, &[])?.write(|out| {
        files.iter().try_for_each(|file| write_file(file, out))?;
        verdict(&files).iter().try_for_each(|line| writeln!(out, "{line}"))
    })?;
    Ok(ExitCode::SUCCESS)
}

fn write_file(file: &ListedFile, out: &mut dyn Write) -> io::Result<()> {
    let version = |it: &ListedRuntime| Some(format!(" ({} {})", it.name, it.version.as_ref()?));
    let runtime = file.runtime.as_ref().and_then(version).unwrap_or_default();
    let count = match file.probes.len() {
        0 => "no probes".to_owned(),
        1 => "1 probe".to_owned(),
        count => format!("{count} probes"),
    };
    writeln!(out, "{}: {count}\n", printable(&format!("{}{runtime}", file.path.display())))?;
    if file.probes.is_empty() {
        return Ok(());
    }
    let name =
        |probe: &ListedProbe| printable(&format!("{}:{}", probe.provider, probe.name)).into_owned();
    let width = file
        .probes
        .iter()
        .map(|probe| name(probe).chars().count())
        .fold("Probe".len(), usize::max)
        .min(60);
    writeln!(out, "  {:width$}  Sites  Recorded  Arguments", "Probe")?;
    let (default, others): (Vec<_>, Vec<_>) =
        file.probes.iter().partition(|probe| probe.recorded_by_default);
    for probe in others.into_iter().chain(default) {
        let when = if probe.recorded_by_default { "always" } else { "--probe" };
        let mut details =
            vec![probe.arguments.iter().map(type_name).collect::<Vec<String>>().join(", ")];
        details.extend(probe.has_semaphore.then(|| "(semaphore)".to_owned()));
        let unreadable = probe.sites_with_unreadable_arguments;
        details.extend(
            (unreadable > 0).then(|| format!("(not all readable at {unreadable} of its sites)")),
        );
        let row = format!(
            "  {:width$}  {:5}  {when:8}  {}",
            name(probe),
            probe.sites,
            details.join(" ").trim()
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    writeln!(out)
}

fn type_name(argument: &Argument) -> String {
    match argument {
        Argument { text: true, .. } => "text".to_owned(),
        Argument { float: true, size, .. } => format!("f{}", 8 * size),
        Argument { signed, size, .. } => format!("{}{}", if *signed { 'i' } else { 'u' }, 8 * size),
    }
}

fn verdict(files: &[ListedFile]) -> Vec<String> {
    let probes = || files.iter().flat_map(|file| &file.probes);
    let known = recipes().iter().flat_map(|recipe| recipe.probes).filter_map(|probe| probe.yields);
    let mut yields: Vec<&str> =
        known.filter(|&what| probes().any(|probe| probe.yields == Some(what))).collect();
    yields.dedup();
    let noun = files.iter().find_map(|file| Some(file.runtime.as_ref()?.noun));
    let mut lines = vec![match (yields.is_empty(), noun, probes().next()) {
        (false, ..) => format!("`gcscope record` can record: {}.", yields.join(", ")),
        (true, Some(noun), _) => format!("This {noun} has no GC probes. `gcscope record` records it through its own log."),
        (true, None, Some(_)) => "These are not GC probes that gcscope knows. `gcscope record --probe` records their hits.".to_owned(),
        (true, None, None) => "There are no probes to record. If the collector is in a library, name that, or use --pid.".to_owned(),
    }];
    if let Some(Err(obstacle)) = probes().next().map(|_| gcscope::record::check_probe_access()) {
        lines.push(format!("But {obstacle}."));
        lines.extend(noun.map(|noun| {
            format!("Without probes, `gcscope record` records a {noun} through its own log.")
        }));
    }
    lines
}

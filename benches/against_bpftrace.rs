//! Records the 22 probes of `workloads/probes/icedtea.c` with gcscope and with bpftrace in turn.
//! Needs root, bpftrace and `sys/sdt.h`. Usage: `cargo bench --bench against_bpftrace`.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use gcscope_capture::{Decoder, Record};

const ROUNDS: usize = 5;
const HITS: u32 = 1_000_000;
const FIGURES: [&str; 5] = ["ns a hit", "% lost", "ms to attach", "ms to detach", "MiB at peak"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Tracer {
    command: Vec<String>,
    /// What it prints once every probe is attached.
    ready: &'static str,
    count_hits: fn(&Path) -> Result<usize>,
}

fn main() -> Result<()> {
    let directory = tempfile::tempdir()?;
    std::env::set_current_dir(&directory)?;
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/probes/icedtea.c");
    output_of(Command::new("cc").args(["-O2", "-o", "icedtea", source]))?;
    let record =
        [env!("CARGO_BIN_EXE_gcscope"), "record", "-qo", "out.gcs", "--probe=*", "-m", "icedtea"];
    let tracers = [
        Tracer {
            command: record.map(str::to_owned).into(),
            ready: "recording",
            count_hits: hits_in_capture,
        },
        Tracer {
            command: vec!["bpftrace".into(), "-e".into(), script()?],
            ready: "ready",
            count_hits: hits_in_text,
        },
    ];
    let mut rounds = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (tracer, rounds) in tracers.iter().zip(&mut rounds) {
            rounds.push(measure(tracer)?);
        }
    }
    println!("{:14}{:>10}{:>10}{:>8}", "", "gcscope", "bpftrace", "ratio");
    for (index, figure) in FIGURES.iter().enumerate() {
        let [ours, theirs] = rounds.each_mut().map(|rounds| {
            rounds.sort_by(|a, b| a[index].total_cmp(&b[index]));
            rounds[ROUNDS / 2][index]
        });
        let ratio = if ours > 0.0 { format!("{:.1}", theirs / ours) } else { String::new() };
        println!("{figure:14}{ours:10.1}{theirs:10.1}{ratio:>8}");
    }
    Ok(())
}

/// A `printf` of the thread, the time and the arguments for each probe: what a capture holds.
fn script() -> Result<String> {
    let mut script =
        r#"interval:ms:1 { if (!@told) { printf("ready\n"); @told = 1; } }"#.to_owned();
    for probe in
        gcscope_record::list_file(Path::new("icedtea"), gcscope_runtimes::recipes())?.probes
    {
        let (name, count) = (probe.name, probe.arguments.len());
        let values: String = (0..count).map(|index| format!(", arg{index}")).collect();
        let format = format!("{name},%d,%lu{}", ",%lx".repeat(count));
        script += &format!(
            "\nusdt:./icedtea:hotspot:{name} {{ printf(\"{format}\\n\", tid, nsecs{values}); }}"
        );
    }
    Ok(script)
}

fn measure(tracer: &Tracer) -> Result<[f64; 5]> {
    let (printed, file) = (Path::new("printed"), File::create("printed")?);
    let start = Instant::now();
    let mut child = Command::new(&tracer.command[0])
        .args(&tracer.command[1..])
        .stdout(file.try_clone()?)
        .stderr(file)
        .spawn()?;
    while !fs::read_to_string(printed)?.contains(tracer.ready) {
        if child.try_wait()?.is_some() {
            return Err(fs::read_to_string(printed)?.into());
        }
        sleep(Duration::from_micros(500));
    }
    let attach = start.elapsed();

    let cost = output_of(Command::new("./icedtea").arg(HITS.to_string()));
    sleep(Duration::from_millis(500));
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    let detach = interrupt(&mut child)?;

    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))
        .ok_or("no VmHWM")?;
    let lost = 1.0 - (tracer.count_hits)(printed)? as f64 / f64::from(HITS);
    let [attach, detach] = [attach, detach].map(|time| time.as_secs_f64() * 1e3);
    Ok([cost?.trim().parse()?, 100.0 * lost, attach, detach, peak.trim().parse::<f64>()? / 1024.0])
}

/// How long it takes to end. bpftrace can miss a signal, so that is repeated.
fn interrupt(child: &mut Child) -> Result<Duration> {
    let (start, mut sent) = (Instant::now(), 0);
    while child.try_wait()?.is_none() {
        if start.elapsed() >= sent * Duration::from_millis(200) {
            output_of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]))?;
            sent += 1;
        }
        sleep(Duration::from_micros(500));
    }
    Ok(start.elapsed())
}

fn hits_in_capture(_printed: &Path) -> Result<usize> {
    let mut hits = 0;
    Decoder::new().feed(&fs::read("out.gcs")?, |_, record| {
        hits += usize::from(matches!(record, Ok(Record::Hit(_))))
    });
    fs::remove_file("out.gcs")?;
    Ok(hits)
}

fn hits_in_text(printed: &Path) -> Result<usize> {
    Ok(fs::read_to_string(printed)?.matches("gc__collection__move,").count())
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

//! Times gcscope on many files, in three parts that each compare commands within one run:
//!
//! - `exports`: the ranking and the exports of 1,000 logs, against `grep -rc Pause`.
//! - `rotation`: a log in five parts, plain or gzipped, against the same log in one file.
//! - `growth`: 10,000 hosts against 1,000, in several layouts.
//!
//! Usage: `cargo bench --bench fleet [-- PART...]`. A directory in place of a part runs `exports` on
//! it. One that does not exist is filled with the generated logs and kept. It needs GNU time.

mod support;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use flate2::write::GzEncoder;
use support::race::{race, run};
use support::{Result, unified};

const LOGS: u64 = 1000;
const BYTES_A_LOG: usize = 600_000;
const TIME_FOR_EACH: Duration = Duration::from_secs(6);
const EXPORTS: [&str; 4] = ["parquet -j 1", "parquet", "csv", "jsonl"];
const ROTATION_BYTES: usize = 200_000_000;
const ROTATION: [&str; 5] = ["gc.log.2", "gc.log.3", "gc.log.0", "gc.log.1", "gc.log"];
const HOSTS: [u64; 2] = [1000, 10_000];
const PAUSES_A_PART: u64 = 10;

/// What it is called, the path of a host's part from their numbers, and the parts that a host has.
type Layout = (&'static str, fn(u64, u64) -> String, &'static [u64]);

const LAYOUTS: [Layout; 4] = [
    ("rotated, a directory each", |host, part| format!("{host}/gc.log.{part}"), &[0, 1, 2]),
    ("rotated, in one directory", |host, part| format!("host{host}.log.{part}"), &[0, 1, 2]),
    ("no headers, in one directory", |host, _| format!("host{host}.log"), &[1]),
    ("no headers, numbered alike", |host, _| format!("gc.log.{host}"), &[1]),
];

fn main() -> Result<()> {
    let mut named = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with("--")));
    if named.is_empty() {
        named.extend(["exports", "rotation", "growth"].map(String::from));
    }
    for name in named {
        let scratch = tempfile::tempdir()?;
        let scratch = scratch.path();
        match name.as_str() {
            "exports" => exports(&scratch.join("logs"), scratch)?,
            "rotation" => rotation(scratch)?,
            "growth" => growth(scratch)?,
            directory => exports(Path::new(directory), scratch)?,
        }
    }
    Ok(())
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().ok_or("a file has no directory")?)?;
    Ok(fs::write(path, content)?)
}

/// Races the reports on two directories, each of which must hold its number of runs.
fn compare(name: &str, directories: [(&Path, u64); 2]) -> Result<()> {
    let on = |directory: &Path, arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gcscope"));
        command.args(arguments.split(' ')).arg(directory);
        command
    };
    for (directory, expected) in directories {
        let rows = run(&mut on(directory, "export --table runs --format jsonl"))?;
        let found = String::from_utf8(rows)?.lines().count() as u64;
        if found != expected {
            return Err(format!("{name}: {found} runs were found, and not {expected}").into());
        }
    }
    let timings = race(&mut directories.map(|(it, _)| on(it, "report")), TIME_FOR_EACH)?;
    let (base, other) = (&timings[0], &timings[1]);
    let memory = other.peak_bytes as f64 / base.peak_bytes as f64;
    println!("{name}: {:.2} times the time, {memory:.2} times the memory", other.over(base));
    println!("  {base}\n  {other}");
    Ok(())
}

fn rotation(scratch: &Path) -> Result<()> {
    let source = scratch.join("source");
    unified::generate(&source, ROTATION_BYTES, 0)?;
    let log = fs::read(source)?;
    let lines = Vec::from_iter(log.split_inclusive(|&byte| byte == b'\n'));
    for (kind, suffix) in [("plain", ""), ("gzip", ".gz")] {
        let save = |directory: &Path, name: &str, content: &[u8]| {
            let path = directory.join(format!("{name}{suffix}"));
            if suffix.is_empty() {
                return write(&path, content);
            }
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(content)?;
            write(&path, &encoder.finish()?)
        };
        let [one, five] = ["one", "five"].map(|count| scratch.join(kind).join(count));
        save(&one, "gc.log", &log)?;
        for (name, part) in ROTATION.iter().zip(lines.chunks(lines.len().div_ceil(ROTATION.len())))
        {
            save(&five, name, &part.concat())?;
        }
        compare(&format!("five parts against one file, {kind}"), [(&one, 1), (&five, 1)])?;
    }
    Ok(())
}

fn growth(scratch: &Path) -> Result<()> {
    for (name, path, parts) in LAYOUTS {
        let [few, many] = HOSTS.map(|hosts| scratch.join(name).join(hosts.to_string()));
        for (directory, hosts) in [&few, &many].into_iter().zip(HOSTS) {
            for (host, &part) in (0..hosts).flat_map(|it| parts.iter().map(move |own| (it, own))) {
                write(&directory.join(path(host, part)), small_part(host, part)?.as_bytes())?;
            }
        }
        compare(&format!("ten times the hosts, {name}"), [(&few, HOSTS[0]), (&many, HOSTS[1])])?;
    }
    Ok(())
}

/// Every host starts at its own time and has its own pauses, under the same GC ids.
fn small_part(host: u64, part: u64) -> Result<String> {
    let line = |millis: u64, text: &str| -> Result<String> {
        let unix = 1_772_352_000_000 + host * 7000 + millis;
        let date = jiff::Timestamp::from_millisecond(unix.try_into()?)?;
        let (date, uptime) = (date.strftime("%Y-%m-%dT%H:%M:%S%.3f"), millis as f64 / 1e3);
        Ok(format!("[{date}+0000][{uptime:.3}s][info][gc] {text}\n"))
    };
    let pauses = (part * PAUSES_A_PART..(part + 1) * PAUSES_A_PART).map(|id| {
        let length = 2.0 + ((host + id * 977) % 7001) as f64 / 1e3;
        let text = "Pause Young (Normal) (G1 Evacuation Pause) 194M->44M(256M)";
        line((id + 1) * 2000 + host % 997, &format!("GC({id}) {text} {length:.3}ms"))
    });
    (part == 0).then(|| line(5, "Using G1")).into_iter().chain(pauses).collect()
}

fn exports(logs: &Path, scratch: &Path) -> Result<()> {
    if !logs.exists() {
        for host in 0..LOGS {
            let directory = logs.join(format!("host{host}"));
            fs::create_dir_all(&directory)?;
            // Each at its own times, or they would be taken for copies.
            unified::generate(&directory.join("gc.log"), BYTES_A_LOG, host * 100)?;
        }
    }
    let on_logs = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).arg(logs);
        command
    };
    let gcscope = env!("CARGO_BIN_EXE_gcscope");
    let mut commands = vec![on_logs("grep", "-rc Pause"), on_logs(gcscope, "report")];
    for (index, format) in EXPORTS.iter().enumerate() {
        let mut export = on_logs(gcscope, &format!("export --format {format}"));
        export.arg("-o").arg(scratch.join(index.to_string()));
        commands.push(export);
    }
    let timings = race(&mut commands, TIME_FOR_EACH)?;
    for (name, timing) in ["grep", "ranking"].iter().chain(&EXPORTS).zip(&timings) {
        println!("{name:12} {timing}  {:.1} times grep's time", timing.over(&timings[0]));
    }
    Ok(())
}

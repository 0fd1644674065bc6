//! An endless log, and the memory that watching it takes. The benchmark uses this too.

use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};

/// Writes event number `event` of a ZGC log in which no two stalls are of the same thread. The JVM
/// restarts after every `run_length` events.
fn write_event(event: u64, run_length: u64, out: &mut impl Write) -> io::Result<()> {
    let (in_run, stamp) = (event % run_length, event % run_length * 25 + 100);
    if in_run == 0 {
        writeln!(out, "[0.001s][info][gc] Using The Z Garbage Collector")?;
    }
    write!(out, "[{}.{:03}s][info]", stamp / 1000, stamp % 1000)?;
    let (id, micros) = (in_run / 4, 5 + event % 90);
    match in_run % 4 {
        0 => writeln!(out, "[gc,phases] GC({id}) Pause Mark Start 0.{micros:03}ms"),
        1 => writeln!(out, "[gc,phases] GC({id}) Pause Mark End 0.{micros:03}ms"),
        2 => writeln!(out, "[gc] Allocation Stall (pool-{event}-thread-1) {micros}.000ms"),
        _ => writeln!(
            out,
            "[gc,phases] GC({id}) Pause Relocate Start 0.{micros:03}ms\n\
             [{}.{:03}s][info][gc] GC({id}) Garbage Collection (Allocation Rate) 90M(70%)->20M(16%)",
            stamp / 1000,
            stamp % 1000
        ),
    }
}

/// The peak memory of `gcscope watch`, in KiB, after each of `checkpoints` pauses and stalls.
pub(crate) fn peaks(format: &str, run_length: u64, checkpoints: &[u64]) -> io::Result<Vec<u64>> {
    let mut watch = Command::new(env!("CARGO_BIN_EXE_gcscope"))
        .args(["watch", "-", "--pause-goal", "1ms/100ms", "--format", format])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()?;
    let mut input = BufWriter::new(watch.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let (mut written, mut peaks) = (0, Vec::new());
    for &checkpoint in checkpoints {
        (written..checkpoint).try_for_each(|event| write_event(event, run_length, &mut input))?;
        input.flush()?;
        written = checkpoint;
        let status = std::fs::read_to_string(format!("/proc/{}/status", watch.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let peak = line.and_then(|line| line.trim_end_matches("kB").trim().parse::<u64>().ok());
        peaks.push(peak.ok_or(io::ErrorKind::InvalidData)?);
    }
    drop(input);
    if watch.wait()?.success() { Ok(peaks) } else { Err(io::Error::other("gcscope watch failed")) }
}

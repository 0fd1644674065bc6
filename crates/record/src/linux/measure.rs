//! Watches a recorder's descendants through /proc.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use super::machine::memory_limit;
use super::procfs::{self, Census, Stat, Status};
use super::sys::process::{send_signal, tick_ns};
use crate::{Allowance, Error, Overrun, Usage};

/// The precision of wall time.
const TICK: Duration = Duration::from_millis(4);
/// Memory is looked at in one tick of this many.
const TICKS_A_LOOK: u32 = 5;
/// How long the recorder may take to finish once the command has.
const GRACE: Duration = Duration::from_secs(10);

pub(crate) fn free_memory() -> Result<u64, Error> {
    let free = || {
        let machine = fs::read_to_string("/proc/meminfo").ok()?;
        let line = machine.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        let available = line.split_whitespace().next()?.parse::<u64>().ok()? << 10;
        // The recorder, the page cache and the container's other processes need some too.
        Some(available.min(memory_limit(std::process::id())?) / 5 * 4)
    };
    free().ok_or_else(|| Error::file("/proc/meminfo", "cannot tell how much memory is free"))
}

pub(crate) fn measure(mut recorder: Command, allowance: Allowance<'_>) -> Result<Usage, Error> {
    let program = recorder.get_program().display().to_string();
    let failed = |cause: io::Error| Error::Launch { program: program.clone(), cause };
    let mut census = Census::default();
    census.newcomers(true);
    // In a group of its own, Ctrl-C does not make it look as if the command had failed.
    let mut child = recorder.process_group(0).spawn().map_err(failed)?;
    let mut family = Family::new(child.id(), census);

    let spawned = Instant::now();
    let (mut command, mut started, mut ended) = (None, spawned, None);
    let (mut peak_resident, mut overrun) = (None, None);
    for tick in (0..TICKS_A_LOOK).cycle() {
        let is_recording = Stat::of(child.id()).is_some();
        if command.is_some_and(|pid| Stat::of(pid).is_none()) || !is_recording {
            ended.get_or_insert_with(Instant::now);
        }
        if !is_recording {
            break;
        }
        if tick == 0 || command.is_none() {
            family.update();
            if command.is_none() {
                command = family.commands().next();
                started = if command.is_some() { Instant::now() } else { spawned };
            }
            let (resident, peak) = family.resident();
            peak_resident = peak_resident.max(Some(peak).filter(|&peak| peak > 0));
            let overruns = [
                (allowance.stop.load(Ordering::Relaxed), Overrun::Stop),
                (resident > allowance.memory, Overrun::Memory),
                (spawned.elapsed() > allowance.time, Overrun::Time),
            ];
            let found = overruns.into_iter().find_map(|(is_over, why)| is_over.then_some(why));
            overrun = overrun.or(found.filter(|_| ended.is_none()));
            if overrun.is_some() || ended.is_some() {
                // The recorder is spared, so that it finishes its capture and cleans up.
                family.kill();
            }
            if overrun.is_some() && command.is_none()
                || ended.is_some_and(|at| at.elapsed() > GRACE)
            {
                let _ = child.kill();
            }
        }
        thread::sleep(TICK);
    }
    family.update();
    family.kill();
    let cpu = children_cpu(child.id());
    let wall = ended.map_or(Duration::ZERO, |ended| ended - started);
    Ok(Usage { wall, cpu, peak_resident, status: child.wait().map_err(failed)?, overrun })
}

/// The CPU time of the processes that `pid` has waited for. It can be read until `pid` is itself.
fn children_cpu(pid: u32) -> Option<Duration> {
    let mut fields = stat_fields(pid, 13);
    let ticks = fields.next()? + fields.next()?;
    Some(Duration::from_nanos(ticks * tick_ns().unsigned_abs()))
}

/// The recorder and its living descendants.
struct Family {
    recorder: u32,
    census: Census,
    /// Each with its start, which tells it from a later process with the same id.
    members: Vec<(u32, i64)>,
}

impl Family {
    fn new(recorder: u32, census: Census) -> Self {
        Self { recorder, census, members: Vec::new() }
    }

    fn update(&mut self) {
        for pid in self.census.newcomers(false) {
            let Some(stat) = Stat::of(pid) else { continue };
            // An orphan has lost its parent, but seldom its process group.
            let is_member = |&(member, _): &(u32, i64)| member == stat.parent;
            if pid != self.recorder
                && (group_of(pid) == Some(self.recorder) || self.members.iter().any(is_member))
            {
                self.members.push((pid, stat.start_ticks));
            }
        }
        self.members
            .retain(|&(pid, start)| Stat::of(pid).is_some_and(|it| it.start_ticks == start));
    }

    /// The members that are not the recorder's helpers, oldest first.
    fn commands(&self) -> impl Iterator<Item = u32> {
        let program = |pid| fs::read_link(procfs::path(pid, "exe")).ok();
        let own: Option<PathBuf> = program(self.recorder);
        let all = self.members.iter().map(|member| member.0);
        all.filter(move |&pid| program(pid).is_some_and(|its| Some(its) != own))
    }

    /// The bytes that they have resident now, and the least that this must have peaked at.
    fn resident(&self) -> (u64, u64) {
        let (mut all, mut highest) = (0, 0);
        for status in self.commands().filter_map(Status::of) {
            let bytes = |field| u64::from(status.number(field).unwrap_or(0)) << 10;
            (all, highest) = (all + bytes("VmRSS"), bytes("VmHWM").max(highest));
        }
        (all, highest.max(all))
    }

    fn kill(&self) {
        for pid in self.commands() {
            // It may have ended by itself meanwhile.
            let _ = send_signal(pid, libc::SIGKILL);
        }
    }
}

fn group_of(pid: u32) -> Option<u32> {
    stat_fields(pid, 2).next()?.try_into().ok()
}

/// The numbers in /proc/PID/stat from this one on, counted from the state.
fn stat_fields(pid: u32, from: usize) -> impl Iterator<Item = u64> {
    let text = fs::read_to_string(procfs::path(pid, "stat")).unwrap_or_default();
    let fields = text.rsplit(')').next().unwrap_or_default().split_whitespace().skip(from);
    Vec::from_iter(fields.map_while(|field| field.parse().ok())).into_iter()
}

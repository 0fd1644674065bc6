//! The CPU time and the memory of a whole process, and who else uses its CPUs.

use std::fs::{self, File};
use std::ops::RangeInclusive;

use gcscope_capture::Machine;

use super::read_again;
use crate::linux::procfs::{self, Status};
use crate::linux::sys::process::{clock_ns, page_size, tick_ns};
use crate::linux::sys::switches::cpu_clock;

/// A total that the kernel keeps, and how much of it earlier samples hold.
#[derive(Clone, Copy, Default)]
struct Total {
    now: Option<u64>,
    taken: Option<u64>,
}

impl Total {
    fn added(self) -> Option<u64> {
        self.now?.checked_sub(self.taken?)
    }

    fn take(&mut self) -> Option<u64> {
        let added = self.added();
        self.taken = self.now;
        added
    }
}

pub(super) struct Usage {
    pid: u32,
    clock: libc::clockid_t,
    stat: File,
    cpu: Total,
    minor_faults: Total,
    major_faults: Total,
    resident: Option<u64>,
    /// The CPUs that it may run on.
    allowed: Vec<RangeInclusive<u64>>,
    /// The time that those CPUs, the recorder and the process have been busy.
    busy: [Total; 3],
}

impl Usage {
    /// With `counts_past`, the first sample holds all that the process has used so far.
    pub(super) fn of(pid: u32, counts_past: bool) -> Option<Self> {
        let (clock, stat) = (cpu_clock(pid)?, File::open(procfs::path(pid, "stat")).ok()?);
        let (cpu, minor_faults, major_faults, resident, allowed, busy) = Default::default();
        let mut new =
            Self { pid, clock, stat, cpu, minor_faults, major_faults, resident, allowed, busy };
        new.poll_cpu();
        new.poll_memory();
        new.take(&mut Machine::default());
        if counts_past {
            (new.cpu.taken, new.minor_faults.taken, new.major_faults.taken) =
                (Some(0), Some(0), Some(0));
        }
        Some(new)
    }

    pub(super) fn poll_cpu(&mut self) {
        // The clock of a process that is gone reads 0.
        self.cpu.now = self.cpu.now.max(Some(clock_ns(self.clock) as u64));
    }

    pub(super) fn poll_memory(&mut self) {
        let mut buffer = [0; 1024];
        let text = read_again(&self.stat, &mut buffer).unwrap_or_default();
        let fields = text.rsplit(')').next().unwrap_or_default().split_whitespace();
        let field = |index| fields.clone().nth(index)?.parse::<u64>().ok();
        self.minor_faults.now = self.minor_faults.now.max(field(7));
        self.major_faults.now = self.major_faults.now.max(field(9));
        let pages = field(21).filter(|&pages| pages > 0);
        self.resident = self.resident.max(pages.map(|pages| pages * page_size() as u64));
    }

    pub(super) fn has_major_faults(&self) -> bool {
        self.major_faults.added() > Some(0)
    }

    pub(super) fn cpus(&self) -> Option<u64> {
        count(&self.allowed)
    }

    pub(super) fn take(&mut self, sample: &mut Machine) {
        let status = Status::of(self.pid);
        if let Some(allowed) =
            status.as_ref().map(Status::allowed_cpus).filter(|it| *it != self.allowed)
        {
            (self.allowed, self.busy) = (allowed, Default::default());
        }
        let ticks =
            fs::read_to_string("/proc/stat").ok().and_then(|it| busy_ticks(&it, &self.allowed));
        self.busy[0].now = ticks.map(|ticks| ticks * tick_ns().unsigned_abs());
        self.busy[1].now = Some(clock_ns(libc::CLOCK_PROCESS_CPUTIME_ID) as u64);
        self.busy[2].now = self.cpu.now;
        if let [Some(all), Some(recorder), Some(own)] = self.busy.each_mut().map(Total::take) {
            // A recorder that has other CPUs goes to those, unless they are busy too.
            let its_cpus = Status::of(std::process::id()).and_then(|it| count(&it.allowed_cpus()));
            let recorder = if its_cpus > self.cpus() { 0 } else { recorder };
            sample.others_ns = Some(all.saturating_sub(recorder + own));
        }
        (sample.cpus, sample.cpu_ns) = (self.cpus(), self.cpu.take());
        (sample.minor_faults, sample.major_faults) =
            (self.minor_faults.take(), self.major_faults.take());
        sample.resident = self.resident.take();
        sample.swapped = status.and_then(|it| it.number("VmSwap")).map(|it| u64::from(it) << 10);
    }
}

fn count(cpus: &[RangeInclusive<u64>]) -> Option<u64> {
    cpus.iter().map(|range| range.clone().count() as u64).reduce(|sum, more| sum + more)
}

/// `text` is that of `/proc/stat`. Time that a hypervisor took counts as busy.
fn busy_ticks(text: &str, allowed: &[RangeInclusive<u64>]) -> Option<u64> {
    let busy = |line: &str| {
        let words = line.strip_prefix("cpu")?.split(' ');
        let numbers: Vec<u64> = words.map_while(|word| word.parse().ok()).collect();
        let [cpu, user, nice, system, _idle, _io, irq, soft_irq, stolen, ..] = numbers[..] else {
            return None;
        };
        let is_allowed = allowed.iter().any(|range| range.contains(&cpu));
        is_allowed.then_some(user + nice + system + irq + soft_irq + stolen)
    };
    text.lines().filter_map(busy).reduce(|sum, more| sum + more)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_allowed_cpus_count_and_idle_time_does_not() {
        let text = "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 100 0 0 5 0 0 0 0 0 0\n\
                    cpu1 1 2 4 1000 1000 8 16 32 1 0\nintr 1 2 3 4 5 6 7 8 9\n";
        assert_eq!(busy_ticks(text, &[1..=3]), Some(63));
        assert_eq!(busy_ticks(text, &[0..=0, 1..=1]), Some(163));
        assert_eq!(busy_ticks(text, &[7..=7]), None);
    }
}

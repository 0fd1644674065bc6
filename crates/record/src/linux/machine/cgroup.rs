//! The limits of a process's control group, version 1 or 2, and when its CPU quota stops it.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::read_again;
use crate::linux::procfs;

const ROOT: &str = "/sys/fs/cgroup";
/// A wait for a CPU is known only when it ends, and may have lasted for many periods.
const MAX_STOPS: usize = 64;

/// The directories of a group and those above it. `groups` is the text of `/proc/PID/cgroup`.
///
/// A container may see its own group as the root, so those that do not exist are no error.
fn directories(root: &Path, groups: &str, controller: &str) -> Vec<PathBuf> {
    let own = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let has_it = controllers.is_empty() || controllers.split(',').any(|it| it == controller);
        let group = Path::new(group).strip_prefix("/").ok();
        // A group outside the recorder's namespace is not under the root that the recorder sees.
        Some((root.join(controllers), group.filter(|it| has_it && !it.starts_with(".."))?))
    });
    own.flat_map(|(top, group)| group.ancestors().map(move |group| top.join(group))).collect()
}

/// Where to find a process's groups, and their paths there. `None` if they cannot be seen.
///
/// From another container they lie outside the recorder's namespace, and only the process's own view
/// shows them. `own_root` is [`ROOT`] in that view.
fn locate(pid: u32, groups: &str, own_root: PathBuf) -> Option<(PathBuf, String)> {
    if !groups.contains(":/..") {
        return Some((ROOT.into(), groups.to_owned()));
    }
    let at_top =
        groups.lines().filter_map(|line| Some(format!("{}:/\n", line.split_once(":/")?.0)));
    let at_top: String = at_top.collect();
    let holds_it = |directory: &PathBuf| {
        directory.join("cgroup.procs").is_file()
            && numbers(directory, "cgroup.procs").contains(&pid.into())
    };
    directories(&own_root, &at_top, "cpu").iter().any(holds_it).then_some((own_root, at_top))
}

fn root_for(pid: u32) -> PathBuf {
    procfs::path(pid, &format!("root{ROOT}"))
}

/// The numbers at the start of a file. `max` and `-1` mean no limit, and give none.
fn numbers(directory: &Path, name: &str) -> Vec<u64> {
    let text = fs::read_to_string(directory.join(name)).unwrap_or_default();
    text.split_whitespace().map_while(|word| word.parse().ok()).collect()
}

fn least_memory(root: &Path, groups: &str) -> Option<u64> {
    let limits = |at: PathBuf| ["memory.max", "memory.limit_in_bytes"].map(|it| numbers(&at, it));
    directories(root, groups, "memory").into_iter().flat_map(limits).flatten().min()
}

/// The memory of the machine or, if that is less, of the process's control group.
pub(in crate::linux) fn memory_limit(pid: u32) -> Option<u64> {
    let machine = fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = machine.strip_prefix("MemTotal:")?.split_whitespace().next()?;
    let (root, groups) = locate(pid, &procfs::read_text(pid, "cgroup")?, root_for(pid))?;
    let group = least_memory(&root, &groups);
    Some((kibibytes.parse::<u64>().ok()? << 10).min(group.unwrap_or(u64::MAX)))
}

/// A group's `cpu.stat`, or the difference of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Throttling {
    /// Summed over CPUs.
    stopped_ns: u64,
    pub(super) throttled_periods: u64,
    pub(super) periods: u64,
}

impl Throttling {
    fn read(file: &File) -> Option<Self> {
        let mut buffer = [0; 1024];
        let text = read_again(file, &mut buffer)?;
        let field = |name| text.lines().find_map(|it| it.strip_prefix(name)?.parse::<u64>().ok());
        Some(Self {
            stopped_ns: field("throttled_time ").or(field("throttled_usec ").map(|it| it * 1000))?,
            throttled_periods: field("nr_throttled ")?,
            periods: field("nr_periods ")?,
        })
    }
}

/// A group with a CPU quota.
struct Limited {
    directory: PathBuf,
    millicpus: u64,
    period_ns: u64,
    stat: File,
    last: Throttling,
    /// Since it was last taken.
    counted: Throttling,
}

impl Limited {
    fn at(directory: PathBuf) -> Option<Self> {
        let files = ["cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"];
        let [quota, period] = files.map(|name| numbers(&directory, name)).concat()[..] else {
            return None;
        };
        let stat = File::open(directory.join("cpu.stat")).ok()?;
        let (millicpus, last) = ((quota * 1000).checked_div(period)?, Throttling::read(&stat)?);
        Some(Self {
            directory,
            millicpus,
            period_ns: period * 1000,
            stat,
            last,
            counted: Throttling::default(),
        })
    }

    /// What has been added since the last time.
    fn advance(&mut self) -> Option<Throttling> {
        let now = Throttling::read(&self.stat)?;
        let last = std::mem::replace(&mut self.last, now);
        let added = Throttling {
            stopped_ns: now.stopped_ns.checked_sub(last.stopped_ns)?,
            throttled_periods: now.throttled_periods.checked_sub(last.throttled_periods)?,
            periods: now.periods.checked_sub(last.periods)?,
        };
        self.counted.periods += added.periods;
        self.counted.throttled_periods += added.throttled_periods;
        Some(added)
    }
}

/// A time for which a group was stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Stop {
    /// It ended between these two polls.
    pub(super) ended: Range<u64>,
    /// The most that it lasted.
    pub(super) length: u64,
}

/// The CPU quotas over one process.
#[derive(Default)]
pub(super) struct Quotas {
    groups: Vec<Limited>,
    /// The latest, in order.
    pub(super) stops: VecDeque<Stop>,
    /// There may be a quota that the recorder cannot see.
    pub(super) are_hidden: bool,
}

impl Quotas {
    /// A process can be moved to another group, and a quota changed, at any time.
    pub(super) fn refresh(&mut self, pid: u32) {
        if let Some(groups) = procfs::read_text(pid, "cgroup") {
            let located = locate(pid, &groups, root_for(pid));
            self.are_hidden = located.is_none();
            let (root, groups) = located.unwrap_or_default();
            self.find(&root, &groups);
        }
    }

    fn find(&mut self, root: &Path, groups: &str) {
        let found = directories(root, groups, "cpu").into_iter().filter_map(Limited::at);
        let earlier = std::mem::replace(&mut self.groups, found.collect());
        for group in &mut self.groups {
            let same = earlier.iter().find(|it| it.directory == group.directory);
            group.last = same.map_or(group.last, |same| same.last);
        }
    }

    /// The tightest, in thousandths of a CPU.
    pub(super) fn millicpus(&self) -> Option<u64> {
        self.groups.iter().map(|group| group.millicpus).min()
    }

    /// The periods since the last call. Each group has its own, so those of the most throttled count.
    pub(super) fn take_counted(&mut self) -> Throttling {
        let each = self.groups.iter_mut().map(|group| std::mem::take(&mut group.counted));
        each.max().unwrap_or_default()
    }

    /// Looks for a stop that ended within `since_last`, and returns how long it may have been.
    pub(super) fn poll(&mut self, since_last: Range<u64>) -> u64 {
        let added = self.groups.iter_mut().filter_map(|it| Some((it.advance()?, it.period_ns)));
        let Some((added, period_ns)) = added.max() else { return 0 };
        // The kernel counts a stop as it ends.
        let length = added.stopped_ns.min(period_ns * added.throttled_periods.max(1));
        if length > 0 {
            self.stops.push_back(Stop { ended: since_last, length });
            self.stops.drain(..self.stops.len().saturating_sub(MAX_STOPS));
        }
        length
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: u64 = 1_000_000;

    fn write(root: &Path, files: &[(&str, &str)]) {
        for (name, text) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
    }

    #[test]
    fn version_2_gives_the_tightest_limits_and_a_parents_throttling() {
        let root = tempfile::tempdir().unwrap();
        let stat = |periods: u64, throttled: u64| {
            let time = throttled * 70_000;
            format!(
                "usage_usec 5\nnr_periods {periods}\nnr_throttled {throttled}\nthrottled_usec {time}\n"
            )
        };
        let files = [
            ("pod/cpu.max", "200000 100000\n"),
            ("pod/cpu.stat", &stat(10, 3)),
            ("pod/memory.max", "536870912\n"),
            ("pod/app/cpu.max", "25000 50000\n"),
            ("pod/app/cpu.stat", &stat(7, 0)),
            ("pod/app/memory.max", "max\n"),
            ("pod/app/main/cpu.max", "max 100000\n"),
        ];
        write(root.path(), &files);
        let (mut quotas, groups) = (Quotas::default(), "0::/pod/app/main\n");
        quotas.find(root.path(), groups);
        assert_eq!(least_memory(root.path(), groups), Some(512 << 20));
        assert_eq!((quotas.millicpus(), quotas.poll(0..10 * MS)), (Some(500), 0));

        write(root.path(), &[("pod/cpu.stat", &stat(11, 4))]);
        quotas.find(root.path(), groups);
        assert_eq!(quotas.poll(190 * MS..200 * MS), 70 * MS);
        assert_eq!(
            quotas.stops.pop_front(),
            Some(Stop { ended: 190 * MS..200 * MS, length: 70 * MS })
        );
        // The inner group's timer ticks in another poll.
        write(root.path(), &[("pod/app/cpu.stat", &stat(8, 0))]);
        assert_eq!(quotas.poll(200 * MS..210 * MS), 0);
        let counted = quotas.take_counted();
        assert_eq!((counted.periods, counted.throttled_periods), (1, 1));
    }

    #[test]
    fn another_containers_group_is_read_through_its_own_view_or_is_unknown() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), &[("cgroup.procs", "7\n42\n"), ("memory.max", "1024\n")]);
        let (found, groups) = locate(42, "0::/../app\n", root.path().into()).unwrap();
        assert_eq!(least_memory(&found, &groups), Some(1024));
        // It sees more than its own group, and nothing says which that is.
        assert_eq!(locate(43, "0::/../app\n", root.path().into()), None);
    }

    #[test]
    fn version_1_is_found_where_a_container_sees_its_group_as_the_root() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("cpu,cpuacct/cpu.cfs_quota_us", "20000\n"),
            ("cpu,cpuacct/cpu.cfs_period_us", "100000\n"),
            ("cpu,cpuacct/cpu.stat", "nr_periods 0\nnr_throttled 0\nthrottled_time 0\n"),
            ("memory/memory.limit_in_bytes", "1073741824\n"),
        ];
        write(root.path(), &files);
        let groups = "4:memory:/docker/1f\n3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n0::/\n";
        let mut quotas = Quotas::default();
        quotas.find(root.path(), groups);
        assert_eq!(
            (quotas.millicpus(), least_memory(root.path(), groups)),
            (Some(200), Some(1 << 30))
        );

        // Four CPUs were each stopped for 80 ms.
        let stat = "nr_periods 1\nnr_throttled 1\nthrottled_time 320000000\n";
        write(root.path(), &[("cpu,cpuacct/cpu.stat", stat)]);
        assert_eq!(quotas.poll(0..500 * MS), 100 * MS);

        quotas.find(root.path(), "2:cpu,cpuacct:/../other\n");
        assert_eq!(quotas.millicpus(), None);
        write(root.path(), &[("cpu,cpuacct/cpu.cfs_quota_us", "-1\n")]);
        quotas.find(root.path(), groups);
        assert_eq!(quotas.millicpus(), None);
    }
}

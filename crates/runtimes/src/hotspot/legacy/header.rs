//! What the JVM says about itself at the top of each file.

use gcscope_model::sizing::MEBIBYTE;
use gcscope_model::{MILLISECOND, Nanos, PauseGoal, RunInfo};

use super::facts::Facts;
use super::token::Family;
use gcscope_input::text::calendar::WallTime;
use gcscope_input::text::cursor::{Cursor, MAX_SIZE, contains, find};
use gcscope_input::text::vectors;

const FLAGS_PREFIX: &[u8] = b"CommandLine flags: ";
const DEFAULT_PAUSE_MILLISECONDS: u64 = 200;

/// A line of a header, or of the notices around a rotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeaderLine<'a> {
    /// The JDK's version, and whether the JVM is one of 64 bits.
    Version(&'a [u8], bool),
    /// The machine's physical memory, in bytes.
    Memory(u64),
    Flags(&'a [u8]),
    /// What `-XX:+PrintCommandLineFlags` writes, which later JDKs write too.
    PrintedFlags(&'a [u8]),
    /// Ends a part of a rotation, at this local time.
    Saved(Option<Nanos>),
    /// Begins a later part of a rotation, at this local time.
    Created(Option<Nanos>),
}

impl<'a> HeaderLine<'a> {
    #[inline]
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        let local_time = || Some(WallTime::parse(&line[..19])?.unix);
        match line.get(19..).and_then(|notice| notice.strip_prefix(b" GC log ")) {
            Some(notice) if notice.starts_with(b"file created ") => {
                Some(Self::Created(local_time()))
            }
            Some(notice) if contains(notice, b"Saved as ") => Some(Self::Saved(local_time())),
            _ if line.starts_with(b"File ") && contains(line, b" rotated at ") => {
                Some(Self::Created(None))
            }
            _ if line.starts_with(b"-XX:") && contains(line, b"-XX:InitialHeapSize=") => {
                Some(Self::PrintedFlags(line))
            }
            _ if line.starts_with(b"Memory: ") => physical_memory(line).map(Self::Memory),
            _ => line.strip_prefix(FLAGS_PREFIX).map(Self::Flags).or_else(|| version(line)),
        }
    }
}

fn physical_memory(line: &[u8]) -> Option<u64> {
    let mut cursor = Cursor(line);
    cursor.skip_past(b" page, physical ")?;
    let kibibytes = cursor.integer().filter(|size| (1..MAX_SIZE >> 10).contains(size))?;
    cursor.eat(b"k").map(|()| kibibytes << 10)
}

/// The line may follow the last words of a JVM that was killed.
#[inline]
fn version(line: &[u8]) -> Option<HeaderLine<'_>> {
    // Hardly any other line has this letter, which is quick to look for.
    vectors::holds(line, [b'V']).then_some(())?;
    let front = &line[..find(line, b"), built on ")?];
    let version = &front[memchr::memrchr(b'(', front)? + 1..];
    let is_crash_report = front.starts_with(b"vm_info:");
    (version.starts_with(b"1.") && contains(front, b" VM (") && !is_crash_report)
        .then_some(HeaderLine::Version(version, contains(front, b"64-Bit")))
}

#[derive(Debug, Default)]
pub(super) struct Header {
    /// It only repeats, in a later part of a rotation, what the JVM wrote when it started.
    pub(super) repeated: bool,
    pub(super) version: Option<String>,
    pub(super) is_32_bit: bool,
    pub(super) memory: Option<u64>,
    flags: Vec<String>,
}

impl Header {
    pub(super) fn repeated() -> Self {
        Self { repeated: true, ..Self::default() }
    }

    pub(super) fn set_flags(&mut self, text: &[u8]) {
        // Values such as the command in `OnOutOfMemoryError` hold spaces.
        let text = format!(" {}", String::from_utf8_lossy(text));
        let flags = text.split(" -XX:").skip(1);
        self.flags = flags.map(|flag| format!("-XX:{}", flag.trim_end())).collect();
    }

    /// Keeps what the run does not know yet.
    pub(super) fn describe(self, facts: &mut Facts, info: &mut RunInfo) {
        info.started |= !self.repeated;
        if info.flags.is_empty() && !self.flags.is_empty() {
            self.read_flags(facts, info);
            info.flags = self.flags;
            info.flags_include_defaults = self.repeated;
        }
        info.version = info.version.take().or(self.version);
        info.memory_limit = info.memory_limit.or(self.memory);
        if self.is_32_bit {
            info.imply("-d32");
        }
    }

    fn read_flags(&self, facts: &mut Facts, info: &mut RunInfo) {
        const COLLECTORS: [(&str, &[Family]); 6] = [
            ("UseSerialGC", &[Family::DefNew, Family::Tenured]),
            ("UseParallelGC", &[Family::Parallel]),
            ("UseParallelOldGC", &[Family::Parallel]),
            ("UseConcMarkSweepGC", &[Family::Cms]),
            ("UseG1GC", &[Family::G1]),
            ("UseShenandoahGC", &[Family::Shenandoah]),
        ];
        for (_, families) in COLLECTORS.iter().filter(|(flag, _)| self.is_on(flag)) {
            families.iter().for_each(|&family| facts.suggest(family));
        }
        facts.detailed |= self.is_on("PrintGCDetails");
        facts.logs_collections |= facts.detailed || self.is_on("PrintGC");
        let threads = |name| self.number(name).filter(|&count| count > 0)?.try_into().ok();
        info.parallel_workers = threads("ParallelGCThreads");
        info.concurrent_workers = threads("ConcGCThreads");
        info.heap_max = self.heap_max();
        info.heap_initial = self.number("InitialHeapSize");
        info.cpus = threads("ActiveProcessorCount");
        if self.is_on("UseG1GC") {
            info.region_size = self.number("G1HeapRegionSize").and_then(region_size);
            info.pause_goal = self.pause_goal();
        }
    }

    /// The first header has the size that was asked for, and later ones have it rounded up as the
    /// heap was. Rounding it here gives every part the size that the heap really had.
    fn heap_max(&self) -> Option<u64> {
        const CARD_TABLE_PAGE: u64 = 2 * MEBIBYTE;
        const G1_REGIONS: u64 = 2048;
        let asked = self.number("MaxHeapSize").filter(|&size| size > 0)?;
        let region = self.is_on("UseG1GC").then(|| {
            let mean = (self.number("InitialHeapSize").unwrap_or(0) + asked) / 2;
            region_size(self.number("G1HeapRegionSize").unwrap_or(mean / G1_REGIONS))
        });
        Some(asked.next_multiple_of(region.flatten().unwrap_or(0).max(CARD_TABLE_PAGE)))
    }

    fn pause_goal(&self) -> Option<PauseGoal> {
        let nanos =
            |milliseconds: u64| Nanos::try_from(milliseconds).ok()?.checked_mul(MILLISECOND);
        let max = self.number("MaxGCPauseMillis").unwrap_or(DEFAULT_PAUSE_MILLISECONDS);
        let slice = self.number("GCPauseIntervalMillis").unwrap_or(max + 1);
        PauseGoal::new(nanos(max)?, nanos(slice)?)
    }

    fn is_on(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.strip_prefix("-XX:+") == Some(name))
    }

    fn number(&self, name: &str) -> Option<u64> {
        self.flags.iter().find_map(|flag| {
            let value = flag.strip_prefix("-XX:")?.strip_prefix(name)?.strip_prefix('=')?;
            value.parse().ok().filter(|&value| value < MAX_SIZE)
        })
    }
}

/// G1 rounds the size of its regions down to a power of two, within its limits.
fn region_size(asked: u64) -> Option<u64> {
    Some((1 << asked.checked_ilog2()?).clamp(MEBIBYTE, 32 * MEBIBYTE))
}

/// Keeps what `line` states, if it is one of those that Shenandoah writes as it starts.
pub(super) fn read_shenandoah(line: &[u8], info: &mut RunInfo) -> Option<()> {
    let mut cursor = Cursor(line);
    if cursor.eat(b"GC threads: ").is_some() {
        info.parallel_workers = Some(cursor.narrow()?);
        info.concurrent_workers = cursor.eat(b" parallel, ").and_then(|()| cursor.narrow());
    } else if cursor.eat(b"Heap region size: ").is_some() {
        info.region_size = Some(cursor.size()?);
    } else {
        cursor.eat(b"Regions: ").and_then(|()| cursor.integer())?;
        info.region_size = Some(cursor.eat(b" x ").and_then(|()| cursor.size())?);
    }
    Some(())
}

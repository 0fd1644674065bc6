//! What a recording says about the JVM.

use gcscope_model::{Collector, MILLISECOND, Nanos, PauseGoal, RunInfo, is_gc_option};

use super::chunk::Event;
use super::collection::Collections;
use super::fields::Fields;
use super::kind::Kind;
use crate::hotspot;

const HOTSPOT: &str = "HotSpot";

/// Tells one JVM from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Identity {
    /// When it started, since the Unix epoch.
    pub(super) unix_start: Nanos,
    pid: Option<u64>,
}

impl Identity {
    pub(super) fn read(information: &Fields<'_>) -> Option<Self> {
        let start = millis(information, "jvmStartTime").or_else(|| millis(information, "origin"));
        let unix_start = start.filter(|&start| start > 0)?;
        Some(Self { unix_start, pid: information.narrow("pid").filter(|&pid| pid > 0) })
    }
}

#[derive(Debug, Default)]
pub(super) struct Configuration {
    pub(super) identity: Option<Identity>,
    /// The collector that names itself through `gcscope-emit`.
    pub(super) emitter: Option<String>,
    runtime: Option<String>,
    version: Option<String>,
    flags: Vec<String>,
    young_collector: Option<String>,
    old_collector: Option<String>,
    serial_flag: bool,
    epsilon_flag: bool,
    shenandoah_mode: Option<String>,
    parallel_workers: Option<u32>,
    concurrent_workers: Option<u32>,
    /// As a flag sets them, as the container has them, and as the machine does. The first counts.
    cpus: [Option<u32>; 3],
    /// The container's, and the machine's.
    memory: [Option<u64>; 2],
    heap_initial: Option<u64>,
    has_wide_pointers: bool,
    heap_max: Option<u64>,
    region_size: Option<u64>,
    max_pause: Option<Nanos>,
    pause_interval: Option<Nanos>,
    pub(super) max_tenuring_threshold: Option<u8>,
}

impl Configuration {
    pub(super) fn read(&mut self, Event { kind, fields, .. }: &Event<'_>) {
        let text = |name| fields.text(name).map(String::from);
        let count =
            |name| fields.narrow::<i32>(name).filter(|&count| count > 0).map(i32::unsigned_abs);
        let size = |name| fields.size(name).filter(|&size| size > 0);
        match kind {
            Kind::JvmInformation if text("collector").is_some() => {
                self.identity = Identity::read(fields).or(self.identity);
                (self.emitter, self.runtime, self.version) =
                    (text("collector"), text("runtime"), text("version"));
                self.heap_max = fields.size("maxSize");
            }
            Kind::JvmInformation => {
                self.identity = Identity::read(fields).or(self.identity);
                self.runtime = text("jvmName").map(|name| runtime_name(&name).to_owned());
                self.version = text("jvmVersion").and_then(|text| Some(version(&text)?.to_owned()));
                let arguments = text("jvmArguments").unwrap_or_default();
                let options = arguments.split_whitespace().filter(|word| is_gc_option(word));
                self.flags = options.map(str::to_owned).collect();
            }
            Kind::GcConfiguration => {
                self.young_collector = text("youngCollector").or(self.young_collector.take());
                self.old_collector = text("oldCollector").or(self.old_collector.take());
                self.parallel_workers = count("parallelGCThreads");
                self.concurrent_workers = count("concurrentGCThreads");
            }
            Kind::HeapConfiguration => {
                (self.heap_max, self.heap_initial) = (size("maxSize"), size("initialSize"));
                self.has_wide_pointers = fields.integer("usesCompressedOops") == Some(0);
            }
            Kind::SurvivorConfiguration => {
                self.max_tenuring_threshold = fields.narrow("maxTenuringThreshold");
            }
            Kind::Container => {
                (self.cpus[1], self.memory[0]) = (count("effectiveCpuCount"), size("memoryLimit"));
            }
            Kind::Processors => self.cpus[2] = count("hwThreads"),
            Kind::Memory => self.memory[1] = size("totalSize"),
            Kind::Flag if fields.text("name").as_deref() == Some("ActiveProcessorCount") => {
                self.cpus[0] = count("value");
            }
            Kind::Flag => self.read_flag(fields),
            _ => {}
        }
    }

    /// Those of the machine, whatever the JVM may use of them.
    pub(super) fn processors(&self) -> Option<u32> {
        self.cpus[2]
    }

    fn read_flag(&mut self, flag: &Fields<'_>) {
        let is_set = || flag.integer("value") == Some(1);
        match flag.text("name").as_deref() {
            Some("UseSerialGC") => self.serial_flag = is_set(),
            Some("UseEpsilonGC") => self.epsilon_flag = is_set(),
            Some("ShenandoahGCMode") => self.shenandoah_mode = flag.text("value").map(String::from),
            Some("G1HeapRegionSize") => self.region_size = flag.size("value"),
            Some("MaxHeapSize") => self.heap_max = self.heap_max.or(flag.size("value")),
            Some("MaxGCPauseMillis") => self.max_pause = millis(flag, "value"),
            Some("GCPauseIntervalMillis") => self.pause_interval = millis(flag, "value"),
            _ => {}
        }
    }

    pub(super) fn describe(&self, collections: &Collections, info: &mut RunInfo) {
        info.collector = self.collector(collections);
        info.runtime = self.runtime.clone();
        info.version = self.version.clone();
        if let Some(collector) = &self.emitter {
            let [runtime, version] =
                [&self.runtime, &self.version].map(|it| it.as_deref().unwrap_or(""));
            crate::emitted::identify(collector, runtime, version, info);
        }
        info.flags = self.flags.clone();
        // A recording of GC events alone does not name the JVM, but its collectors do.
        let has_its_collector = !matches!(info.collector, Collector::Unknown | Collector::Named(_));
        if self
            .runtime
            .as_deref()
            .map_or(has_its_collector && self.emitter.is_none(), |it| it == HOTSPOT)
        {
            hotspot::identify(8..=u32::MAX, info);
        }
        info.pid = self.identity.and_then(|identity| identity.pid);
        info.heap_max = self.heap_max.filter(|&size| size > 0);
        info.heap_initial = self.heap_initial;
        info.memory_limit = self.memory.into_iter().flatten().min();
        info.cpus = self.cpus.into_iter().flatten().next();
        if self.has_wide_pointers {
            info.imply("-XX:-UseCompressedOops");
        }
        info.parallel_workers = self.parallel_workers;
        info.concurrent_workers = self.concurrent_workers;
        // Other collectors have these flags too, and ignore them or mean something else by them.
        if info.collector == Collector::G1 {
            info.region_size = self.region_size.filter(|&size| size > 0);
            let goal = self.max_pause.zip(self.pause_interval);
            info.pause_goal = goal.and_then(|(max, slice)| PauseGoal::new(max, slice));
        }
    }

    fn collector(&self, collections: &Collections) -> Collector {
        let ran = |prefix: &str| collections.values().any(|found| found.name().starts_with(prefix));
        let named = |prefix: &str| {
            let configured = [&self.young_collector, &self.old_collector];
            configured.into_iter().flatten().any(|name| name.starts_with(prefix)) || ran(prefix)
        };
        match () {
            () if self.epsilon_flag => Collector::Named("epsilon".to_owned()),
            () if named("G1") => Collector::G1,
            () if named("Parallel") => Collector::Parallel,
            () if named("ConcurrentMarkSweep") => Collector::Cms,
            () if named("ZGC M") => Collector::ZgcGenerational,
            () if named("Z") => Collector::Zgc,
            () if named("Shenandoah") => self.shenandoah(collections),
            // Epsilon, and any collector that JFR does not know, is configured under Serial's names.
            () if self.serial_flag || ran("DefNew") => Collector::Serial,
            () if named("DefNew") && ran("SerialOld") => Collector::Serial,
            () => Collector::Unknown,
        }
    }

    fn shenandoah(&self, collections: &Collections) -> Collector {
        let by_mode = self.shenandoah_mode.as_ref().map(|mode| mode == "generational");
        let by_pauses = || {
            let mut pauses = collections.values().flat_map(|found| &found.pauses);
            Some(pauses.find(|pause| pause.name.contains(" Mark"))?.generation().is_some())
        };
        let by_name = || Some(self.old_collector.as_ref()? != "Shenandoah");
        match by_mode.or_else(by_pauses).or_else(by_name) {
            Some(true) => Collector::ShenandoahGenerational,
            Some(false) => Collector::Shenandoah,
            None => Collector::Unknown,
        }
    }
}

/// A field that counts milliseconds. Unset flags hold values too large for this.
pub(super) fn millis(fields: &Fields<'_>, name: &str) -> Option<Nanos> {
    let nanos = fields.integer(name)?.checked_mul(MILLISECOND)?;
    (0..gcscope_model::MAX_TIME).contains(&nanos).then_some(nanos)
}

fn runtime_name(jvm_name: &str) -> &str {
    let is_hotspot = ["Server VM", "Client VM"].iter().any(|kind| jvm_name.contains(kind));
    if is_hotspot { HOTSPOT } else { jvm_name }
}

/// The JDK's version, which follows HotSpot's own and the vendor's.
fn version(description: &str) -> Option<&str> {
    let versions = description.split(", built on").next()?;
    let mut groups = versions.rsplit('(').filter_map(|rest| Some(rest.split_once(')')?.0));
    groups.find(|group| group.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_the_jdks_and_not_hotspots_or_the_compilers() {
        let text = "OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (Vendor 8.90) \
                    (1.8.0_472-b08), built on Oct 1 2025 with gcc 4.4.7 (4.4.7-3)";
        assert_eq!(version(text), Some("1.8.0_472-b08"));
    }
}

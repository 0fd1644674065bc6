//! The options and variables that may be kept. All others can hold passwords, and reports get shared.

/// A `-XX` option is about memory or pauses if its name holds one of these.
#[rustfmt::skip]
const TOPICS: &[&str] = &[
    // Collectors and their threads
    "GC", "G1", "CMS", "Shenandoah", "Epsilon", "ParNew", "Parallel", "Processor", "Container",
    "NUMA", "Scavenge", "Mark", "Compact", "Dedup", "Unloading", "Occupancy", "IdleTuning",
    // Sizes
    "Heap", "NewSize", "NewRatio", "OldSize", "Young", "Generation", "Survivor", "RAM", "Metaspace",
    "Perm", "CodeCache", "ClassSpace", "DirectMemory", "NativeMemory", "ThreadStackSize", "TLAB",
    "PLAB", "AdaptiveSize", "Tenur", "Pretenure", "Promot",
    // Layout and pages
    "Compressed", "ObjectAlignment", "LargePage", "HugePage", "PreTouch",
    // Pauses
    "Pause", "Safepoint", "SoftRef", "Reference", "LoopStripMining", "BiasedLocking", "PerfDisable",
    // How the JVM runs
    "Tiered", "OutOfMemoryError", "VMOptions", "ClassLoading", "ServerClassMachine",
];

/// These take a command, however plain it looks.
const COMMANDS: &[&str] = &["OnOutOfMemoryError"];

/// The only values that are not numbers: modes, heuristics and OpenJ9's policies.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "true", "false", "off", "summary", "detail", "satb", "iu", "passive", "generational", "normal",
    "adaptive", "static", "compact", "aggressive", "gencon", "balanced", "metronome", "optavgpause",
    "optthruput", "nogc",
];

/// Options that a size, a number or a keyword follows.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "-Xmx", "-Xms", "-Xmn", "-Xss", "-Xmns", "-Xmnx", "-Xmo", "-Xmos", "-Xmox", "-Xmoi", "-Xmr",
    "-Xmrx", "-Xmca", "-Xmco", "-Xmcrs", "-Xmso", "-Xmine", "-Xmaxe", "-Xminf", "-Xmaxf", "-Xmint",
    "-Xmaxt", "-Xsoftmx", "-Xsoftrefthreshold", "-Xgcpolicy:", "-Xgcthreads", "-Xgcmaxthreads",
    "-Xgcworkpackets", "-Xconcurrentbackground", "-Xconcurrentlevel", "-Xconcurrentslack",
    "-Xloainitial", "-Xloaminimum", "-Xloamaximum", "-Xlp", "-Xcodecachetotal",
    "-Dsun.rmi.dgc.client.gcInterval=", "-Dsun.rmi.dgc.server.gcInterval=",
];

/// Settings of other runtimes that `=` and a number or a size follow. Python's are gcscope's names
/// for what a program passed to `gc.set_threshold`.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "GOGC", "GOMEMLIMIT", "GOMAXPROCS", "--max-old-space-size", "--max-old-space-size-percentage",
    "--max-semi-space-size", "--min-semi-space-size", "--max-heap-size", "--initial-heap-size",
    "--initial-old-space-size", "gc.threshold0", "gc.threshold1", "gc.threshold2",
];

#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "-verbose:gc", "-verbosegc", "-Xlog:async", "-Xint", "-Xincgc", "-Xconcgc", "-Xclassgc",
    "-Xnoclassgc", "-Xalwaysclassgc", "-Xcompactgc", "-Xnocompactgc", "-Xcompactexplicitgc",
    "-Xnocompactexplicitgc", "-Xdisableexplicitgc", "-Xenableexplicitgc", "-Xdisableexcessivegc",
    "-Xenableexcessivegc", "-Xcompressedrefs", "-Xnocompressedrefs", "-Xloa", "-Xnoloa", "-Xlp",
    "-Xnuma:none", "-Xtune:virtualized", "-Xconmeter:soa", "-Xconmeter:loa", "-Xconmeter:dynamic",
    "--expose-gc", "--minor-ms", "--optimize-for-size", "--single-threaded-gc",
];

/// The settings of OpenJ9's `-Xgc:`, by a part of their names in lower case.
#[rustfmt::skip]
const GC_SETTINGS: &[&str] = &[
    "concurrent", "scv", "scan", "tlh", "target", "dnss", "excessivegc", "gccycle", "gconoom",
    "unload", "heap", "region", "tenure", "contract", "kickoff", "compact", "arraylet",
];

/// The tags of `-Xlog` that tell of memory or pauses.
#[rustfmt::skip]
const LOG_TAGS: &[&str] = &[
    "gc", "safepoint", "heap", "age", "phases", "ref", "ergo", "cpu", "metaspace", "humongous",
    "stats", "class", "load", "unload", "off", "error", "warning", "info", "debug", "trace", "",
];

/// Whether `option` bears on GC by its name, and has no value but a number, a size or a keyword.
///
/// ```
/// use gcscope_model::is_gc_option;
///
/// assert!(is_gc_option("-XX:MaxGCPauseMillis=20"));
/// assert!(!is_gc_option("-XX:HeapDumpPath=/home/ann"));
/// ```
pub fn is_gc_option(option: &str) -> bool {
    if let Some(flag) = option.strip_prefix("-XX:") {
        let name = flag.strip_prefix(['+', '-']).or_else(|| name_before_plain_value(flag));
        return name.is_some_and(is_gc_flag);
    }
    let is_gc_setting = |setting: &str| {
        let name = name_before_plain_value(setting).unwrap_or(setting).to_ascii_lowercase();
        name.bytes().all(|byte| byte.is_ascii_alphabetic())
            && GC_SETTINGS.iter().any(|part| name.contains(part))
    };
    let is_gc_log = |what: &str| what.split(['+', ',', '*', '=']).all(|it| LOG_TAGS.contains(&it));
    SWITCHES.contains(&option)
        || option.split_once('=').is_some_and(|(name, value)| is_gc_variable(name, value))
        || WITH_VALUE.iter().any(|name| option.strip_prefix(name).is_some_and(is_plain))
        || option.strip_prefix("-Xgc:").is_some_and(|all| all.split(',').all(is_gc_setting))
        || option.strip_prefix("-Xlog:").is_some_and(is_gc_log)
}

fn is_gc_variable(name: &str, value: &str) -> bool {
    let Some(name) = name.strip_prefix("DOTNET_").or_else(|| name.strip_prefix("COMPlus_")) else {
        let without_unit = value.strip_suffix("iB").or_else(|| value.strip_suffix('B'));
        return SETTINGS.contains(&name.replace('_', "-").as_str())
            && is_plain(without_unit.unwrap_or(value));
    };
    let digits = value.strip_prefix("0x").unwrap_or(value);
    name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("gc"))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && u64::from_str_radix(digits, 16).is_ok()
}

fn name_before_plain_value(setting: &str) -> Option<&str> {
    setting.split_once('=').filter(|(_, value)| is_plain(value)).map(|(name, _)| name)
}

fn is_gc_flag(name: &str) -> bool {
    let is_zgcs = matches!(name.as_bytes(), [b'Z', b'A'..=b'Z', ..]);
    name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && (is_zgcs || TOPICS.iter().any(|topic| name.contains(topic)))
        && !COMMANDS.contains(&name)
}

fn is_plain(value: &str) -> bool {
    const LONGEST_NUMBER: usize = 20;
    let number = value.strip_suffix(['k', 'K', 'm', 'M', 'g', 'G', 't', 'T']).unwrap_or(value);
    let number = number.strip_prefix('-').unwrap_or(number);
    (1..=LONGEST_NUMBER).contains(&number.len())
        && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        || KEYWORDS.contains(&value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_diagnoses_need_is_kept() {
        let kept = "-Xmx2G -Xmn512m -Xmns64m -Xsoftmx1g -Xminf0.3 -Xgcpolicy:balanced -Xgcthreads4 \
            -Xgc:concurrentScavenge,scvTenureAge=3 -Xconcurrentslack5m -Xdisableexplicitgc \
            -XX:MaxRAMPercentage=75.0 -XX:MaxDirectMemorySize=1g -XX:ReservedCodeCacheSize=240m \
            -XX:CompressedClassSpaceSize=64m -XX:ActiveProcessorCount=2 -XX:TieredStopAtLevel=1 \
            -XX:MaxTenuringThreshold=1 -XX:PretenureSizeThreshold=1m -XX:-UseCompressedOops \
            -XX:InitiatingHeapOccupancyPercent=45 -XX:CMSInitiatingOccupancyFraction=-1 \
            -XX:ZCollectionInterval=5 -XX:ShenandoahGCHeuristics=compact -XX:+AlwaysPreTouch \
            -XX:SoftRefLRUPolicyMSPerMB=0 -XX:+UseTransparentHugePages -XX:+DisableExplicitGC \
            -XX:+HeapDumpOnOutOfMemoryError -XX:+ExitOnOutOfMemoryError -XX:+ParallelRefProcEnabled \
            -Dsun.rmi.dgc.server.gcInterval=3600000 -Xlog:class+load,class+unload -Xlog:gc*=info \
            GOGC=off GOMEMLIMIT=40MiB DOTNET_gcServer=1 DOTNET_GCHeapHardLimit=0xC800000 \
            --max_old_space_size=64 gc.threshold0=700";
        for option in kept.split(' ') {
            assert!(is_gc_option(option), "{option}");
        }
    }

    #[test]
    fn nothing_that_can_hold_free_text_is() {
        let dropped = "-Dpin=1234 -DGC=1 -XX:OnError=1 -XX:OnOutOfMemoryError=true -XX:Pin=1234 \
            -XX:HeapDumpPath=dumps -XX:ShenandoahGCMode=hunter2 -XX:+UseG1GC=x -XX:+GC/x -Xmx1gx \
            -Xlog:gc:file=gc.log -Xloggc:gc.log -Xverbosegclog:gc.xml -Xdump:tool:exec=x -XPOST \
            -Xgc:hunter -Xgc:scvTenureAge=x -Xgcpolicy:x -Dsun.rmi.dgc.server.gcInterval=x -Xmx \
            -XX:StartFlightRecording=name=x -javaagent:a.jar -verbose:x GOGC=x PIN=1234 \
            DOTNET_GCName=a.so DOTNET_Pin=1234 --title=1";
        for option in dropped.split(' ') {
            assert!(!is_gc_option(option), "{option}");
        }
    }
}

//! HotSpot: its logs from JDK 9 in [`unified`] and up to JDK 8 in [`legacy`], its flight recordings
//! in [`jfr`], and its [`probes`]. [`launch`] and [`attach`] say how to record it. The other files
//! are the vocabulary that those share, and its advice.

mod advice;
mod attach;
mod cause;
mod heap;
mod jfr;
mod launch;
mod legacy;
mod out_of_memory;
mod pacing;
mod probes;
mod runtime;
mod safepoint;
mod sizing;
mod stages;
mod tenuring;
mod unified;

use std::ops::RangeInclusive;

use gcscope_model::{Extent, Name, Phase, RunInfo};

use gcscope_input::text::cursor::Cursor;

use crate::support::Support;

pub(crate) const SUPPORT: Support = Support {
    lines: &[unified::FORMAT, legacy::FORMAT],
    switches: &[
        ("JDK 9 or later", "-Xlog:gc*,safepoint:file=gc.log:time,uptime,level,tags"),
        (
            "  once running",
            "jcmd PID VM.log output=gc.log what='gc*,safepoint' decorators=time,uptime,level,tags",
        ),
        ("JDK 8", "-Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps"),
    ],
    bytes: &[jfr::FORMAT],
    recipe: Some(launch::RECIPE),
    provider: Some(probes::PROVIDER),
};

/// What a JVM option or command line begins with.
const OPTION_STARTS: &[&str] =
    &["-X", "-D", "-javaagent", "-agent", "java_command", "Command Line:"];

/// Marks the run as HotSpot's. Without a version, it is any of the `releases` that write its format.
pub(crate) fn identify(releases: RangeInclusive<u32>, info: &mut RunInfo) {
    let version = info.version.as_deref().unwrap_or_default();
    let major = Cursor(version.strip_prefix("1.").unwrap_or(version).as_bytes()).narrow();
    info.vm = &runtime::HotSpot;
    info.releases = major.map_or(releases, |major| major..=major);
}

/// Whether the phase of a pause that is called `name` processes references.
#[inline]
pub(crate) fn processes_references(name: &[u8]) -> bool {
    matches!(
        name,
        b"Reference Processing"
            | b"Phase 1: Reference Processing"
            | b"Reconsider SoftReferences"
            | b"Notify Soft/WeakReferences"
            | b"Notify and keep alive finalizable"
            | b"Notify PhantomReferences"
            | b"References"
            | b"reference processing"
            | b"weak refs processing"
            | b"Ref Proc"
            | b"GC ref-proc"
            | b"SoftReference"
            | b"WeakReference"
            | b"FinalReference"
            | b"PhantomReference"
    )
}

/// The phase that is called `text`, which is interned as `name`.
#[inline]
pub(crate) fn phase(extent: Extent, (text, name): (&[u8], Name), depth: u8) -> Phase {
    let mut phase = Phase::new(extent, name, depth);
    phase.references = processes_references(text);
    phase
}

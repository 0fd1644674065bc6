//! What the root element and the `initialized` stanza say about the run.

use gcscope_model::{Collector, RunInfo, is_gc_option};

use super::element::Inner;
use super::runtime::{Omr, OpenJ9};
use super::tag::{Tag, to_string};
use crate::emitted;

const MAX_FLAGS: usize = 256;

/// Names the runtime from the `version` of the root element, if the input has one.
pub(super) fn identify(version: Option<&str>, info: &mut RunInfo) -> Header {
    if version.is_some_and(|version| version.starts_with(emitted::LIBRARY)) {
        emitted::identify("", "", "", info);
        return Header { is_emitted: true };
    }
    // IBM named its builds after the release; OpenJ9 and bare OMR give a commit.
    let is_ibm = version.is_some_and(|version| version.starts_with("R2"));
    info.runtime = Some(if is_ibm { "IBM J9" } else { "OpenJ9/OMR" }.to_owned());
    info.version = version.map(str::to_owned);
    info.vm = if is_ibm { &OpenJ9 } else { &Omr };
    Header::default()
}

/// The part of the header that has no place in [`RunInfo`].
#[derive(Debug, Default)]
pub(super) struct Header {
    /// `gcscope-emit` wrote the log, with zeros where the schema demands what it does not know.
    pub(super) is_emitted: bool,
}

impl Header {
    pub(super) fn add(&self, inner: Inner, tag: &Tag<'_>, info: &mut RunInfo) {
        let Some(name) = tag.value("name") else { return };
        if inner == Inner::VmArg {
            // Other runtimes write this format too, but only the JVM lists its arguments.
            info.vm = &OpenJ9;
            let is_listed = str::from_utf8(name).is_ok_and(is_gc_option);
            if is_listed && info.flags.len() < MAX_FLAGS {
                info.flags.extend(tag.unescaped("name").map(to_string));
            } else if is_listed && info.notes.is_empty() {
                info.notes.push(format!("only the first {MAX_FLAGS} options are read"));
            }
            return;
        }
        let size = tag.number("value");
        let count = size.and_then(|count| count.try_into().ok());
        let text = || tag.unescaped("value").map(to_string);
        match &*String::from_utf8_lossy(name) {
            "gcPolicy" if self.is_emitted => {
                info.collector = emitted::collector_named(&text().unwrap_or_default())
            }
            "runtime" if self.is_emitted => info.runtime = text(),
            "runtimeVersion" if self.is_emitted => info.version = text(),
            "gcPolicy" => name_policy(&text().unwrap_or_default(), info),
            "maxHeapSize" => info.heap_max = size,
            "initialHeapSize" => info.heap_initial = size,
            // In a container with a limit, the runtime states that.
            "physicalMemory" => info.memory_limit = size.filter(|&bytes| bytes > 0),
            "regionSize" => info.region_size = size,
            "gcthreads" => info.parallel_workers = count,
            "gcthreads Concurrent Mark" => info.concurrent_workers = count,
            // The active count, which heeds a container's limit, comes second.
            "numCPUs" | "numCPUs active" => info.cpus = count,
            _ => {}
        }
    }
}

fn name_policy(value: &str, info: &mut RunInfo) {
    let policy = value.strip_prefix("-Xgcpolicy:").unwrap_or(value);
    if policy.is_empty() || !policy.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return;
    }
    info.collector = Collector::Named(policy.to_ascii_lowercase());
}

/// Names the policy from a kind of collection that only it has, unless the header named it.
pub(super) fn infer_policy(policy: &str, info: &mut RunInfo) {
    if info.collector == Collector::Unknown {
        info.collector = Collector::Named(policy.to_owned());
    }
}

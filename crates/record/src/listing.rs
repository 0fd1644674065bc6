//! The probes that a file or a process has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcscope_capture::Argument;

use crate::elf::{Binary, Site};
use crate::operand::Place;
use crate::{Error, catalog, java, system};

/// An executable or a library, with its probes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedFile {
    /// Where it is.
    pub path: PathBuf,
    /// The Java version, if this is a HotSpot JVM.
    pub java_version: Option<String>,
    /// Sorted by provider and name.
    pub probes: Vec<ListedProbe>,
}

/// One probe, over all of its sites in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedProbe {
    /// Such as `hotspot` or `mmtk`.
    pub provider: String,
    /// As in the binary, so `gc__begin` and not `gc-begin`.
    pub name: String,
    /// As its first site declares them.
    pub arguments: Vec<Argument>,
    /// The places in the code that fire it.
    pub sites: usize,
    /// Sites with an argument that cannot be read, such as one in a vector register.
    pub sites_with_unreadable_arguments: usize,
    /// The program fires it only while a tracer says that it is listening.
    pub has_semaphore: bool,
    /// It is recorded without a [`Pattern`](crate::Pattern) that asks for it.
    pub recorded_by_default: bool,
}

/// For a `java` launcher, this lists the JVM library that it loads.
pub fn list_file(path: &Path) -> Result<ListedFile, Error> {
    Ok(list(&Binary::open(java::library_of(path).as_deref().unwrap_or(path))?))
}

/// The files that a process has loaded and that have probes or are a JVM.
pub fn list_process(pid: u32) -> Result<Vec<ListedFile>, Error> {
    let binaries = system::binaries_of(pid)?;
    let worth_listing =
        binaries.iter().filter(|binary| !binary.sites.is_empty() || binary.is_jvm());
    Ok(worth_listing.map(|binary| list(binary)).collect())
}

/// The arguments as a capture holds them.
pub(crate) fn arguments(site: &Site) -> Vec<Argument> {
    let mut arguments: Vec<Argument> =
        site.operands.iter().map(|operand| operand.argument).collect();
    for text in site.texts() {
        arguments[text.index] = Argument::text();
    }
    arguments
}

fn list(binary: &Binary) -> ListedFile {
    let mut probes = BTreeMap::new();
    for site in &binary.sites {
        let probe = probes.entry((&site.provider, &site.name)).or_insert_with(|| ListedProbe {
            provider: site.provider.clone(),
            name: site.name.clone(),
            arguments: arguments(site),
            sites: 0,
            sites_with_unreadable_arguments: 0,
            has_semaphore: false,
            recorded_by_default: catalog::is_default(&site.provider, &site.name),
        });
        probe.sites += 1;
        probe.has_semaphore |= site.semaphore.is_some();
        probe.sites_with_unreadable_arguments +=
            usize::from(site.operands.iter().any(|operand| operand.place == Place::Unreadable));
    }
    ListedFile {
        path: binary.path.clone(),
        java_version: binary.java_version().map(str::to_owned),
        probes: probes.into_values().collect(),
    }
}

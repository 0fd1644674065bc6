//! The probes that a file or a process has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcscope_capture::Argument;
use gcscope_model::launch::{Recipes, TextArgument};

use crate::elf::{Binary, Site};
use crate::operand::Place;
use crate::{Error, catalog, system};

/// An executable or a library, with its probes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedFile {
    /// Where it is.
    pub path: PathBuf,
    /// The runtime that it holds.
    pub runtime: Option<ListedRuntime>,
    /// Sorted by provider and name.
    pub probes: Vec<ListedProbe>,
}

/// A runtime that can be recorded without probes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedRuntime {
    /// Such as `Java`.
    pub name: &'static str,
    /// Such as `JVM`.
    pub noun: &'static str,
    /// If the file tells.
    pub version: Option<String>,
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
    /// What it tells, such as `safepoints`.
    pub yields: Option<&'static str>,
}

/// For a launcher such as `java`, this lists the library that it loads.
pub fn list_file(path: &Path, recipes: Recipes) -> Result<ListedFile, Error> {
    Ok(list(&Binary::open(&catalog::runtime_file(recipes, path), recipes)?))
}

/// The files that a process has loaded and that have probes or hold a runtime.
pub fn list_process(pid: u32, recipes: Recipes) -> Result<Vec<ListedFile>, Error> {
    let binaries = system::binaries_of(pid, recipes)?;
    let worth_listing =
        binaries.iter().filter(|binary| !binary.sites.is_empty() || binary.runtime.is_some());
    Ok(worth_listing.map(|binary| list(binary)).collect())
}

/// The arguments as a capture holds them.
pub(crate) fn arguments(site: &Site, texts: &[TextArgument]) -> Vec<Argument> {
    let mut arguments: Vec<Argument> =
        site.operands.iter().map(|operand| operand.argument).collect();
    for text in texts {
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
            arguments: arguments(site, &site.texts(site.known.signature)),
            sites: 0,
            sites_with_unreadable_arguments: 0,
            has_semaphore: false,
            recorded_by_default: site.known.is_default,
            yields: site.known.yields,
        });
        probe.sites += 1;
        probe.has_semaphore |= site.semaphore.is_some();
        probe.sites_with_unreadable_arguments +=
            usize::from(site.operands.iter().any(|operand| operand.place == Place::Unreadable));
    }
    ListedFile {
        path: binary.path.clone(),
        runtime: binary.runtime.as_ref().map(|runtime| ListedRuntime {
            name: runtime.launcher.name(),
            noun: runtime.launcher.noun(),
            version: runtime.version.clone(),
        }),
        probes: probes.into_values().collect(),
    }
}

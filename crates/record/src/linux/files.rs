//! The files that processes have loaded, each read once.

use std::collections::HashMap;
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;

use gcscope_model::launch::Recipes;

use super::procfs::{self, Mapping};
use crate::Error;
use crate::elf::Binary;

pub(super) struct Files {
    recipes: Recipes,
    /// By device, inode and time of change. `None` for a file that is of no use to a recording.
    known: HashMap<(u64, u64, i64, i64), Option<Rc<Binary>>>,
}

impl Files {
    pub(super) fn new(recipes: Recipes) -> Self {
        Self { recipes, known: HashMap::new() }
    }

    pub(super) fn mapped(&mut self, pid: u32, mapping: &Mapping) -> Option<Rc<Binary>> {
        self.of(mapping.open(pid)?, &mapping.path)
    }

    pub(super) fn at(&mut self, path: &Path) -> Option<Rc<Binary>> {
        self.of(File::open(path).ok()?, &path.canonicalize().ok()?)
    }

    fn of(&mut self, file: File, path: &Path) -> Option<Rc<Binary>> {
        let facts = file.metadata().ok()?;
        let is_useful = |binary: &Binary| {
            !binary.sites.is_empty() || binary.loader_hook.is_some() || binary.runtime.is_some()
        };
        let known = self.known.entry((facts.dev(), facts.ino(), facts.mtime(), facts.mtime_nsec()));
        known
            .or_insert_with(|| {
                Binary::read(file, path, self.recipes).ok().filter(is_useful).map(Rc::new)
            })
            .clone()
    }
}

pub(super) fn mappings(pid: u32) -> Result<Vec<Mapping>, Error> {
    procfs::mappings(pid).map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied => Error::OthersProcess(pid),
        _ => Error::NoProcess(pid),
    })
}

pub(crate) fn binaries_of(pid: u32, recipes: Recipes) -> Result<Vec<Rc<Binary>>, Error> {
    let (mut files, mut mappings) = (Files::new(recipes), mappings(pid)?);
    mappings.retain(|mapping| mapping.executable);
    mappings.dedup_by_key(|mapping| mapping.inode);
    Ok(mappings.iter().filter_map(|mapping| files.mapped(pid, mapping)).collect())
}

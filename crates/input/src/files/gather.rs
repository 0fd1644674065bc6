//! Lists the files that some paths stand for, looking inside directories and archives.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::archive::{Scratch, is_archive};
use super::compression::Opened;
use super::expansion::Allowance;
use super::part::Part;
use super::patterns::expand_pattern;
use super::stored::Stored;
use super::{InputError, Loaded, Problem};

/// How many archives deep a file may lie.
const DEEPEST: usize = 4;

#[derive(Default)]
pub(super) struct Gathered {
    pub(super) parts: Vec<Part>,
    /// The directories and archives that were asked for.
    pub(super) containers: Vec<String>,
    scratch: Scratch,
}

pub(super) fn gather(paths: &[PathBuf], loaded: &mut Loaded) -> Gathered {
    let mut gatherer = Gatherer { found: Gathered::default(), seen: HashSet::new(), loaded };
    for path in paths {
        match expand_pattern(path) {
            Ok(paths) => paths.iter().for_each(|path| gatherer.add_input(path)),
            Err(error) => gatherer.loaded.errors.push(error),
        }
    }
    gatherer.found
}

/// Where a member of an archive stands against the limits.
#[derive(Clone, Copy)]
struct Inside {
    depth: usize,
    max_bytes: u64,
}

struct Gatherer<'a> {
    found: Gathered,
    seen: HashSet<PathBuf>,
    loaded: &'a mut Loaded,
}

impl Gatherer<'_> {
    fn add_input(&mut self, path: &Path) {
        let name = if path.as_os_str() == "-" {
            "(standard input)".to_owned()
        } else {
            path.display().to_string()
        };
        if let Err(error) = self.add_path(&name, path) {
            self.loaded.errors.push(InputError::new(name, Problem::Unreadable(error)));
        }
    }

    fn add_path(&mut self, name: &str, path: &Path) -> io::Result<()> {
        if path.as_os_str() == "-" {
            return self.add_stream(name, Opened::new(io::stdin(), None)?);
        }
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            self.add_directory(name, path);
            Ok(())
        } else if metadata.is_file() {
            self.add_file(name, &Stored::File(path.to_owned()), None, true)
        } else {
            self.add_stream(name, Opened::new(File::open(path)?, None)?)
        }
    }

    fn add_stream(&mut self, name: &str, opened: Opened) -> io::Result<()> {
        if is_archive(opened.head()) {
            return self.add_archive(name, opened, 0, true);
        }
        self.found.parts.push(Part::stream(name.to_owned(), opened));
        Ok(())
    }

    fn add_directory(&mut self, name: &str, path: &Path) {
        self.found.containers.push(name.to_owned());
        // Kubernetes keeps its logs behind symbolic links.
        let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let is_hidden =
            |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let name = entry.path().display().to_string();
                    self.add_member(&name, &Stored::File(entry.into_path()), None);
                }
                Ok(_) => {}
                Err(error) => self.loaded.note_unread(format!("skipped part of {name}: {error}")),
            }
        }
    }

    fn add_member(&mut self, name: &str, stored: &Stored, inside: Option<Inside>) {
        if let Err(error) = self.add_file(name, stored, inside, false) {
            self.loaded.files.extend(stored.path().map(PathBuf::from));
            let error = InputError::new(name.to_owned(), Problem::Unreadable(error));
            self.loaded.note_unread(format!("skipped {error}"));
        }
    }

    fn add_file(
        &mut self,
        name: &str,
        stored: &Stored,
        inside: Option<Inside>,
        asked_for: bool,
    ) -> io::Result<()> {
        if let Some(path) = stored.path()
            && !self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
        {
            return Ok(());
        }
        let (file, size) = (stored.open()?, stored.size()?);
        let Inside { depth, max_bytes } =
            inside.unwrap_or(Inside { depth: 0, max_bytes: Allowance::for_size(size) });
        let opened = Opened::new(file, Some(max_bytes))?;
        if !is_archive(opened.head()) {
            self.found.parts.push(Part::file(
                name.to_owned(),
                stored.clone(),
                size,
                max_bytes,
                asked_for,
            ));
            return Ok(());
        }
        if !asked_for && is_java_archive(opened.head()) {
            self.loaded.notes.push(format!("skipped {name}: it is a Java archive"));
            return Ok(());
        }
        self.loaded.files.extend(stored.path().map(PathBuf::from));
        self.add_archive(name, opened, depth, asked_for)
    }

    fn add_archive(
        &mut self,
        name: &str,
        opened: Opened,
        depth: usize,
        asked_for: bool,
    ) -> io::Result<()> {
        if depth == DEEPEST {
            return Err(io::Error::other(format!("archives are nested more than {DEEPEST} deep")));
        }
        let (mut members, allowance) = (Vec::new(), opened.allowance.clone());
        let outcome = self.found.scratch.unpack(opened, &mut members);
        if asked_for && outcome.is_ok() {
            self.found.containers.push(name.to_owned());
        }
        let all =
            members.iter().filter(|member| member.may_expand()).map(|member| member.size).sum();
        for member in members {
            let inside = Inside { depth: depth + 1, max_bytes: allowance.share(member.size, all) };
            self.add_member(&format!("{name}/{}", member.name), &member.stored, Some(inside));
        }
        outcome
    }
}

/// A jar is a zip whose first member is its manifest.
fn is_java_archive(head: &[u8]) -> bool {
    head.get(30..).is_some_and(|first_name| first_name.starts_with(b"META-INF/"))
}

//! An executable or library, and the probe sites that its notes describe.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gcscope_model::launch::{Attach, Image, Launcher, OwnLog, Probe, Recipes, TextArgument};
use gcscope_model::signature::{Signature, Style};
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, ReadCache, StringTable};

use crate::operand::{self, Machine, Operand};
use crate::{Error, catalog};

type Sections<'a> = SectionTable<'a, FileHeader64<LE>, &'a ReadCache<&'a File>>;

/// The dynamic loaders of glibc and musl call this whenever their list of libraries changes.
const LOADER_HOOK: &str = "_dl_debug_state";
/// How much of a string in a signature the kernel copies at each hit.
const COPIED_TEXT: usize = 256;

#[derive(Debug)]
pub(crate) struct Binary {
    /// As the target knows it. The file may be in another mount namespace, or deleted.
    pub(crate) path: PathBuf,
    pub(crate) file: File,
    pub(crate) machine: Machine,
    pub(crate) sites: Vec<Site>,
    /// The file offset of [`LOADER_HOOK`], if this is a dynamic loader.
    pub(crate) loader_hook: Option<u64>,
    pub(crate) runtime: Option<Runtime>,
    segments: Vec<Segment>,
}

/// The runtime that a file holds.
#[derive(Clone, Debug)]
pub(crate) struct Runtime {
    pub(crate) launcher: &'static dyn Launcher,
    /// Its place among the recipes.
    pub(crate) rank: usize,
    pub(crate) version: Option<String>,
}

impl Runtime {
    pub(crate) fn own_log(&self) -> Option<&'static dyn OwnLog> {
        match self.launcher.attach() {
            Attach::Log(log) => Some(log),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) provider: String,
    pub(crate) name: String,
    pub(crate) known: &'static Probe,
    pub(crate) location: Location,
    /// A counter that the program tests before it bothers to fire the probe.
    pub(crate) semaphore: Option<Location>,
    pub(crate) operands: Vec<Operand>,
}

impl Site {
    /// The arguments that point to text, according to `signature` or else to its recipe.
    pub(crate) fn texts(&self, signature: Option<&str>) -> Vec<TextArgument> {
        let mut texts = match signature.and_then(|text| text.parse::<Signature>().ok()) {
            None => self.known.texts.to_vec(),
            Some(Signature { fields, .. }) => (fields.iter())
                .filter(|field| matches!(field.style, Style::Text | Style::TerminatedText))
                .map(|field| TextArgument {
                    is_terminated: field.style == Style::TerminatedText,
                    ..TextArgument::new(field.argument, COPIED_TEXT)
                })
                .collect(),
        };
        texts.retain(|text| text.index + usize::from(!text.is_terminated) < self.operands.len());
        texts
    }

    pub(crate) fn is_at_return(&self) -> bool {
        self.known.functions.is_some_and(|functions| functions.at_return)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    /// As linked.
    pub(crate) address: u64,
    /// In the file.
    pub(crate) offset: u64,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    start: Location,
    file_size: u64,
    writable: bool,
    executable: bool,
}

impl Binary {
    pub(crate) fn open(path: &Path, recipes: Recipes) -> Result<Self, Error> {
        // Opening a pipe would wait for a writer.
        if !path.metadata().map_err(|error| Error::file(path, error))?.is_file() {
            return Err(Error::file(path, "not an executable or a library"));
        }
        Self::read(File::open(path).map_err(|error| Error::file(path, error))?, path, recipes)
    }

    pub(crate) fn read(file: File, path: &Path, recipes: Recipes) -> Result<Self, Error> {
        let reader = file.try_clone().map_err(|error| Error::file(path, error))?;
        let cache = ReadCache::new(&reader);
        let header =
            FileHeader64::<LE>::parse(&cache).ok().filter(|header| header.is_little_endian());
        let header =
            header.ok_or_else(|| Error::file(path, "not a 64-bit ELF executable or library"))?;
        let malformed = |error| Error::file(path, format!("malformed ELF file: {error}"));
        let machine = match header.e_machine(LE) {
            elf::EM_X86_64 => Machine::X86_64,
            elf::EM_AARCH64 => Machine::Arm64,
            _ => Machine::Other,
        };
        let loaded = header.program_headers(LE, &cache).map_err(malformed)?.iter();
        let segments: Vec<Segment> = (loaded.filter(|segment| segment.p_type(LE) == elf::PT_LOAD))
            .map(|segment| Segment {
                start: Location { address: segment.p_vaddr(LE), offset: segment.p_offset(LE) },
                file_size: segment.p_filesz(LE),
                writable: segment.p_flags(LE).contains(elf::PF_W),
                executable: segment.p_flags(LE).contains(elf::PF_X),
            })
            .collect();
        let sections = header.sections(LE, &cache).map_err(malformed)?;
        let sites = sites(&sections, &cache, machine, &segments, recipes).map_err(malformed)?;
        let hook_offset = || {
            let address = (*symbols(&sections, &cache).get(LOADER_HOOK.as_bytes())?)?;
            Some(locate(&segments, address, |segment| segment.executable)?.offset)
        };
        let loader_hook = file_name(path).starts_with("ld").then(hook_offset).flatten();
        let section =
            |name: &str| sections.section_by_name(LE, name.as_bytes())?.1.data(LE, &cache).ok();
        let image = Image { path, name: file_name(path), file: &file, section: &section };
        let runtime = catalog::launchers(recipes).enumerate().find_map(|(rank, launcher)| {
            Some(Runtime { launcher, rank, version: launcher.recognise(&image)?.version })
        });
        Ok(Self { path: path.to_owned(), file, machine, sites, loader_hook, runtime, segments })
    }

    /// Whether an earlier writable segment maps the same page of the file, as LLD arranges. Until
    /// that segment is made read-only, the kernel counts the semaphore there instead.
    pub(crate) fn is_shadowed(&self, semaphore: Location, page_size: u64) -> bool {
        self.segments.iter().any(|segment| {
            let end = segment.start.offset.saturating_add(segment.file_size);
            segment.writable
                && end <= semaphore.offset
                && semaphore.offset < end.next_multiple_of(page_size)
        })
    }

    /// Up to `length` bytes at a link-time address, if the program cannot have changed them.
    pub(crate) fn constant(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let segment = self.segments.iter().find(|it| !it.writable && it.holds(address))?;
        let distance = address - segment.start.address;
        let mut bytes = vec![0; (segment.file_size - distance).min(length as u64) as usize];
        (&self.file).seek(SeekFrom::Start(segment.start.offset.checked_add(distance)?)).ok()?;
        (&self.file).read_exact(&mut bytes).ok().map(|()| bytes)
    }

    /// Whether a link-time address is among constants that are not code.
    pub(crate) fn is_constant_data(&self, address: u64) -> bool {
        self.segments.iter().any(|it| !it.writable && !it.executable && it.holds(address))
    }
}

impl Segment {
    fn holds(&self, address: u64) -> bool {
        address.checked_sub(self.start.address).is_some_and(|distance| distance < self.file_size)
    }
}

pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

fn locate(
    segments: &[Segment],
    address: u64,
    suits: impl Fn(&Segment) -> bool,
) -> Option<Location> {
    segments.iter().find_map(|segment| {
        let distance = address
            .checked_sub(segment.start.address)
            .filter(|&distance| distance < segment.file_size)?;
        suits(segment)
            .then_some(Location { address, offset: segment.start.offset.checked_add(distance)? })
    })
}

fn sites<'a>(
    sections: &Sections<'a>,
    cache: &'a ReadCache<&'a File>,
    machine: Machine,
    segments: &[Segment],
    recipes: Recipes,
) -> object::Result<Vec<Site>> {
    let Some((_, section)) = sections.section_by_name(LE, b".note.stapsdt") else {
        return Ok(Vec::new());
    };
    let base =
        sections.section_by_name(LE, b".stapsdt.base").map(|(_, section)| section.sh_addr(LE));
    let addresses = OnceCell::new();
    let site = |note: &[u8]| {
        let (words, strings) = note.split_at_checked(24)?;
        let word = |index: usize| u64::from_le_bytes(words.as_chunks().0[index]);
        // Prelinking moves sections and leaves notes as they were.
        let moved = base.filter(|_| word(1) != 0).map_or(0, |base| base.wrapping_sub(word(1)));
        // A linker may keep the notes of functions that it discarded.
        let location = locate(segments, word(0).wrapping_add(moved), |segment| segment.executable)?;
        let semaphore = locate(segments, word(2).wrapping_add(moved), |segment| segment.writable);
        let distance = |name: &str| {
            let address =
                (*addresses.get_or_init(|| symbols(sections, cache)).get(name.as_bytes())?)?;
            Some(address.wrapping_sub(location.address) as i64)
        };
        let mut strings = strings.split(|&byte| byte == 0).map(String::from_utf8_lossy);
        let (provider, name) = (strings.next()?.into_owned(), strings.next()?.into_owned());
        // Where code begins the file, a discarded function's offset lands in the ELF header.
        (location.offset >= size_of::<FileHeader64<LE>>() as u64).then_some(Site {
            known: catalog::probe(recipes, &provider, &name),
            provider,
            name,
            location,
            semaphore: semaphore.filter(|_| word(2) != 0),
            operands: operand::parse(&strings.next()?, machine, &distance),
        })
    };
    let mut sites = Vec::new();
    for note in section.notes(LE, cache)?.into_iter().flatten() {
        let note = note?;
        sites.extend(site(note.desc()).filter(|_| note.name() == b"stapsdt"));
    }
    let is_present = |probe: &&Probe| sites.iter().any(|site| site.provider == probe.provider);
    for known in Vec::from_iter(catalog::of_functions(recipes).filter(is_present)) {
        let addresses = addresses.get_or_init(|| symbols(sections, cache));
        sites.extend(function_sites(known, addresses, machine, segments));
    }
    // Folding identical functions leaves several notes for one site, which must fire once.
    sites.sort_by(|a, b| {
        (a.location.address, &a.provider, &a.name).cmp(&(b.location.address, &b.provider, &b.name))
    });
    sites.dedup_by(|a, b| (a.location, &a.provider, &a.name) == (b.location, &b.provider, &b.name));
    Ok(sites)
}

fn function_sites(
    known: &'static Probe,
    addresses: &HashMap<&[u8], Option<u64>>,
    machine: Machine,
    segments: &[Segment],
) -> Vec<Site> {
    let Some(functions) = known.functions else { return Vec::new() };
    let operands = match machine {
        _ if functions.at_return => "",
        Machine::Arm64 => "8@x0",
        _ => "8@%rdi",
    };
    let site = |(name, &address): (&&[u8], &Option<u64>)| {
        let name = str::from_utf8(name).ok()?;
        functions.symbols.iter().find(|&part| name.contains(part))?;
        Some(Site {
            provider: known.provider.to_owned(),
            name: known.name.to_owned(),
            known,
            location: locate(segments, address?, |segment| segment.executable)?,
            semaphore: None,
            operands: operand::parse(operands, machine, &|_| None),
        })
    };
    addresses.iter().filter_map(site).collect()
}

/// The address of each symbol; `None` for a name that several have.
fn symbols<'a>(
    sections: &Sections<'a>,
    cache: &'a ReadCache<&'a File>,
) -> HashMap<&'a [u8], Option<u64>> {
    let mut addresses = HashMap::new();
    for table in [elf::SHT_DYNSYM, elf::SHT_SYMTAB]
        .iter()
        .filter_map(|&kind| sections.symbols(LE, cache, kind).ok())
    {
        // One read for all the names.
        let Ok(names) =
            sections.section(table.string_section()).and_then(|names| names.data(LE, cache))
        else {
            continue;
        };
        let names = StringTable::<&[u8]>::new(names);
        for symbol in table.iter().filter(|symbol| !symbol.is_undefined(LE)) {
            let Ok(name) = symbol.name(LE, names) else { continue };
            let address = Some(symbol.st_value(LE));
            let known = addresses.entry(name).or_insert(address);
            if *known != address {
                *known = None;
            }
        }
    }
    addresses
}

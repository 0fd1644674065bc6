//! The sites that are being recorded, and what their hits become in the capture.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use gcscope_capture::{Argument, Hit, Probe, Record};
use gcscope_model::launch::Role;

use super::bpf::{Detacher, Kernel, Link, Point, RawHit, Scope, Shape};
use super::journal::Journal;
use super::procfs::{self, Mapping};
use super::sys::process::page_size;
use super::texts::Texts;
use crate::elf::{Binary, Site};
use crate::operand::Machine;
use crate::{Options, Pattern, listing};

/// A site that is wanted.
pub(super) struct Armed {
    pub(super) binary: Rc<Binary>,
    pub(super) site: Site,
    pub(super) shape: Shape,
    probe: u32,
}

pub(super) struct Probes {
    pub(super) kernel: Kernel,
    /// The links of processes that have ended, where detaching now would hold up attaching.
    retired: Vec<Link>,
    detacher: Detacher,
    patterns: Vec<Pattern>,
    /// A hit carries an index into this.
    armed: Vec<Armed>,
    by_binary: Vec<(Rc<Binary>, Range<usize>)>,
    ids: HashMap<(String, String, Vec<Argument>), u32>,
    texts: Texts,
}

pub(super) fn is_wanted(site: &Site, patterns: &[Pattern]) -> bool {
    site.known.is_default
        || patterns.iter().any(|pattern| pattern.matches(&site.provider, &site.name))
}

pub(super) fn has_wanted(binary: &Binary, patterns: &[Pattern]) -> bool {
    binary.machine == Machine::HOST && binary.sites.iter().any(|site| is_wanted(site, patterns))
}

impl Probes {
    pub(super) fn new(kernel: Kernel, options: &Options) -> Self {
        Self {
            kernel,
            retired: Vec::new(),
            detacher: Detacher::default(),
            patterns: options.probes.clone(),
            armed: Vec::new(),
            by_binary: Vec::new(),
            ids: HashMap::new(),
            texts: Texts::default(),
        }
    }

    /// Returns the links, and the ids of the probes that they record.
    pub(super) fn attach(
        &mut self,
        binary: &Rc<Binary>,
        scope: Scope,
        journal: &mut Journal,
    ) -> io::Result<(Vec<Link>, Vec<u32>)> {
        let numbers = self.numbers(binary).unwrap_or_else(|| self.arm(binary, journal));
        let armed = &self.armed[numbers.clone()];
        let points: Vec<Point> = (numbers.zip(armed))
            .map(|(number, Armed { site, shape, .. })| Point { number: number as u32, site, shape })
            .collect();
        let mut ids: Vec<u32> = armed.iter().map(|armed| armed.probe).collect();
        ids.sort_unstable();
        ids.dedup();
        Ok((self.kernel.attach(&binary.file, &points, scope)?, ids))
    }

    pub(super) fn detach(&mut self, links: Vec<Link>) {
        const MAX_RETIRED: usize = 2000;
        self.retired.extend(links);
        if !self.kernel.uses_perf_events() || self.retired.len() > MAX_RETIRED {
            self.detacher.detach(std::mem::take(&mut self.retired));
        }
    }

    fn numbers(&self, binary: &Rc<Binary>) -> Option<Range<usize>> {
        self.by_binary
            .iter()
            .find(|(known, _)| Rc::ptr_eq(known, binary))
            .map(|(_, numbers)| numbers.clone())
    }

    fn arm(&mut self, binary: &Rc<Binary>, journal: &mut Journal) -> Range<usize> {
        let first = self.armed.len();
        for site in binary.sites.iter().filter(|site| is_wanted(site, &self.patterns)) {
            let (provider, name, next) = (&site.provider, &site.name, self.ids.len() as u32);
            let key = (provider.clone(), name.clone(), listing::arguments(site));
            let probe = *self.ids.entry(key).or_insert_with_key(|(_, _, arguments)| {
                journal.push(Record::Probe(Probe::new(next, provider, name, arguments.clone())));
                next
            });
            let shape = Shape {
                operands: site.operands.clone(),
                texts: site.texts(),
                role: site.known.role,
            };
            self.armed.push(Armed { binary: binary.clone(), site: site.clone(), shape, probe });
        }
        self.by_binary.push((binary.clone(), first..self.armed.len()));
        first..self.armed.len()
    }

    /// The patterns that no recorded probe has matched, as one phrase.
    pub(super) fn unmatched(&self) -> Option<String> {
        let is_matched = |pattern: &Pattern| {
            self.ids.keys().any(|(provider, name, _)| pattern.matches(provider, name))
        };
        let unmatched = self.patterns.iter().filter(|pattern| !is_matched(pattern));
        unmatched.map(Pattern::to_string).reduce(|all, next| format!("{all} or {next}"))
    }

    pub(super) fn has_role(&self, role: Role) -> bool {
        self.armed.iter().any(|armed| armed.shape.role == role)
    }

    pub(super) fn shadowed_semaphores(&self, binary: &Rc<Binary>) -> impl Iterator<Item = &Site> {
        let is_shadowed = |armed: &&Armed| {
            armed
                .site
                .semaphore
                .is_some_and(|semaphore| armed.binary.is_shadowed(semaphore, page_size() as u64))
        };
        self.armed[self.numbers(binary).unwrap_or(0..0)]
            .iter()
            .filter(is_shadowed)
            .map(|armed| &armed.site)
    }

    /// Sets the semaphores that the kernel counted in the wrong place. By the time of detaching that
    /// place is read-only, so the kernel clears the right ones.
    pub(super) fn mend_semaphores(
        &self,
        pid: u32,
        binary: &Rc<Binary>,
        code: &Mapping,
        all: &[Mapping],
    ) -> io::Result<()> {
        for site in self.shadowed_semaphores(binary) {
            let distance = site
                .location
                .offset
                .checked_sub(code.offset)
                .filter(|&to| to < code.end - code.start);
            let (Some(distance), Some(semaphore)) = (distance, site.semaphore) else { continue };
            let address = (code.start + distance)
                .wrapping_sub(site.location.address)
                .wrapping_add(semaphore.address);
            let holds_it = |data: &Mapping| {
                (data.inode, data.writable) == (code.inode, true)
                    && (data.start..data.end).contains(&address)
                    && data.offset + (address - data.start) == semaphore.offset
            };
            if all.iter().any(holds_it) {
                let memory =
                    OpenOptions::new().read(true).write(true).open(procfs::path(pid, "mem"))?;
                let mut count = [0; 2];
                memory.read_exact_at(&mut count, address)?;
                if count == [0; 2] {
                    // Sites may share a semaphore, and each one's detaching counts it down.
                    let sharers = self
                        .shadowed_semaphores(binary)
                        .filter(|other| other.semaphore == site.semaphore);
                    memory.write_all_at(&(sharers.count() as u16).to_ne_bytes(), address)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn write(&mut self, raw: RawHit, journal: &mut Journal) -> Role {
        let armed = &self.armed[raw.site()];
        let mut hit =
            Hit::new(journal.time_of(raw.monotonic_ns()), raw.pid(), raw.tid(), armed.probe, &[]);
        for index in 0..armed.shape.operands.len() {
            hit.push(match armed.shape.texts.iter().find(|text| text.index == index) {
                Some(&text) => self.texts.id(raw, armed, text, journal),
                None => raw.argument(&armed.shape, index),
            });
        }
        journal.hit(&hit);
        armed.shape.role
    }
}

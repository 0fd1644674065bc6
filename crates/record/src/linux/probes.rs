//! The sites that are being recorded, and what their hits become in the capture.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use gcscope_capture::{Argument, Hit, Probe, Record};
use gcscope_model::launch::{Role, TextArgument};
use gcscope_model::signature::Signature;

use super::bpf::{Detacher, Kernel, Link, Point, RawHit, Scope, Shape};
use super::journal::Journal;
use super::procfs::{self, Mapping};
use super::sys::process::page_size;
use super::texts::Texts;
use crate::elf::{Binary, Site};
use crate::operand::Machine;
use crate::{Options, Pattern, listing};

const RETURNS_LEFT_OUT: &str = "lock contention is not recorded: on Linux 6.11 to 6.13 that can \
    crash a process under seccomp; give a command or --pid that runs without it";

/// The id of each probe in the capture, by its provider, name and arguments.
type Ids = HashMap<(String, String, Vec<Argument>), u32>;

/// A site that is wanted.
pub(super) struct Armed {
    pub(super) binary: Rc<Binary>,
    pub(super) site: Site,
    pub(super) shape: Shape,
    probe: u32,
    /// Nobody has said which of its arguments are text.
    is_undescribed: bool,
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
    ids: Ids,
    /// The ids of undescribed sites, by the site and a bit for each argument that proved to be text.
    guessed_ids: HashMap<(usize, u32), u32>,
    texts: Texts,
}

pub(super) fn is_wanted(site: &Site, patterns: &[Pattern]) -> bool {
    site.known.is_default
        || patterns.iter().any(|pattern| pattern.matches(&site.provider, &site.name))
}

pub(super) fn has_wanted(binary: &Binary, patterns: &[Pattern]) -> bool {
    binary.machine == Machine::HOST && binary.sites.iter().any(|site| is_wanted(site, patterns))
}

/// These kernels make a process return through a system call, which its seccomp filter may forbid.
/// Only a crash would show whether one of them has the later fix.
fn returns_may_crash(scope: Scope) -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let status =
        scope.process.and_then(|it| fs::read_to_string(procfs::path(it.outer, "status")).ok());
    Machine::HOST == Machine::X86_64
        && ["6.11.", "6.12.", "6.13."].iter().any(|series| release.starts_with(series))
        && !status.is_some_and(|status| status.contains("\nSeccomp:\t0\n"))
}

/// The id of the probe at `site`. The first use of one defines it in the capture.
fn define(
    ids: &mut Ids,
    site: &Site,
    texts: &[TextArgument],
    signature: String,
    journal: &mut Journal,
) -> u32 {
    let (provider, name, next) = (&site.provider, &site.name, ids.len() as u32);
    let key = (provider.clone(), name.clone(), listing::arguments(site, texts));
    *ids.entry(key).or_insert_with_key(|(_, _, arguments)| {
        let mut probe = Probe::new(next, provider, name, arguments.clone());
        probe.signature = signature;
        journal.push(Record::Probe(probe));
        next
    })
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
            guessed_ids: HashMap::new(),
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
        let mut points: Vec<Point> = (numbers.zip(armed))
            .map(|(number, Armed { site, shape, .. })| Point { number: number as u32, site, shape })
            .collect();
        if points.iter().any(|point| point.site.is_at_return()) && returns_may_crash(scope) {
            points.retain(|point| point.site.known.functions.is_none());
            journal.warn(None, RETURNS_LEFT_OUT);
        }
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
            let signature = self.asked_signature(site, journal).or(site.known.signature);
            let texts = site.texts(signature);
            let is_undescribed =
                signature.is_none() && texts.is_empty() && site.known.role == Role::Added;
            let signature = signature.unwrap_or_default().to_owned();
            let probe = define(&mut self.ids, site, &texts, signature, journal);
            let shape = Shape { operands: site.operands.clone(), texts, role: site.known.role };
            let (binary, site) = (binary.clone(), site.clone());
            self.armed.push(Armed { binary, site, shape, probe, is_undescribed });
        }
        self.by_binary.push((binary.clone(), first..self.armed.len()));
        first..self.armed.len()
    }

    /// The last that a pattern gives for `site`, unless it does not fit.
    fn asked_signature(&self, site: &Site, journal: &mut Journal) -> Option<&str> {
        let Site { provider, name, operands, .. } = site;
        let mut matching = self.patterns.iter().filter(|it| it.matches(provider, name));
        let text = matching.rfind(|it| it.signature.is_some())?.signature.as_deref()?;
        let described = text.parse::<Signature>().ok()?.arguments;
        let problem = if site.known.role != Role::Added {
            "gcscope interprets that probe itself".to_owned()
        } else if described > operands.len() {
            format!("it has {} and not {described} (a str counts as two)", operands.len())
        } else {
            return Some(text);
        };
        journal.tell(&format!("the arguments given for {provider}:{name} are ignored: {problem}"));
        None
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
        let mut guessed = 0_u32;
        for index in 0..armed.shape.operands.len() {
            let literal =
                armed.is_undescribed.then(|| self.texts.literal(raw, armed, index, journal));
            guessed |= u32::from(literal.flatten().is_some()) << index;
            hit.push(match armed.shape.texts.iter().find(|text| text.index == index) {
                Some(&text) => self.texts.id(raw, armed, text, journal),
                None => literal.flatten().or(raw.argument(&armed.shape, index)),
            });
        }
        if guessed != 0 {
            hit.probe = *self.guessed_ids.entry((raw.site(), guessed)).or_insert_with(|| {
                let indexes = (0..u32::BITS as usize).filter(|index| guessed >> index & 1 == 1);
                let texts = Vec::from_iter(indexes.map(|index| TextArgument::new(index, 0)));
                define(&mut self.ids, &armed.site, &texts, String::new(), journal)
            });
        }
        journal.hit(&hit);
        armed.shape.role
    }
}

//! One recorded process. It becomes a run only once it shows a collector, which a launcher does not.

use gcscope_capture::{self as capture, Attached, Exit, ExitStatus, Header};
use gcscope_input::Formats;
use gcscope_model::{Damage, Format, Nanos, Position, RunInfo, Sink, is_gc_option};

use super::definitions::Definitions;
use super::interpreter::Loss;
use super::logged::Logged;
use super::machine::Samples;
use super::nanos;
use super::probed::Probed;

/// More than any binary has.
const MAX_ATTACHED: usize = 1 << 16;

/// What the processes of a capture share.
pub(super) struct Context<'a> {
    /// `None` if it was destroyed.
    pub(super) header: Option<&'a Header>,
    pub(super) definitions: &'a Definitions,
    pub(super) formats: &'static Formats,
    pub(super) notes: &'a [String],
    /// Of the record being read.
    pub(super) position: Position,
    pub(super) sink: &'a mut dyn Sink,
}

pub(super) struct Process {
    facts: capture::Process,
    pub(super) notes: Vec<String>,
    has_exited: bool,
    /// A host's collector, and any other.
    heaps: [Heap; 2],
    logged: Option<Logged>,
    last_logged: Nanos,
    samples: Samples,
}

/// The probes of one collector.
#[derive(Default)]
struct Heap {
    /// The probes attached before it became a run, and since when.
    attached: Option<(Nanos, Vec<u32>)>,
    /// A loss before it became a run.
    early_loss: Option<Loss>,
    probed: Option<Probed>,
}

/// The index of the [`Heap`] that a probe tells of.
fn heap_of(probe: u32, definitions: &Definitions) -> usize {
    let provider = definitions.probe(probe).and_then(|defined| defined.provider);
    usize::from(!provider.is_some_and(|index| definitions.providers[index].is_host))
}

impl Process {
    pub(super) fn new(facts: capture::Process) -> Self {
        Self {
            facts,
            notes: Vec::new(),
            has_exited: false,
            heaps: Default::default(),
            logged: None,
            last_logged: 0,
            samples: Samples::default(),
        }
    }

    pub(super) fn has_run(&self) -> bool {
        self.heaps.iter().any(|heap| heap.probed.is_some())
            || self.logged.as_ref().is_some_and(Logged::has_run)
    }

    fn all_probed(&mut self) -> impl Iterator<Item = &mut Probed> {
        self.heaps.iter_mut().filter_map(|heap| heap.probed.as_mut())
    }

    pub(super) fn learn(&mut self, facts: capture::Process) {
        self.facts = facts;
    }

    pub(super) fn attach(&mut self, attached: Attached, context: &mut Context<'_>) {
        for (index, heap) in self.heaps.iter_mut().enumerate() {
            let mut new = attached.probes.clone();
            new.retain(|&probe| heap_of(probe, context.definitions) == index);
            if let Some(probed) = &mut heap.probed {
                probed.attach(&new, context);
            } else if !new.is_empty() {
                let (_, probes) =
                    heap.attached.get_or_insert((nanos(attached.time_ns), Vec::new()));
                probes.extend(new.iter().take(MAX_ATTACHED - probes.len()));
            }
        }
        // A runtime that is found running may stay idle for long.
        if !self.facts.from_start {
            self.insist_on_run(context);
        }
    }

    /// Makes a run of it if any probe is attached, though none has fired.
    pub(super) fn insist_on_run(&mut self, context: &mut Context<'_>) {
        for heap in 0..self.heaps.len() {
            if self.heaps[heap].attached.is_some() {
                self.probed(heap, context);
            }
        }
    }

    pub(super) fn hit(&mut self, hit: capture::Hit, context: &mut Context<'_>) {
        self.probed(heap_of(hit.probe, context.definitions), context).hit(hit, context);
    }

    fn probed(&mut self, heap: usize, context: &mut Context<'_>) -> &mut Probed {
        let known = self.heaps[heap].probed.is_none().then(|| self.describe(context));
        let Heap { attached, early_loss, probed } = &mut self.heaps[heap];
        probed.get_or_insert_with(|| {
            let began = nanos(self.facts.time_ns);
            let (attached_at, probes) = attached.take().unwrap_or((began, Vec::new()));
            let since = if self.facts.from_start { began } else { began.max(attached_at) };
            let known = known.expect("it is made whenever there is no run yet");
            let mut probed = Probed::begin(known, &self.facts, since, context);
            probed.attach(&probes, context);
            if let Some(loss) = early_loss.take() {
                probed.lose(loss, context);
            }
            probed
        })
    }

    pub(super) fn log(&mut self, log: &capture::Log, context: &mut Context<'_>) {
        let bytes = &log.bytes;
        self.last_logged = nanos(log.time_ns);
        let known = self.describe(context);
        let logged = self.logged.get_or_insert_with(|| Logged::new(bytes, context));
        logged.feed(bytes, &known, context);
        logged.arrived_at(self.last_logged);
    }

    pub(super) fn sample(&mut self, sample: capture::Machine, context: &mut Context<'_>) {
        self.samples.hold(sample);
        self.release_samples(self.samples.is_full(), context);
    }

    /// They wait for a run, and unless they `cannot_wait`, for a good tie to its clock.
    fn release_samples(&mut self, cannot_wait: bool, context: &mut Context<'_>) {
        // A collector that a host has loaded is what the process was recorded for.
        if let Some(probed) = self.heaps.iter_mut().rev().find_map(|heap| heap.probed.as_mut()) {
            probed.take_samples(&mut self.samples, context);
        } else if let Some(logged) = &self.logged {
            logged.take_samples(&mut self.samples, (&self.facts, cannot_wait), context);
        }
    }

    /// Some of its log may have been destroyed.
    pub(super) fn cut_log(&mut self, context: &mut Context<'_>) {
        let known = self.describe(context);
        if let Some(logged) = &mut self.logged {
            logged.cut(&known, context);
        }
    }

    pub(super) fn lose(&mut self, loss: Loss, context: &mut Context<'_>) {
        for heap in &mut self.heaps {
            match (&mut heap.probed, &mut heap.early_loss) {
                (Some(probed), _) => probed.lose(loss, context),
                (None, Some(early)) => *early = early.merge(loss),
                (None, early) => *early = Some(loss),
            }
        }
    }

    /// Returns false if there is no run to report it in.
    pub(super) fn report(&mut self, damage: Damage, context: &mut Context<'_>) -> bool {
        for probed in self.all_probed() {
            probed.report(damage, context);
        }
        if let Some(logged) = &self.logged {
            logged.report(damage, context);
        }
        self.has_run()
    }

    pub(super) fn release_until(&mut self, time: Nanos, context: &mut Context<'_>) {
        for probed in self.all_probed() {
            probed.release_until(time, context);
        }
    }

    pub(super) fn exit(&mut self, exit: &Exit) {
        self.has_exited = true;
        if let ExitStatus::Signal(signal) = exit.status {
            self.notes.push(format!("process {} was ended by signal {signal}", exit.pid));
        }
    }

    pub(super) fn publish(&mut self, context: &mut Context<'_>) {
        let known = self.describe(context);
        if let Some(logged) = &mut self.logged {
            logged.publish(&known, context);
        }
        for probed in self.all_probed() {
            probed.publish(known.clone(), context);
        }
    }

    pub(super) fn settle(&mut self, context: &mut Context<'_>) {
        let known = self.describe(context);
        if let Some(logged) = &mut self.logged {
            logged.settle(&known, context);
        }
    }

    /// Recording of it ended at `time`.
    pub(super) fn finish(&mut self, time: Nanos, context: &mut Context<'_>) {
        let known = self.describe(context);
        if let Some(logged) = &mut self.logged {
            logged.finish(&known, context);
            if self.facts.is_logged_live {
                logged.extend(time - self.last_logged, context);
            }
        }
        for probed in self.all_probed() {
            probed.finish(time, context);
            probed.publish(known.clone(), context);
        }
        self.release_samples(true, context);
    }

    /// What the recorder knew about it, apart from anything that it fired or logged.
    fn describe(&self, context: &Context<'_>) -> RunInfo {
        let mut info = RunInfo::new(Format::CAPTURE);
        info.process_tag = Some(self.facts.pid.into());
        info.pid = info.process_tag.filter(|_| self.facts.pid < capture::Process::UNKNOWN_PID);
        (info.heap_max, info.memory_limit) = (self.facts.heap_max, self.facts.memory_limit);
        (info.version, info.flags) = (self.facts.version.clone(), self.facts.options.clone());
        info.flags.retain(|option| is_gc_option(option));
        (info.started, info.exited) = (self.facts.from_start, self.has_exited);
        info.cpus = self.samples.cpus;
        info.notes = context.notes.iter().chain(&self.notes).cloned().collect();
        info
    }
}

//! One recorded process. It becomes a run only once it shows a collector, which a launcher does not.

use gcscope_capture::{self as capture, Attached, Exit, ExitStatus, Header};
use gcscope_model::{Damage, Format, Nanos, Position, RunInfo, Sink, is_gc_option};

use super::definitions::Definitions;
use super::interpreter::Loss;
use super::logged::Logged;
use super::nanos;
use super::probed::Probed;

/// More than any binary has.
const MAX_ATTACHED: usize = 1 << 16;

/// What the processes of a capture share.
pub(super) struct Context<'a> {
    /// `None` if it was destroyed.
    pub(super) header: Option<&'a Header>,
    pub(super) definitions: &'a Definitions,
    pub(super) notes: &'a [String],
    /// Of the record being read.
    pub(super) position: Position,
    pub(super) sink: &'a mut dyn Sink,
}

pub(super) struct Process {
    facts: capture::Process,
    pub(super) notes: Vec<String>,
    has_exited: bool,
    /// The probes attached before it became a run, and since when.
    attached: Option<(Nanos, Vec<u32>)>,
    /// A loss before it became a run.
    early_loss: Option<Loss>,
    probed: Option<Probed>,
    logged: Option<Logged>,
}

impl Process {
    pub(super) fn new(facts: capture::Process) -> Self {
        Self {
            facts,
            notes: Vec::new(),
            has_exited: false,
            attached: None,
            early_loss: None,
            probed: None,
            logged: None,
        }
    }

    pub(super) fn has_run(&self) -> bool {
        self.probed.is_some() || self.logged.as_ref().is_some_and(Logged::has_run)
    }

    pub(super) fn learn(&mut self, facts: capture::Process) {
        self.facts = facts;
    }

    pub(super) fn attach(&mut self, attached: Attached, context: &mut Context<'_>) {
        if let Some(probed) = &mut self.probed {
            return probed.attach(&attached.probes, context);
        }
        let (_, probes) = self.attached.get_or_insert((nanos(attached.time_ns), Vec::new()));
        probes.extend(attached.probes.iter().take(MAX_ATTACHED - probes.len()));
        // A runtime that is found running may stay idle for long.
        if !self.facts.from_start {
            self.insist_on_run(context);
        }
    }

    /// Makes a run of it if any probe is attached, though none has fired.
    pub(super) fn insist_on_run(&mut self, context: &mut Context<'_>) {
        if self.attached.as_ref().is_some_and(|(_, probes)| !probes.is_empty()) {
            self.probed(context);
        }
    }

    pub(super) fn hit(&mut self, hit: capture::Hit, context: &mut Context<'_>) {
        self.probed(context).hit(hit, context);
    }

    fn probed(&mut self, context: &mut Context<'_>) -> &mut Probed {
        if self.probed.is_none() {
            let began = nanos(self.facts.time_ns);
            let (attached_at, probes) = self.attached.take().unwrap_or((began, Vec::new()));
            let since = if self.facts.from_start { began } else { began.max(attached_at) };
            let mut probed = Probed::begin(self.describe(context), &self.facts, since, context);
            probed.attach(&probes, context);
            if let Some(loss) = self.early_loss.take() {
                probed.lose(loss, context);
            }
            return self.probed.insert(probed);
        }
        self.probed.as_mut().expect("it has just been found to be there")
    }

    pub(super) fn log(&mut self, bytes: &[u8], context: &mut Context<'_>) {
        let known = self.describe(context);
        self.logged.get_or_insert_with(|| Logged::new(context)).feed(bytes, &known, context);
    }

    /// Ends the log's current line, whose rest may have been destroyed.
    pub(super) fn cut_line(&mut self, context: &mut Context<'_>) {
        if self.logged.is_some() {
            self.log(&[0], context);
        }
    }

    pub(super) fn lose(&mut self, loss: Loss, context: &mut Context<'_>) {
        match (&mut self.probed, &mut self.early_loss) {
            (Some(probed), _) => probed.lose(loss, context),
            (None, Some(early)) => *early = early.merge(loss),
            (None, early) => *early = Some(loss),
        }
    }

    /// Returns false if there is no run to report it in.
    pub(super) fn report(&mut self, damage: Damage, context: &mut Context<'_>) -> bool {
        if let Some(probed) = &mut self.probed {
            probed.report(damage, context);
        }
        if let Some(logged) = &self.logged {
            logged.report(damage, context);
        }
        self.has_run()
    }

    pub(super) fn release_until(&mut self, time: Nanos, context: &mut Context<'_>) {
        if let Some(probed) = &mut self.probed {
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
        if let Some(probed) = &mut self.probed {
            probed.publish(known, context);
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
        }
        if let Some(probed) = &mut self.probed {
            probed.finish(time, context);
            probed.publish(known, context);
        }
    }

    /// What the recorder knew about it, apart from anything that it fired or logged.
    fn describe(&self, context: &Context<'_>) -> RunInfo {
        let mut info = RunInfo::new(Format::Gcscope);
        (info.pid, info.process_tag) = (Some(self.facts.pid.into()), Some(self.facts.pid.into()));
        (info.version, info.flags) = (self.facts.version.clone(), self.facts.options.clone());
        info.flags.retain(|option| is_gc_option(option));
        (info.started, info.exited) = (self.facts.from_start, self.has_exited);
        info.notes = context.notes.iter().chain(&self.notes).cloned().collect();
        info
    }
}

//! Keeping up with the processes of the target and the libraries that they load.

use std::rc::Rc;

use gcscope_capture::{Exit, ExitStatus, Process, Record};

use super::{MILLISECOND, SECOND, Session, Subject};
use crate::Error;
use crate::elf::file_name;
use crate::linux::followed::{Followed, Logging};
use crate::linux::probes::has_wanted;
use crate::linux::procfs::{self, Stat, Status};
use crate::linux::tracer::{Cause, Event, Grip};

/// Enough for a launcher's odd timer, and few enough not to matter to a runtime.
const SIGNALS_OF_A_LAUNCHER: u32 = 32;
/// The relay ends with the last process that can write to it. Others' lines are given this long.
const RELAY_DELAY_NS: u64 = 3 * SECOND;

impl Session<'_> {
    pub(super) fn handle(&mut self, event: Event) {
        match event {
            Event::Stopped(pid, cause) => {
                let grip = self.inspect(pid, cause);
                if let Subject::Command(tracer) = &self.subject {
                    tracer.resume(grip);
                }
            }
            Event::Released(pid) => {
                let Some((process, probes)) =
                    self.processes.get_mut(&pid).zip(self.probes.as_mut())
                else {
                    return;
                };
                process.is_traced = false;
                probes
                    .detach(process.loader_hook.take().map(|(_, link)| link).into_iter().collect());
            }
            Event::Ended(pid, status) => {
                if self.is_command(pid) {
                    self.command_ended_ns = Some(self.journal.now());
                }
                self.ended.push((pid, status, self.journal.now()));
            }
        }
    }

    fn is_command(&self, pid: u32) -> bool {
        matches!(&self.subject, Subject::Command(tracer) if tracer.pid == pid && self.command_ended_ns.is_none())
    }

    /// Attaches to whatever a stopped process now has.
    fn inspect(&mut self, pid: u32, cause: Cause) -> Grip {
        let process = self.processes.entry(pid).or_insert_with(|| Followed::new(pid));
        process.is_traced = true;
        if cause != Cause::Loaded {
            (process.from_start, process.may_be_a_copy) = (true, cause == Cause::Forked);
            process.loaded.clear();
        }
        if cause == Cause::Executed {
            process.is_announced = false;
        }
        self.scan_and_warn(pid);
        let process = &self.processes[&pid];
        match process.runtime().filter(|runtime| runtime.launcher.signals_threads()) {
            _ if process.detects_leaks => Grip::Released,
            Some(_) if !process.may_be_a_copy => Grip::WhileLoading,
            _ => Grip::Signals(if process.runs_probes() { 1 } else { SIGNALS_OF_A_LAUNCHER }),
        }
    }

    pub(super) fn scan_and_warn(&mut self, pid: u32) {
        if let Err(error) = self.scan(pid)
            && self.processes[&pid].is_alive()
        {
            self.journal.warn(Some(pid), &error.to_string());
            self.setback.get_or_insert(error);
        }
    }

    pub(super) fn scan(&mut self, pid: u32) -> Result<(), Error> {
        let Some(process) = self.processes.get_mut(&pid) else { return Ok(()) };
        process.code_size = Status::of(pid).map(|status| status.code_size()).unwrap_or_default();
        let mappings = procfs::mappings(pid).unwrap_or_default();
        if !mappings.is_empty() {
            // Nothing reports the exec of a process that is not traced.
            process.loaded.retain(|&inode, _| mappings.iter().any(|kept| kept.inode == inode));
        }
        let mut outcome = Ok(());

        for code in mappings.iter().filter(|mapping| mapping.executable) {
            // LeakSanitizer traces its own process, and fails if that is traced already.
            process.detects_leaks |=
                ["libasan.", "liblsan."].iter().any(|name| file_name(&code.path).starts_with(name));
            let is_new = !process.loaded.contains_key(&code.inode);
            let known =
                process.loaded.entry(code.inode).or_insert_with(|| self.files.mapped(pid, code));
            let Some(binary) = known.clone() else { continue };
            if is_new && binary.runtime.is_some() {
                process.seen = procfs::process(pid);
            }
            let Some(probes) = &mut self.probes else {
                if let Some(obstacle) = self
                    .obstacle
                    .as_ref()
                    .filter(|_| binary.runtime.is_none() && has_wanted(&binary, &[]))
                    && matches!(self.subject, Subject::Command(_))
                {
                    self.journal.tell(&format!(
                        "{} is not being recorded: {obstacle}",
                        binary.path.display()
                    ));
                }
                continue;
            };
            let is_recorded = match &self.subject {
                Subject::Binary(attachment) => Rc::ptr_eq(&attachment.binary, &binary),
                _ if is_new
                    && !process.is_attached_to(&binary)
                    && !(matches!(process.logging, Logging::Hooked)
                        && binary.runtime.is_some())
                    && has_wanted(&binary, &self.options.probes) =>
                {
                    // Found by polling, so its first hits may have been missed.
                    process.from_start &= process.is_traced || !process.attachments.is_empty();
                    outcome = process.attach(&binary, probes, &mut self.journal).and(outcome);
                    process.is_attached_to(&binary)
                }
                _ => process.is_attached_to(&binary),
            };
            if is_recorded {
                let mended = probes.mend_semaphores(pid, &binary, code, &mappings);
                outcome = outcome.and(
                    mended.map_err(Error::system(format!("enable the probes of process {pid}"))),
                );
            }
            let is_hooked =
                process.loader_hook.as_ref().is_some_and(|(hooked, _)| Rc::ptr_eq(hooked, &binary));
            if let Some(offset) = binary.loader_hook.filter(|_| process.is_traced && !is_hooked) {
                match probes.kernel.stop_at(&binary.file, offset, pid) {
                    Ok(link) => probes.detach(
                        process
                            .loader_hook
                            .replace((binary, link))
                            .map(|(_, old)| old)
                            .into_iter()
                            .collect(),
                    ),
                    Err(cause) => {
                        outcome = outcome.and(Err(Error::system("watch for libraries")(cause)))
                    }
                }
            }
        }
        if process.runs_probes() && !process.may_be_a_copy {
            process.announce(&mut self.journal);
        }
        outcome
    }

    /// Covers what the tracer does not report.
    pub(super) fn poll_processes(&mut self, thorough: bool) {
        self.discover(thorough);
        self.answer_ports();
        self.read_hook_log();
        if thorough {
            self.adopt_log_writers();
        }
        let now = self.journal.now();
        for pid in self.processes.keys().copied().collect::<Vec<u32>>() {
            let is_reported =
                self.is_command(pid) || self.ended.iter().any(|&(ended, ..)| ended == pid);
            let Some(process) = self.processes.get_mut(&pid) else { continue };
            let is_young = process.stat.is_none_or(|stat| stat.age_ns() < 2 * SECOND as i64);
            if !is_young && now - process.checked_ns < 50 * MILLISECOND {
                continue;
            }
            process.checked_ns = now;
            if !process.is_alive() {
                if !process.is_traced && !is_reported {
                    self.ended.push((pid, ExitStatus::Unknown, now));
                }
                continue;
            }
            if Status::of(pid).is_some_and(|status| status.code_size() != process.code_size) {
                self.scan_and_warn(pid);
            }
            self.tend_log(pid);
            self.tend_launched(pid);
        }
    }

    pub(super) fn discover(&mut self, thorough: bool) {
        let wants_everyone = match (&self.subject, &self.probes) {
            (Subject::Command(_), _)
                if self.processes.values().any(|process| !process.is_traced) =>
            {
                false
            }
            (Subject::Binary(attachment), Some(probes))
                if probes.shadowed_semaphores(&attachment.binary).next().is_some() =>
            {
                true
            }
            _ => return,
        };
        for pid in self.census.newcomers(thorough) {
            let parent = Stat::of(pid).and_then(|stat| self.processes.get(&stat.parent));
            if wants_everyone || parent.is_some_and(|parent| !parent.is_traced) {
                self.processes
                    .entry(pid)
                    .or_insert_with(|| Followed { may_be_a_copy: true, ..Followed::new(pid) });
            }
        }
    }

    /// Unless it `is_last`, this leaves time for a process's last lines to pass the relay.
    pub(super) fn write_exits(&mut self, is_last: bool) {
        let (now, is_relaying) = (self.journal.now(), !is_last && self.launched.is_relaying());
        // Nothing shows the end of a process whose id is not known.
        let is_due = |&mut (pid, _, ended_ns): &mut (u32, _, u64)| {
            !is_relaying || (now > ended_ns + RELAY_DELAY_NS && pid < Process::UNKNOWN_PID)
        };
        let due: Vec<(u32, ExitStatus, u64)> = self.ended.extract_if(.., is_due).collect();
        if !due.is_empty() {
            self.read_hook_log();
        }
        for (pid, status, ended_ns) in due {
            let Some(mut process) = self.processes.remove(&pid) else { continue };
            self.sample(&mut process, true);
            self.open_launched_log(&mut process);
            self.collect_log(&mut process, true);
            self.note_if_silent(&mut process);
            if process.has_been_announced {
                let is_hooked = matches!(process.logging, Logging::Hooked);
                let time_ns = if is_hooked { ended_ns } else { self.journal.now() };
                self.journal.push(Record::Exit(Exit::new(time_ns, pid, status)));
                self.finished.insert(pid);
            }
            if let Some(probes) = &mut self.probes {
                probes.kernel.forget(pid);
                probes.detach(process.take_links());
            }
        }
    }
}

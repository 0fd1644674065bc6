//! Setting up for each kind of target, and choosing between probes and the log.

use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use super::logs::hotspot_version;
use super::{Session, Subject};
use crate::elf::Binary;
use crate::linux::bpf::Scope;
use crate::linux::command::Invocation;
use crate::linux::files;
use crate::linux::followed::{Attachment, Followed};
use crate::linux::log::{self, LaunchOption};
use crate::linux::probes::has_wanted;
use crate::linux::procfs::{self, Status};
use crate::linux::sys::process::Limits;
use crate::linux::tracer::Tracer;
use crate::operand::Machine;
use crate::{Error, Target, Via, java};

pub(super) fn no_probes(target: String) -> Error {
    let remedy = "gcscope knows those of MMTk, HotSpot and gcscope-emit; `gcscope probes` lists any others, \
                  and --probe records them";
    Error::NoProbes { target, remedy: remedy.to_owned() }
}

pub(super) fn jvm_without_probes(target: String) -> Error {
    let remedy = "this JDK was built without them; use one built with --enable-dtrace, such as Debian's, or \
                  record a command or a --pid with --via log";
    Error::NoProbes { target, remedy: remedy.to_owned() }
}

impl Session<'_> {
    pub(super) fn start(&mut self, target: &Target, limits: Limits) -> Result<(), Error> {
        match target {
            Target::Command(words) => return self.start_command(words, limits),
            Target::Pid(pid) => self.start_process(*pid)?,
            Target::Binary(path) => self.start_binary(path)?,
        }
        match self.probes.as_ref().and_then(|probes| probes.unmatched()) {
            Some(wanted) => Err(Error::NoMatch { target: self.name.clone(), wanted }),
            None => self.journal.flush(),
        }
    }

    fn start_process(&mut self, pid: u32) -> Result<(), Error> {
        // Tools such as `top -H` show the ids of threads.
        let pid = Status::of(pid)
            .and_then(|status| status.number("Tgid"))
            .ok_or(Error::NoProcess(pid))?;
        self.name = format!("process {pid}");
        files::mappings(pid)?;
        let process =
            Some(Followed::new(pid)).filter(Followed::is_alive).ok_or(Error::NoProcess(pid))?;
        self.processes.insert(pid, process);
        self.scan(pid)?;
        let process = &self.processes[&pid];
        match process.jvm() {
            _ if process.runs_probes() => Ok(()),
            Some(_) if self.options.allows_log() => {
                self.switch_log_on_now(pid).map_err(|error| self.with_obstacle(error))
            }
            Some(_) if self.options.probes.is_empty() => Err(jvm_without_probes(self.name.clone())),
            None if self.obstacle.is_some()
                && !process.binaries().any(|binary| has_wanted(binary, &[])) =>
            {
                Err(no_probes(self.name.clone()))
            }
            _ => Err(self.why_nothing()),
        }
    }

    pub(super) fn with_obstacle(&mut self, error: Error) -> Error {
        match self.obstacle.take() {
            Some(obstacle) => Error::Both(Box::new(obstacle), Box::new(error)),
            None => error,
        }
    }

    fn start_binary(&mut self, path: &Path) -> Result<(), Error> {
        let path = &java::library_of(path).unwrap_or(path.to_owned());
        self.name = path.display().to_string();
        let read = Binary::open(path)?;
        if read.machine != Machine::HOST {
            return Err(Error::file(path, "it was built for another processor"));
        } else if self.options.via == Via::Log {
            return Err(Error::Log {
                target: self.name.clone(),
                problem: "that needs a command or --pid".to_owned(),
            });
        } else if !has_wanted(&read, &self.options.probes) && self.options.probes.is_empty() {
            return Err(if read.is_jvm() { jvm_without_probes } else { no_probes }(
                self.name.clone(),
            ));
        }
        let binary = self.files.at(path).filter(|binary| has_wanted(binary, &self.options.probes));
        let (Some(binary), Some(probes)) = (binary, &mut self.probes) else {
            return Err(self.why_nothing());
        };
        let scope = Scope { namespace: procfs::pid_namespace(std::process::id()), process: None };

        let attached = probes.attach(&binary, scope, &mut self.journal);
        let (links, ids) = attached.map_err(Error::system(format!("attach to {}", self.name)))?;
        if probes.shadowed_semaphores(&binary).next().is_some() {
            let text = "the way this file is linked keeps the kernel from enabling some probes in a new process, so \
                        its first milliseconds may be missed; recording it as a command misses nothing";
            self.journal.warn(None, text);
        }
        let time_ns = self.journal.now();
        self.running_at_start.extend(self.census.newcomers(true));
        self.subject = Subject::Binary(Attachment { binary, links, probes: ids, time_ns });
        Ok(())
    }

    fn start_command(&mut self, words: &[OsString], limits: Limits) -> Result<(), Error> {
        let mut invocation = Invocation::new(words)?;
        self.name = invocation.name();
        let jvm = java::library_of(&invocation.program).and_then(|library| self.files.at(&library));
        let program = self
            .files
            .at(&invocation.program)
            .filter(|program| has_wanted(program, &self.options.probes));
        self.launch_option = match (&jvm, &program) {
            (Some(jvm), _) => self.prepare_java(&mut invocation, jvm)?,
            (None, Some(_)) if self.probes.is_none() => return Err(self.why_nothing()),
            (None, Some(_)) => None,
            (None, None) => self.prepare_launcher(&mut invocation),
        };

        let name = self.name.clone();
        let cannot_run = |cause| Error::Launch { program: name.clone(), cause };
        self.census.newcomers(true);
        let launch = invocation.launch(self.options, limits).map_err(cannot_run)?;
        let (mut tracer, held) =
            Tracer::start(launch, self.probes.is_some()).map_err(cannot_run)?;
        let (mut process, refusal) = (Followed::new(tracer.pid), tracer.refusal.take());
        self.subject = Subject::Command(tracer);
        process.is_traced = self.probes.is_some() && refusal.is_none();
        process.from_start = process.is_traced;
        if let (Some(refusal), Some(probes)) = (refusal, &mut self.probes) {
            let text = format!(
                "cannot trace {name} ({refusal}), so the first milliseconds of its children and libraries may be missed"
            );
            self.journal.warn(None, &text);
            for binary in
                jvm.iter().chain(&program).filter(|binary| has_wanted(binary, &self.options.probes))
            {
                process.attach(binary, probes, &mut self.journal)?;
                // Those are mended only once it runs.
                process.from_start = probes.shadowed_semaphores(binary).next().is_none();
            }
        }
        self.processes.insert(process.pid, process);
        self.journal.flush()?;
        held.release().map_err(cannot_run)
    }

    fn prepare_java(
        &mut self,
        invocation: &mut Invocation,
        jvm: &Rc<Binary>,
    ) -> Result<Option<LaunchOption>, Error> {
        if self.can_probe(jvm) {
            return Ok(None);
        } else if !self.options.allows_log() {
            return Err(jvm_without_probes(self.name.clone()));
        }
        let option = hotspot_version(jvm, &self.name).and_then(|version| {
            LaunchOption::new(self.log_prefix()).into_arguments(invocation, version)
        });
        option.map(Some).map_err(|error| self.with_obstacle(error))
    }

    /// What a script will run is not known. If its likely JVM cannot be probed, that is told to log.
    fn prepare_launcher(&mut self, invocation: &mut Invocation) -> Option<LaunchOption> {
        let likely = log::default_library().and_then(|library| self.files.at(&library));
        let needs_log =
            self.probes.is_none() || likely.as_ref().is_some_and(|jvm| !self.can_probe(jvm));
        (needs_log && self.options.allows_log()).then(|| {
            LaunchOption::new(self.log_prefix())
                .into_environment(invocation, likely.as_ref().and_then(|jvm| jvm.java_version()))
        })
    }

    /// A JVM on MMTk has its probes in a library beside its own.
    fn can_probe(&mut self, jvm: &Binary) -> bool {
        let patterns = &self.options.probes;
        let mut siblings = jvm
            .path
            .parent()
            .and_then(|directory| directory.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        self.probes.is_some()
            && siblings.any(|file| {
                file.path().extension().is_some_and(|extension| extension == "so")
                    && self
                        .files
                        .at(&file.path())
                        .is_some_and(|binary| has_wanted(&binary, patterns))
            })
    }
}

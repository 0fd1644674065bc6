//! Setting up for each kind of target, and choosing between probes and the log.

use std::ffi::OsString;
use std::path::Path;

use gcscope_model::launch::Attach;

use super::{Session, Subject};
use crate::elf::{Binary, Runtime};
use crate::linux::bpf::Scope;
use crate::linux::command::Invocation;
use crate::linux::files;
use crate::linux::followed::{Attachment, Followed};
use crate::linux::probes::has_wanted;
use crate::linux::procfs::{self, Status};
use crate::linux::sys::process::Limits;
use crate::linux::tracer::Tracer;
use crate::operand::Machine;
use crate::{Error, Target, Via, catalog};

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
        let has_probes = process.binaries().any(|binary| has_wanted(binary, &[]));
        match process.runtime().cloned() {
            _ if process.runs_probes() => Ok(()),
            Some(runtime) if self.options.allows_log() => {
                let attached = match runtime.launcher.attach() {
                    Attach::Log(_) => self.switch_log_on_now(pid),
                    Attach::Service(service) => self.ask_for_events(pid, service),
                    Attach::Impossible(why) => {
                        Err(Error::Runtime { target: self.name.clone(), problem: why.to_owned() })
                    }
                };
                let root_may_help = has_probes || runtime.own_log().is_some();
                attached.map_err(|it| if root_may_help { self.with_obstacle(it) } else { it })
            }
            Some(runtime) if self.options.probes.is_empty() => Err(self.no_probes(Some(&runtime))),
            None if self.obstacle.is_some() && !has_probes => Err(self.no_probes(None)),
            _ => Err(self.why_nothing()),
        }
    }

    pub(super) fn no_probes(&self, runtime: Option<&Runtime>) -> Error {
        let remedy = match runtime {
            Some(runtime) => runtime.launcher.without_probes().to_owned(),
            None => {
                let names: Vec<&str> =
                    catalog::launchers(self.options.recipes).map(|it| it.name()).collect();
                format!(
                    "without them, gcscope records only {}. `gcscope probes` lists a program's \
                     other probes, and --probe records them",
                    names.join(", ")
                )
            }
        };
        Error::NoProbes { target: self.name.clone(), remedy }
    }

    pub(super) fn with_obstacle(&mut self, error: Error) -> Error {
        match self.obstacle.take() {
            Some(obstacle) => Error::Both(Box::new(obstacle), Box::new(error)),
            None => error,
        }
    }

    fn start_binary(&mut self, path: &Path) -> Result<(), Error> {
        let path = &catalog::runtime_file(self.options.recipes, path);
        self.name = path.display().to_string();
        let read = Binary::open(path, self.options.recipes)?;
        if read.machine != Machine::HOST {
            return Err(Error::file(path, "it was built for another processor"));
        } else if self.options.via == Via::Log {
            return Err(Error::Log {
                target: self.name.clone(),
                problem: "that needs a command or --pid".to_owned(),
            });
        } else if !has_wanted(&read, &self.options.probes) && self.options.probes.is_empty() {
            return Err(self.no_probes(read.runtime.as_ref()));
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
        let mut invocation = Invocation::new(words, self.options)?;
        self.name = invocation.name();
        let file = catalog::runtime_file(self.options.recipes, &invocation.program);
        let program = self.files.at(&file);
        self.follow_plans(&mut invocation, program.as_deref())?;

        let name = self.name.clone();
        let cannot_run = |cause| Error::Launch { program: name.clone(), cause };
        self.census.newcomers(true);
        let planned = invocation.process();
        let launch = invocation.launch(limits).map_err(cannot_run)?;
        let (mut tracer, held) =
            Tracer::start(launch, self.probes.is_some()).map_err(cannot_run)?;
        let (mut process, refusal) = (Followed::new(tracer.pid), tracer.refusal.take());
        self.subject = Subject::Command(tracer);
        let runtime = program.as_ref().and_then(|program| program.runtime.clone());
        process.expected = runtime.filter(|runtime| runtime.own_log().is_none());
        process.seen = process.expected.is_some().then_some(planned);
        process.is_traced = self.probes.is_some() && refusal.is_none();
        process.from_start = process.is_traced;
        if let (Some(refusal), Some(probes)) = (refusal, &mut self.probes) {
            let text = format!(
                "cannot trace {name} ({refusal}), so the first milliseconds of its children and libraries may be missed"
            );
            self.journal.warn(None, &text);
            for binary in program.iter().filter(|it| has_wanted(it, &self.options.probes)) {
                process.attach(binary, probes, &mut self.journal)?;
                // Those are mended only once it runs.
                process.from_start = probes.shadowed_semaphores(binary).next().is_none();
            }
        }
        self.processes.insert(process.pid, process);
        self.journal.flush()?;
        held.release().map_err(cannot_run)
    }
}

//! Changing a command as the runtimes' plans ask, so that whichever it starts reports to us.

use std::ffi::OsString;
use std::io;
use std::rc::Rc;

use gcscope_model::launch::{Attach, Command, Found, HOOK_LOG, Launcher, Source};

use super::Session;
use crate::elf::Binary;
use crate::linux::command::{Invocation, find_program};
use crate::linux::hook_log::HookLog;
use crate::linux::log::LaunchedLogs;
use crate::linux::mentions::Mentions;
use crate::linux::probes::has_wanted;
use crate::linux::relay::Relay;
use crate::linux::service::Port;
use crate::{Error, catalog};

impl Session<'_> {
    /// `program` is the file with the runtime or the probes of the command's own program.
    pub(super) fn follow_plans(
        &mut self,
        invocation: &mut Invocation,
        program: Option<&Binary>,
    ) -> Result<(), Error> {
        let runtime = program.and_then(|program| program.runtime.as_ref());
        let is_probed = program.is_some_and(|program| self.can_probe(program));
        if runtime.is_none() && program.is_some_and(|it| has_wanted(it, &self.options.probes)) {
            return if is_probed { Ok(()) } else { Err(self.why_nothing()) };
        } else if !self.options.allows_log() {
            let lacks_probes = runtime.is_some_and(|it| it.own_log().is_some()) && !is_probed;
            return if lacks_probes { Err(self.no_probes(runtime)) } else { Ok(()) };
        }
        self.launched.is_planned = true;
        let arguments = invocation.process().arguments;
        let mentions = match runtime {
            Some(_) => Mentions::of_runtime(&invocation.program, &arguments),
            None => Mentions::of_wrapper(&arguments),
        };
        // A runtime with a log of its own is recorded alone. Any other may be a launcher too.
        let only = runtime.filter(|runtime| runtime.own_log().is_some());
        for launcher in catalog::launchers(self.options.recipes) {
            if only.is_none_or(|only| only.launcher.name() == launcher.name()) {
                self.follow_plan(launcher, invocation, &arguments, &mentions)?;
            }
        }
        Ok(())
    }

    fn follow_plan(
        &mut self,
        launcher: &'static dyn Launcher,
        invocation: &mut Invocation,
        arguments: &[String],
        mentions: &Mentions,
    ) -> Result<(), Error> {
        let programs = self.programs_of(launcher, mentions);
        let has_own_log = matches!(launcher.attach(), Attach::Log(_));
        // Such a log can be switched on later, so it is asked for only when it will be needed.
        if has_own_log
            && self.probes.is_some()
            && programs.first().is_none_or(|(_, likeliest)| self.can_probe(likeliest))
        {
            return Ok(());
        }
        let found: Vec<Found> = programs.into_iter().map(|(found, _)| found).collect();
        let command = Command {
            arguments,
            words: &mentions.words,
            variable: &|name| invocation.variable(name),
            found: &found,
            directory: &self.guard.scratch.path,
            prefix: &self.guard.prefix,
        };
        let (is_the_program, target) = (command.program().is_some(), self.name.clone());
        let plan = match launcher.launch(&command) {
            Ok(Some(plan)) => plan,
            Ok(None) => return Ok(()),
            Err(problem) if has_own_log => {
                return Err(self.with_obstacle(Error::Log { target, problem }));
            }
            Err(problem) => return Err(Error::Runtime { target, problem }),
        };
        self.guard.start(&mut self.journal);
        if let Err(cause) = self.open_source(launcher, plan.source, invocation) {
            let directory = std::env::temp_dir();
            let problem = format!(
                "recording {} needs files in {} ({cause}); set TMPDIR to another directory",
                launcher.name(),
                directory.display()
            );
            if is_the_program && self.probes.is_none() {
                return Err(Error::Runtime { target, problem });
            }
            // The command may never start this runtime.
            self.launched.unprepared.push((launcher.name(), problem));
            return Ok(());
        }
        invocation.arguments.splice(1..1, plan.arguments.into_iter().map(OsString::from));
        for (name, value) in plan.variables {
            invocation.set_variable(name, value);
        }
        Ok(())
    }

    /// The programs of one runtime that a command may run, the likeliest first.
    fn programs_of(
        &mut self,
        launcher: &dyn Launcher,
        mentions: &Mentions,
    ) -> Vec<(Found, Rc<Binary>)> {
        let named = mentions.files.iter().map(|(word, path)| (Some(*word), path.clone()));
        let (own, others): (Vec<_>, Vec<_>) = named.partition(|(word, _)| *word == Some(0));
        let usual = launcher.usual_programs().into_iter();
        let usual = usual.filter_map(|name| Some((None, find_program(name.as_os_str())?)));
        let identify = |(word, path): (Option<usize>, std::path::PathBuf)| {
            let binary = self.files.at(&launcher.library_of(&path).unwrap_or(path))?;
            let runtime =
                binary.runtime.clone().filter(|it| it.launcher.name() == launcher.name())?;
            Some((Found { word, version: runtime.version }, binary))
        };
        own.into_iter().chain(usual).chain(others).filter_map(identify).collect()
    }

    fn open_source(
        &mut self,
        launcher: &'static dyn Launcher,
        source: Source,
        invocation: &mut Invocation,
    ) -> io::Result<()> {
        let (scratch, launched) = (&self.guard.scratch, &mut self.launched);
        if matches!(source, Source::Hook(_) | Source::StandardError { .. })
            && launched.hook_log.is_none()
        {
            launched.hook_log = Some(HookLog::create(scratch)?);
        }
        match (source, launcher.attach()) {
            (Source::Log, Attach::Log(own_log)) => {
                self.launched_logs =
                    Some(LaunchedLogs { own_log, prefix: self.guard.prefix.clone() });
            }
            (Source::Port, Attach::Service(service)) => {
                scratch.create()?;
                launched.ports.push(Port::open(&scratch.path, service)?);
            }
            (Source::Hook(files), _) => {
                for (name, contents) in files {
                    scratch.write(name, contents, 0o644)?;
                }
            }
            (Source::StandardError { keep }, _) => {
                let helper = self.options.helper.as_deref().ok_or(io::ErrorKind::Unsupported)?;
                let (log, streams) = (scratch.path.join(HOOK_LOG), &mut invocation.streams);
                launched.relay = Some(Relay::start(helper, launcher, keep, &log, streams)?);
            }
            (Source::Log | Source::Port, _) => return Err(io::ErrorKind::Unsupported.into()),
        }
        Ok(())
    }

    /// A runtime may have its collector's probes in a library beside its own.
    fn can_probe(&mut self, binary: &Binary) -> bool {
        let patterns = &self.options.probes;
        let directory = binary.path.parent().filter(|_| binary.runtime.is_some());
        let siblings = directory.and_then(|it| it.read_dir().ok()).into_iter().flatten().flatten();
        let mut libraries = siblings
            .map(|file| file.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "so"));
        self.probes.is_some()
            && (has_wanted(binary, patterns)
                || libraries
                    .any(|path| self.files.at(&path).is_some_and(|it| has_wanted(&it, patterns))))
    }
}

//! Switching the built-in outputs with a line of text.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{Emitter, Error, OutputId, lock};

const VARIABLE: &str = "GCSCOPE_EMIT";
const KEYS: [&str; 4] = ["xml=", "xml-rotate=", "jfr=", "probes="];
/// Whoever writes one of these means no file of that name.
const NO_FILES: [&str; 11] =
    ["on", "off", "true", "false", "yes", "no", "0", "1", "-", "stdout", "stderr"];

/// The outputs that settings have switched on.
#[derive(Debug, Default)]
pub(crate) struct Configured {
    xml: Option<OutputId>,
    jfr: Option<OutputId>,
    /// Every path that has been named.
    paths: Vec<String>,
}

impl Configured {
    /// The file for a setting's `value`. One that holds an earlier record is not written over.
    #[cfg_attr(not(any(feature = "jfr", feature = "xml")), allow(dead_code))]
    fn path(&mut self, value: &str) -> PathBuf {
        let path = value.replace("%p", &std::process::id().to_string());
        let uses = self.paths.iter().filter(|&used| *used == path).count();
        self.paths.push(path.clone());
        let is_device = std::fs::metadata(&path).is_ok_and(|found| !found.is_file());
        if uses == 0 || is_device { path.into() } else { format!("{path}-{}", uses + 1).into() }
    }
}

#[derive(Default)]
struct Settings<'a> {
    xml: Option<&'a str>,
    /// How many files, of how many cycles.
    rotation: Option<(u32, u32)>,
    jfr: Option<&'a str>,
    probes: Option<bool>,
}

impl<'a> Settings<'a> {
    fn parse(text: &'a str) -> Result<Self, Error> {
        let mut settings = Self::default();
        for setting in text.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            settings.add(setting).map_err(|why| Error::Setting(setting.to_owned(), why))?;
        }
        if settings.rotation.is_some() && matches!(settings.xml, None | Some("off" | "stderr")) {
            return Err(Error::Setting(text.to_owned(), "xml-rotate needs xml=FILE beside it"));
        }
        Ok(settings)
    }

    fn add(&mut self, setting: &'a str) -> Result<(), &'static str> {
        let count = |digits: &str| digits.parse().ok().filter(|&count| count > 0);
        match setting.split_once('=').filter(|(_, value)| !value.is_empty()) {
            Some(("xml", _)) if !cfg!(feature = "xml") => return Err("built without XML"),
            Some(("jfr", _)) if !cfg!(feature = "jfr") => return Err("built without JFR"),
            Some((_, value)) if holds_setting(value) => return Err("put commas between settings"),
            Some(("xml", value @ ("off" | "stderr"))) => self.xml = Some(value),
            Some(("jfr", value @ "off")) => self.jfr = Some(value),
            Some(("xml", value)) if is_file(value) => self.xml = Some(value),
            Some(("jfr", value)) if is_file(value) => self.jfr = Some(value),
            Some(("xml-rotate", value)) => {
                let counts = value.split_once('x').and_then(|it| count(it.0).zip(count(it.1)));
                self.rotation = Some(counts.ok_or("expected FILESxCYCLES, such as 5x100")?);
            }
            Some(("probes", value @ ("on" | "off"))) => self.probes = Some(value == "on"),
            _ => {
                return Err(
                    "expected xml=FILE|stderr|off, xml-rotate=5x100, jfr=FILE|off or probes=on|off",
                );
            }
        }
        Ok(())
    }
}

/// Whether another setting follows in `value`, as in `gc.xml;jfr=gc.jfr`.
fn holds_setting(value: &str) -> bool {
    let mut others = value.split([' ', '\t', '\n', ';', ':', '&']).skip(1);
    others.any(|other| KEYS.iter().any(|key| other.starts_with(key)))
}

fn is_file(value: &str) -> bool {
    !value.starts_with([' ', '=', '"', '\''])
        && !NO_FILES.iter().any(|word| word.eq_ignore_ascii_case(value))
}

impl Emitter {
    /// Switches outputs by a list such as `xml=gc.xml,jfr=gc-%p.jfr,probes=off`.
    ///
    /// | Setting | Meaning |
    /// |---|---|
    /// | `xml=FILE`, `xml=stderr`, `xml=off` | Verbose XML |
    /// | `xml-rotate=5x100` | With `xml=FILE`: five files of a hundred cycles each |
    /// | `jfr=FILE`, `jfr=off` | JFR |
    /// | `probes=on`, `probes=off` | USDT probes |
    ///
    /// `%p` stands for the process id. An output that is not named stays as it is. A file that is
    /// named a second time is kept, and the new one has `-2` added. Nothing changes if a setting
    /// is not understood; if a file cannot be created, the other settings still apply.
    pub fn configure(&self, settings: &str) -> Result<(), Error> {
        let settings = Settings::parse(settings)?;
        let configured = &mut *lock(&self.configured);
        let xml = settings.xml.map_or(Ok(()), |value| {
            let next = self.attach_xml(value, settings.rotation, configured)?;
            self.replace(&mut configured.xml, next);
            Ok(())
        });
        let jfr = settings.jfr.map_or(Ok(()), |value| {
            let next = self.attach_jfr(value, configured)?;
            self.replace(&mut configured.jfr, next);
            Ok(())
        });
        xml.and(jfr).and(settings.probes.map_or(Ok(()), |on| self.set_probes(on)))
    }

    /// [Applies](Self::configure) the settings in the environment variable `GCSCOPE_EMIT`, if any.
    /// The error for a setting that is not understood names the variable too.
    pub fn configure_from_env(&self) -> Result<(), Error> {
        let settings = std::env::var_os(VARIABLE).unwrap_or_default().into_string();
        let not_text = |bytes: OsString| Error::Setting(bytes.display().to_string(), "not UTF-8");
        settings.map_err(not_text).and_then(|it| self.configure(&it)).map_err(|error| match error {
            Error::Setting(setting, why) => Error::Setting(format!("{VARIABLE}={setting}"), why),
            other => other,
        })
    }

    fn replace(&self, current: &mut Option<OutputId>, next: Option<OutputId>) {
        if let Some(earlier) = std::mem::replace(current, next) {
            self.detach(earlier);
        }
    }

    #[cfg_attr(not(feature = "xml"), allow(unused_variables))]
    fn attach_xml(
        &self,
        value: &str,
        rotation: Option<(u32, u32)>,
        configured: &mut Configured,
    ) -> Result<Option<OutputId>, Error> {
        #[cfg(feature = "xml")]
        if value != "off" {
            use crate::VerboseXml;
            let output = match rotation {
                _ if value == "stderr" => VerboseXml::stderr(),
                Some((files, cycles)) => {
                    VerboseXml::rotating(configured.path(value), files, cycles)?
                }
                None => VerboseXml::file(configured.path(value))?,
            };
            return self.attach(output).map(Some);
        }
        Ok(None)
    }

    #[cfg_attr(not(feature = "jfr"), allow(unused_variables))]
    fn attach_jfr(
        &self,
        value: &str,
        configured: &mut Configured,
    ) -> Result<Option<OutputId>, Error> {
        #[cfg(feature = "jfr")]
        if value != "off" {
            return self.attach(crate::Jfr::file(configured.path(value))?).map(Some);
        }
        Ok(None)
    }
}

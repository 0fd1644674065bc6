//! Recording CPython: through its probes where they are built in, and else through a callback that
//! a `sitecustomize` installs.

use gcscope_model::launch::{
    Attach, Command, Identity, Image, Launcher, Plan, Probe, Recipe, Source,
};

pub(super) const RECIPE: Recipe = Recipe {
    probes: &[
        Probe::new("python", "gc__*").yielding("CPython's collections"),
        added("function__*", "file:cstr, function:cstr, line"),
        added("line", "file:cstr, function:cstr, line"),
        added("import__find__load__*", "module:cstr, found:bool"),
        added("audit", "event:cstr, arguments:hex"),
    ],
    launcher: Some(&Python),
};

const fn added(name: &'static str, signature: &'static str) -> Probe {
    Probe::new("python", name).on_request().with_signature(signature)
}

const SCRIPT: &[u8] = include_bytes!("hook.py");
const EXTENSION: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cpython.so"));

#[derive(Debug)]
struct Python;

impl Launcher for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn noun(&self) -> &'static str {
        "Python program"
    }

    /// Its files are called `python3.12`, `python3.13t` or `libpython3.12.so.1.0`.
    fn recognise(&self, image: &Image<'_>) -> Option<Identity> {
        let rest = image.name.trim_start_matches("lib").strip_prefix("python")?;
        let version = rest.split(|c: char| c != '.' && !c.is_ascii_digit()).next()?;
        let version = Some(version.trim_end_matches('.').to_owned()).filter(|it| it.contains('.'));
        (rest.is_empty() || rest.starts_with('3')).then_some(Identity { version })
    }

    fn launch(&self, command: &Command<'_>) -> Result<Option<Plan>, String> {
        let directory = command.directory.to_string_lossy();
        Ok(Some(Plan {
            arguments: Vec::new(),
            variables: vec![command.prepend("PYTHONPATH", ":", &directory)],
            source: Source::Hook(vec![("sitecustomize.py", SCRIPT), ("cpython.so", EXTENSION)]),
        }))
    }

    fn attach(&self) -> Attach {
        Attach::Impossible(
            "a running Python can be recorded only through probes, which need root and a build with \
             --with-dtrace. Restart it as `gcscope record -- python app.py`, which needs neither",
        )
    }

    fn if_missed(&self) -> &'static str {
        "it runs with -I, -E or -S, or something replaced its PYTHONPATH. Leave those options out, \
         and keep what that variable holds"
    }
}

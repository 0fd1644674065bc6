//! Looking things up in the runtimes' recipes.

use std::path::{Path, PathBuf};

use gcscope_model::launch::{Launcher, Probe, Recipes};

/// What a probe is taken for if no recipe knows it.
const UNKNOWN: Probe = Probe::new("", "").on_request();

pub(crate) fn probe(recipes: Recipes, provider: &str, name: &str) -> &'static Probe {
    let mut known = recipes.iter().flat_map(|recipe| recipe.probes);
    known.find(|probe| probe.matches(provider, name)).unwrap_or(&UNKNOWN)
}

pub(crate) fn of_functions(recipes: Recipes) -> impl Iterator<Item = &'static Probe> {
    recipes.iter().flat_map(|recipe| recipe.probes).filter(|probe| probe.functions.is_some())
}

pub(crate) fn launchers(recipes: Recipes) -> impl Iterator<Item = &'static dyn Launcher> {
    recipes.iter().filter_map(|recipe| recipe.launcher)
}

/// The library that holds the runtime of `program`, or else `program`.
pub(crate) fn runtime_file(recipes: Recipes, program: &Path) -> PathBuf {
    let library = launchers(recipes).find_map(|launcher| launcher.library_of(program));
    library.unwrap_or_else(|| program.to_owned())
}

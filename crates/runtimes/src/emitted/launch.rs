//! The probes of `gcscope-emit`, and their parts in sampling work packets.

use gcscope_model::launch::{Probe, Recipe, Role, TextArgument};

const fn emitted(name: &'static str, role: Role) -> Probe {
    Probe::new("gcscope", name)
        .with_role(role)
        .yielding("what the collector reports through gcscope-emit")
}

pub(super) const RECIPE: Recipe = Recipe {
    probes: &[
        emitted("name", Role::Plain).with_texts(&[TextArgument::new(1, 256)]),
        emitted("harness_begin", Role::HarnessBegin),
        emitted("harness_end", Role::HarnessEnd),
        emitted("packet", Role::NumberedPacket),
        emitted("attribute", Role::Attribute),
        emitted("*", Role::Plain),
    ],
    launcher: None,
};

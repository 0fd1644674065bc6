//! The 22 probes that IcedTea adds to HotSpot, with the names that its SystemTap tapset prints.

use crate::capture::fields::{Field, Known};
use crate::capture::marks::Edge;

const PREFIX: &str = "gc__collection__";

const GENERATION: &[Field] =
    &[Field::plain("is_full", 1), Field::plain("size", 2), Field::plain("is_tlab", 3)];
const HEAP: &[Field] = &[Field::address("address", 0), Field::plain("cause", 1)];
const DELETE: &[Field] = &[Field::address("address", 0)];
const MOVE: &[Field] = &[
    Field::address("from_bottom_address", 0),
    Field::address("from_top_address", 1),
    Field::address("to_bottom_address", 2),
    Field::address("to_top_address", 3),
];
const CLEAR: &[Field] = &[Field::address("region_data", 0), Field::address("data_location", 1)];

/// The name that a pair of probes shares, and their fields.
fn pair(stem: &str) -> Option<(&'static str, &'static [Field])> {
    Some(match stem {
        "contig" => ("gc_collect_contig", GENERATION),
        "parnew" => ("gc_collect_parnew", GENERATION),
        "defnew" => ("gc_collect_defnew", GENERATION),
        "tenured" => ("gc_collect_tenured", GENERATION),
        "parscavenge__heap" => ("gc_collect_parallel_scavenge_heap", HEAP),
        "G1" => ("gc_collect_g1", HEAP),
        "PSScavenge" => ("gc_collect_PSScavenge", HEAP),
        "PSParallelCompact" => ("gc_collect_PSParallelCompact", HEAP),
        "PSMarkSweep" => ("gc_collect_PSMarkSweep", HEAP),
        _ => return None,
    })
}

fn split(probe: &str) -> Option<(&str, Edge)> {
    let rest = probe.strip_prefix(PREFIX)?;
    (rest.strip_suffix("__begin").map(|stem| (stem, Edge::Begin)))
        .or_else(|| rest.strip_suffix("__end").map(|stem| (stem, Edge::End)))
}

/// The span that `probe` begins or ends.
pub(super) fn span(probe: &str) -> Option<(&'static str, Edge)> {
    let (stem, edge) = split(probe)?;
    Some((pair(stem)?.0, edge))
}

pub(crate) fn known(probe: &str) -> Option<Known> {
    if let Some((stem, edge)) = split(probe) {
        let (name, fields) = pair(stem)?;
        let suffix = if edge == Edge::Begin { "begin" } else { "end" };
        return Some((format!("{name}_{suffix}"), fields));
    }
    let (name, fields) = match probe.strip_prefix(PREFIX)? {
        "parallel__collect" => ("gc_collect_parallel_collect", HEAP),
        "delete" => ("gc_collect_delete", DELETE),
        "move" => ("gc_collect_move", MOVE),
        "ParallelCompact__clear" => ("gc_collect_clear", CLEAR),
        _ => return None,
    };
    Some((name.to_owned(), fields))
}

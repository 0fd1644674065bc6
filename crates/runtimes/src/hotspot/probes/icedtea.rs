//! The 22 probes that IcedTea adds to HotSpot, with the names that its SystemTap tapset prints.

use crate::capture::fields::Known;
use crate::capture::marks::Edge;

const PREFIX: &str = "gc__collection__";

const GENERATION: &str = "_, is_full, size:int, is_tlab";
const HEAP: &str = "address:hex, cause";
const DELETE: &str = "address:hex";
const MOVE: &str =
    "from_bottom_address:hex, from_top_address:hex, to_bottom_address:hex, to_top_address:hex";
const CLEAR: &str = "region_data:hex, data_location:hex";

/// The name that a pair of probes shares, and their fields.
fn pair(stem: &str) -> Option<(&'static str, &'static str)> {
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

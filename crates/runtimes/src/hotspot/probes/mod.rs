//! HotSpot's probes. The VM thread nests them like this, and only the inner ones make a pause:
//!
//! ```text
//! safepoint__begin  vmops__begin  gc__begin  mem__pool__gc__begin...
//! safepoint__end    vmops__end    gc__end    mem__pool__gc__end...
//! ```

mod cycles;
mod describe;
mod heap;
mod icedtea;
mod losses;
mod operation;
mod pauses;
mod pools;
mod remarks;

use std::ops::RangeInclusive;

use gcscope_capture::Header;
use gcscope_model::{
    Collector, Extent, Nanos, PauseKind, Position, Record, RunInfo, Safepoint, Scope,
};

use self::describe::Recorded;
use self::operation::Role;
use self::pauses::{Pair, Pauses};
use self::pools::{Manager, Pool};
use crate::capture::fields::Known;
use crate::capture::hit::Hit;
use crate::capture::interpreter::{Interpreter, Loss, Provider};
use crate::capture::marks::{Edge, Spans};
use crate::common::run::Writer;
use crate::hotspot::identify;
use crate::hotspot::safepoint::is_for_gc;

pub(crate) const PROVIDER: Provider = Provider {
    known: |provider, name| {
        icedtea::known(name).or_else(|| known(name)).filter(|_| provider == "hotspot")
    },
    ..Provider::new(&["hotspot", "hs_private"], Hotspot::begin)
};

/// Modes of an operation that leave the program running, as a handshake does.
const WITHOUT_SAFEPOINT: [i64; 2] = [1, 2];
/// Those that can have probes on Linux.
const RELEASES: RangeInclusive<u32> = 6..=u32::MAX;
const DEEPEST_OPERATION: usize = 8;

/// The names and fields under which the standard probes are shown.
fn known(probe: &str) -> Option<Known> {
    let fields = match probe {
        "gc__begin" => "is_full",
        "gc__end" => "",
        "mem__pool__gc__begin" | "mem__pool__gc__end" => {
            "manager:str, pool:str, initial:int, used:int, committed:int, max:int"
        }
        "vmops__request" | "vmops__begin" | "vmops__end" => "name:str, mode",
        _ => return None,
    };
    Some((probe.replace("__", "_"), fields))
}

#[derive(Clone, Copy, Debug)]
struct Operation {
    role: Role,
    start: Nanos,
    position: Position,
    has_shown_gc: bool,
}

#[derive(Default)]
struct Hotspot {
    recorded: Recorded,
    /// A collection may then have happened though no pool shows it.
    has_unreadable_pools: bool,
    /// As the pools name it.
    collector: Option<Collector>,
    safepoint: Option<Safepoint>,
    /// The outermost first.
    operations: Vec<Operation>,
    pauses: Pauses,
    spans: Spans,
}

impl Hotspot {
    fn begin(_: &Header, info: &mut RunInfo) -> Box<dyn Interpreter> {
        identify(RELEASES, info);
        info.collector = operation::collector_in(&info.flags).unwrap_or_default();
        Box::<Self>::default()
    }

    fn role(&self) -> Role {
        self.operations.last().map_or(Role::Other, |operation| operation.role)
    }

    fn flush(&mut self, out: &mut Writer<'_>) {
        let has_shown_gc = self.pauses.flush(self.role(), out);
        if let Some(operation) = self.operations.last_mut() {
            operation.has_shown_gc |= has_shown_gc;
        }
    }

    fn begin_safepoint(&mut self, time: Nanos, out: &mut Writer<'_>) {
        self.flush(out);
        self.operations.clear();
        self.pauses.paused = 0;
        self.pauses.losses.settle(time);
        self.safepoint = Some(Safepoint::new(Extent::starting_at(Some(time), 0), out.position));
    }

    fn end_safepoint(&mut self, time: Nanos, out: &mut Writer<'_>) {
        self.flush(out);
        self.operations.clear();
        self.pauses.losses.settle(time);
        let Some(mut safepoint) = self.safepoint.take() else { return };
        let start = safepoint.extent.start.unwrap_or(time);
        // Beside a loss it may be the start of one safepoint and the end of another.
        if !self.pauses.losses.touch(start) {
            safepoint.extent.duration = time - start;
            safepoint.paused = self.pauses.paused.min(time - start);
            safepoint.for_gc |= safepoint.operation.is_none() && safepoint.paused > 0;
            out.push(Record::Safepoint(safepoint));
        }
    }

    fn begin_operation(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) {
        let name = hit.text(0);
        if let Some(safepoint) = &mut self.safepoint {
            // Older JVMs run several operations at one safepoint, of which the collector's counts.
            let for_gc = name.and_then(|name| is_for_gc(name.as_bytes())).unwrap_or(false);
            if safepoint.operation.is_none() || for_gc && self.operations.is_empty() {
                safepoint.operation = name.map(|name| out.intern(name.as_bytes()));
                safepoint.for_gc = for_gc;
            }
            let waited = safepoint.extent.start.map(|start| hit.time - start);
            safepoint.time_to_safepoint = safepoint.time_to_safepoint.or(waited);
        }
        if self.operations.len() == DEEPEST_OPERATION {
            self.operations.clear();
        }
        let (role, position) = (name.map_or(Role::Other, operation::role), out.position);
        self.operations.push(Operation { role, start: hit.time, position, has_shown_gc: false });
    }

    fn end_operation(&mut self, time: Nanos, out: &mut Writer<'_>) {
        self.flush(out);

        if let Some(Operation {
            role: Role::RemarkOrCleanup,
            has_shown_gc: false,
            start,
            position,
        }) = self.operations.pop()
        {
            let pair = Pair { start: Some(start), end: Some(time), is_full: false, position };
            self.pauses.bare_step(pair, out);
        }
    }

    fn pair(&mut self, edge: Edge, hit: &Hit<'_>, out: &mut Writer<'_>) {
        let unknown = Pair { start: None, end: None, is_full: false, position: out.position };
        if edge == Edge::End {
            self.pauses.pair.get_or_insert(unknown).end = Some(hit.time);
        }
        self.flush(out);
        if edge == Edge::Begin {
            let is_full = hit.unsigned(0).is_some_and(|flag| flag != 0);
            self.pauses.pair = Some(Pair { start: Some(hit.time), is_full, ..unknown });
        }
    }

    fn pool(&mut self, edge: Edge, hit: &Hit<'_>, out: &mut Writer<'_>) -> Option<()> {
        self.has_unreadable_pools |= hit.text(0).is_none();
        let manager = Manager::named(hit.text(0)?);
        let (area, collector) = pools::classify(hit.text(2).unwrap_or_default());
        if let Some(collector) = collector.filter(|_| self.collector.is_none()) {
            out.run.info.collector = self.collector.insert(collector).clone();
        }
        let (pool, time) = (Pool::read(hit, area), hit.time);
        let is_initial_mark =
            matches!(self.role(), Role::Step(step) if step.kind == PauseKind::InitialMark);
        let cycle = match (manager, edge) {
            (Manager::Steps, _) => return Some(()),
            (Manager::Cycles(scope), _) => Some(scope),
            // A cycle of CMS begins in its initial mark, and ends on CMS's own thread.
            (Manager::Cms, Edge::Begin) => is_initial_mark.then_some(Scope::Old),
            (Manager::Cms, Edge::End) => {
                (!self.pauses.is_collecting(manager, hit.thread)).then_some(Scope::Old)
            }
            (Manager::Pauses(_), _) => None,
        };
        let Pauses { cycles, heap, losses, .. } = &mut self.pauses;
        match (cycle, edge) {
            (Some(scope), Edge::Begin) => cycles.pool_begins(scope, pool, time, out),
            (Some(scope), Edge::End) => cycles.pool_ends(scope, (pool, time), heap, losses, out),
            (None, _) => {
                self.pauses.add_pool((manager, hit.thread), edge, (pool, time), out.position)
            }
        }
        Some(())
    }
}

impl Interpreter for Hotspot {
    fn attached(&mut self, name: &str) {
        self.recorded.add(name);
        self.pauses.has_pool_probes = self.recorded.pools && !self.has_unreadable_pools;
    }

    fn hit(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> bool {
        self.attached(hit.name());
        let stops_nothing = || hit.signed(2).is_some_and(|mode| WITHOUT_SAFEPOINT.contains(&mode));
        match hit.name() {
            "safepoint__begin" => self.begin_safepoint(hit.time, out),
            "safepoint__end" => self.end_safepoint(hit.time, out),
            "vmops__begin" | "vmops__end" if stops_nothing() => {}
            "vmops__begin" => self.begin_operation(hit, out),
            "vmops__end" => self.end_operation(hit.time, out),
            "gc__begin" => self.pair(Edge::Begin, hit, out),
            "gc__end" => self.pair(Edge::End, hit, out),
            "mem__pool__gc__begin" => return self.pool(Edge::Begin, hit, out).is_some(),
            "mem__pool__gc__end" => return self.pool(Edge::End, hit, out).is_some(),
            // They repeat what the operation's name says.
            "cms__initmark__begin" | "cms__initmark__end" => {}
            "cms__remark__begin" | "cms__remark__end" => {}
            other => {
                let Some((name, edge)) = icedtea::span(other) else { return false };
                if let Some(span) = self.spans.hit(name, edge, hit, out) {
                    span.push(name, out);
                }
            }
        }
        true
    }

    fn lost(&mut self, loss: Loss, out: &mut Writer<'_>) {
        self.spans.lose_until(loss.during.end);
        self.pauses.losses.add(loss, out);
    }

    fn describe(&self, info: &mut RunInfo) {
        info.runtime = Some("HotSpot".to_owned());
        let collector = self.collector.clone().or_else(|| operation::collector_in(&info.flags));
        let collector = collector.unwrap_or_default();
        self.recorded.describe(&collector, info);
        (info.collector, info.heap_max) = (collector, self.pauses.heap.max);
    }

    fn finish(&mut self, out: &mut Writer<'_>) {
        // The safepoint at which the JVM exits never ends, and is no loss.
        self.flush(out);
        self.pauses.cycles.finish(out);
        self.spans.abandon(out);
    }
}

//! CPython's USDT probes: `gc__start` gives the generation, and `gc__done` the objects found.

use std::collections::BTreeMap;

use gcscope_capture::Header;
use gcscope_model::{Coverage, DamageKind, Extent, Nanos, Objects, Record, RunInfo, Signal};

use super::process::{Process, collection};
use crate::capture::hit::Hit;
use crate::capture::interpreter::{Interpreter, Loss, Provider};
use crate::common::heaps::HeapState;
use crate::common::run::Writer;

pub(super) const PROVIDER: Provider =
    Provider { is_host: true, ..Provider::new(&["python"], Probes::begin) };

const MAX_THREADS: usize = 1 << 14;

#[derive(Default)]
struct Probes {
    process: Process,
    /// By thread, when its collection began, and of which generation. Interpreters may collect at once.
    open: BTreeMap<u32, (Nanos, Option<u8>)>,
    /// A collection that began by this time may have lost its end.
    lossy_until: Option<Nanos>,
    has_gc_probes: bool,
}

impl Probes {
    fn begin(_: &Header, _: &mut RunInfo) -> Box<dyn Interpreter> {
        Box::<Self>::default()
    }
}

impl Interpreter for Probes {
    fn attached(&mut self, name: &str) {
        self.has_gc_probes |= name == "gc__done";
    }

    fn hit(&mut self, hit: &Hit<'_>, out: &mut Writer<'_>) -> bool {
        match hit.name() {
            "gc__start" => {
                let generation = hit.unsigned(0).and_then(|it| it.try_into().ok());
                if self.open.len() == MAX_THREADS
                    || self.open.insert(hit.thread, (hit.time, generation)).is_some()
                {
                    out.damage(DamageKind::UnfinishedPause, 1);
                }
            }
            "gc__done" => match self.open.remove(&hit.thread) {
                Some((start, generation)) if Some(start) > self.lossy_until => {
                    let extent = Extent::starting_at(Some(start), hit.time - start);
                    let objects = hit.unsigned(0).map(|found| Objects::new(None, found));
                    collection(out, self.process.next_id(), generation, extent, objects);
                }
                _ => out.damage(DamageKind::UnfinishedPause, 1),
            },
            _ => return false,
        }
        self.has_gc_probes = true;
        true
    }

    fn lost(&mut self, loss: Loss, out: &mut Writer<'_>) {
        self.lossy_until = self.lossy_until.max(Some(loss.during.end));
        out.push(Record::Gap(loss.during));
    }

    fn describe(&self, info: &mut RunInfo) {
        Process::describe(info);
        let minor = info.version.as_ref().and_then(|it| it.split('.').nth(1)?.parse().ok());
        info.releases = minor.map_or(info.releases.clone(), |minor| minor..=minor);
        if !self.has_gc_probes {
            info.coverage.set(Signal::Pauses, Coverage::Absent("a Python with GC probes"));
        }
    }

    fn finish(&mut self, out: &mut Writer<'_>) {
        if !self.open.is_empty() {
            out.damage(DamageKind::UnfinishedPause, std::mem::take(&mut self.open).len() as u64);
        }
    }
}

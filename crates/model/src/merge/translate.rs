//! Restates a record in the names, the times and the GC ids of another.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::align::{Alignment, shift};
use crate::{
    Attribute, Cause, Extent, GcId, Interval, MILLISECOND, MarkingEnd, Name, Names, Nanos, Owner,
    Packets, Position, Trace, Value,
};

struct Translator<'a> {
    from: Arc<Names>,
    to: &'a mut Names,
    alignment: &'a Alignment,
    ids: HashMap<GcId, GcId>,
    /// The next unused id, unless both records number their collections alike.
    fresh_id: Option<u32>,
}

/// Afterwards the names in `other` belong to the table of `base`.
pub(super) fn translate(other: &mut Trace, base: &mut Trace, alignment: &Alignment) {
    let ids_of = |rows: [usize; 2]| {
        other.pauses.rows().get(rows[1])?.cycle.zip(base.pauses.rows().get(rows[0])?.cycle)
    };
    let pairs: Vec<_> = alignment.matches.iter().filter_map(|found| ids_of(found.rows)).collect();
    let (own_ids, base_ids) = (all_ids(other), all_ids(base));
    let are_alike = match pairs.len() {
        0 => own_ids.is_disjoint(&base_ids),
        all => pairs.iter().filter(|(own, its)| own != its).count() <= all / 10,
    };
    Translator {
        from: Arc::clone(&other.names),
        to: Arc::make_mut(&mut base.names),
        alignment,
        ids: pairs.into_iter().rev().filter(|_| !are_alike).collect(),
        fresh_id: (!are_alike).then(|| base_ids.last().map_or(0, |id| id.0.saturating_add(1))),
    }
    .trace(other);
}

fn all_ids(trace: &Trace) -> BTreeSet<GcId> {
    let of_pauses = trace.pauses.rows().iter().filter_map(|pause| pause.cycle);
    of_pauses.chain(trace.cycles.iter().filter_map(|cycle| cycle.id)).collect()
}

/// Passes each listed field of a row through the method of that name.
macro_rules! restate {
    ($self:ident, packed $table:expr => $($field:ident: $method:ident),+) => {
        $table.update(|row| restate!($self, [row] => $($field: $method),+))
    };
    ($self:ident, $rows:expr => $($field:ident: $method:ident),+) => {
        for row in $rows {
            $($self.$method(&mut row.$field);)+
        }
    };
}

impl Translator<'_> {
    fn trace(&mut self, trace: &mut Trace) {
        // Without `..`, a new table does not compile until it is translated.
        let Trace {
            info,
            names: _,
            sources,
            anchors,
            gaps,
            cycles,
            pauses,
            concurrent_phases,
            safepoints,
            stalls,
            heap,
            flows,
            tenuring,
            ages,
            goal_reports,
            pause_batches,
            markings,
            percolations,
            fragmentation,
            compactions,
            incidents,
            packets,
            marks,
            damage,
            spans,
            warm_up_end,
            counters,
            cpu,
            allocations,
            machine,
            thread_states,
            merged,
        } = trace;
        sources
            .iter_mut()
            .chain(merged.iter_mut().map(|it| &mut it.1))
            .for_each(|name| self.name(name));
        info.span.iter_mut().chain(gaps).for_each(|interval| self.ends(interval));
        self.maybe_time(warm_up_end);
        restate!(self, anchors => time: time);
        restate!(self, packed cycles => id: id, label: name, cause: cause, start: maybe_time, end: maybe_time, position: position);
        restate!(self, packed pauses.rows => extent: extent, label: name, cause: cause, cycle: id, position: position);
        restate!(self, packed pauses.parts => extent: extent, name: name);
        restate!(self, packed concurrent_phases => extent: extent, name: name, cycle: id, position: position);
        restate!(self, packed safepoints => extent: extent, operation: maybe_name, position: position);
        restate!(self, packed stalls => extent: extent, thread: maybe_name, position: position);
        restate!(self, packed heap.rows => start: maybe_time, end: maybe_time, cycle: id, position: position);
        restate!(self, packed flows => interval: ends);
        restate!(self, packed cpu => interval: ends);
        restate!(self, packed thread_states => interval: ends);
        restate!(self, &mut *machine => interval: ends);
        for threads in machine.iter_mut().flat_map(|it| &mut it.threads) {
            threads.watched.iter_mut().for_each(|watched| self.ends(watched));
            // The two records' clocks agree only as well as a log's stamps are rounded.
            threads.precision = threads.precision.max(MILLISECOND);
        }
        restate!(self, packed tenuring => time: maybe_time, cycle: id);
        restate!(self, packed ages => time: maybe_time, cycle: id);
        restate!(self, goal_reports => time: maybe_time, cycle: id, position: position);
        restate!(self, pause_batches => time: maybe_time, cycle: id, label: name, position: position);
        restate!(self, &mut *markings => cycle: id, start: maybe_time, end: maybe_time, ending: ending, position: position);
        restate!(self, markings.iter_mut().flat_map(|it| &mut it.kickoff).map(|it| &mut it.reason) => label: name);
        restate!(self, &mut *percolations => time: maybe_time, position: position);
        restate!(self, percolations.iter_mut().map(|it| &mut it.reason) => label: name);
        restate!(self, fragmentation => time: maybe_time, cycle: id, position: position);
        restate!(self, compactions => time: maybe_time, cycle: id, reason: maybe_name, position: position);
        restate!(self, incidents => time: maybe_time, cycle: id, position: position);
        restate!(self, damage => time: maybe_time, position: position);
        restate!(self, packed counters => time: maybe_time, owner: owner, value: value);
        counters.update(|sample| self.name(&mut sample.counter.name));
        restate!(self, allocations => time: time, class: name, frame: maybe_name);
        let ((marks, of_marks), (spans, of_spans)) = (marks.parts_mut(), spans.parts_mut());
        restate!(self, marks => time: time, name: name, cycle: id);
        restate!(self, spans => interval: interval, name: name, lock: maybe_name);
        of_marks.iter_mut().chain(of_spans).for_each(|attribute| self.attribute(attribute));
        *packets = self.packets(packets);
    }

    fn packets(&mut self, packets: &Packets) -> Packets {
        let (mut restated, mut own) = (Packets::default(), Vec::new());
        for (mut packet, attributes) in packets.iter() {
            restate!(self, [&mut packet] => interval: interval, name: name, cycle: id);
            attributes.clone_into(&mut own);
            own.iter_mut().for_each(|attribute| self.attribute(attribute));
            restated.push(packet, &own);
        }
        restated
    }

    fn name(&mut self, name: &mut Name) {
        *name = self.to.intern(self.from.text(*name).as_bytes());
    }

    fn maybe_name(&mut self, name: &mut Option<Name>) {
        name.iter_mut().for_each(|name| self.name(name));
    }

    fn position(&mut self, position: &mut Position) {
        let mut source = position.source();
        self.name(&mut source);
        *position = position.with_source(source);
    }

    fn cause(&mut self, cause: &mut Option<Cause>) {
        restate!(self, cause.iter_mut() => label: name);
    }

    fn ending(&mut self, ending: &mut Option<MarkingEnd>) {
        match ending {
            Some(MarkingEnd::Halted(reason)) => self.name(&mut reason.label),
            Some(MarkingEnd::Aborted(reason)) => self.name(&mut reason.label),
            Some(MarkingEnd::Completed) | None => {}
        }
    }

    fn value(&mut self, value: &mut Value) {
        if let Value::Text(text) = value {
            self.name(text);
        }
    }

    fn attribute(&mut self, attribute: &mut Attribute) {
        let (mut key, mut value) = (attribute.key(), attribute.value());
        self.name(&mut key);
        self.value(&mut value);
        *attribute = Attribute::new(key, value);
    }

    fn owner(&mut self, owner: &mut Owner) {
        if let Owner::Cycle(id) | Owner::Phase(id, _) = owner {
            self.id(id);
        }
        if let Owner::Phase(_, name) | Owner::Thread(name) = owner {
            self.name(name);
        }
    }

    fn id(&mut self, id: &mut Option<GcId>) {
        let (Some(id), Some(fresh)) = (id, &mut self.fresh_id) else { return };
        *id = *(self.ids.entry(*id))
            .or_insert_with(|| GcId(std::mem::replace(fresh, fresh.saturating_add(1))));
    }

    fn time(&mut self, time: &mut Nanos) {
        *time = shift(Interval::new(*time, *time), self.alignment.offset_at(*time)).start;
    }

    fn maybe_time(&mut self, time: &mut Option<Nanos>) {
        time.iter_mut().for_each(|time| self.time(time));
    }

    fn extent(&mut self, extent: &mut Extent) {
        self.maybe_time(&mut extent.start);
    }

    /// Keeps its length.
    fn interval(&mut self, interval: &mut Interval) {
        *interval = shift(*interval, self.alignment.offset_at(interval.start));
    }

    /// Keeps it touching its neighbours.
    fn ends(&mut self, interval: &mut Interval) {
        restate!(self, [&mut *interval] => start: time, end: time);
        *interval = Interval::new(interval.start, interval.end);
    }
}

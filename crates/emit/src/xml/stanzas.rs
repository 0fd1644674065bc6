//! What all stanzas share, and those that describe the process and its heap.

use std::fmt::Display;

use super::markup::{Attribute, Children, Markup, Millis, Timestamp, percent};
use crate::event::nanos;
use crate::{Event, EventKind, Identity, Space, Usage};

pub(super) type Hook = Box<dyn FnMut(&Event, &mut Children<'_>) + Send>;

pub(super) const FOOTER: &str = "</verbosegc>\n";

/// Writes stanzas, and numbers them with one counter.
pub(super) struct Stanzas {
    pub(super) out: Markup,
    identity: Identity,
    last_id: u64,
    hook: Option<Hook>,
    /// Timestamps are kept between these, so that those inside an exclusive section stay in order.
    pub(super) bounds: Option<(u64, u64)>,
}

impl Stanzas {
    pub(super) fn new(identity: Identity, hook: Option<Hook>) -> Self {
        Self { out: Markup::default(), identity, last_id: 0, hook, bounds: None }
    }

    /// Opens an element that has an id, these attributes and a timestamp, and returns the id.
    pub(super) fn open(&mut self, name: &'static str, time: u64, own: &[Attribute<'_>]) -> u64 {
        let (id, stamp) = (self.next_id(), self.stamp(time));
        let (first, last): (Attribute<'_>, Attribute<'_>) = (("id", &id), ("timestamp", &stamp));
        // Attributes are in OMR's order, which some tools rely on.
        let follows =
            |key| matches!(key, "intervalms" | "activeThreads") || name == "exclusive-end";
        let place = own.iter().position(|&(key, _)| follows(key)).unwrap_or(own.len());
        self.out.open(name, &[&[first], &own[..place], &[last], &own[place..]].concat());
        id
    }

    pub(super) fn leaf(&mut self, name: &'static str, time: u64, own: &[Attribute<'_>]) -> u64 {
        let id = self.open(name, time, own);
        self.out.close();
        id
    }

    /// The time from `start` to `end`. If the clock ran backwards it is zero, after a warning.
    pub(super) fn elapsed(&mut self, start: u64, end: u64) -> Millis {
        if end < start {
            self.warn(&"clock error detected, following timing may be inaccurate");
        }
        Millis(end.saturating_sub(start))
    }

    pub(super) fn warn(&mut self, details: &dyn Display) {
        self.out.leaf("warning", &[("details", details)]);
    }

    /// Leaves a hole in the numbering, which is how readers of this format see a loss.
    pub(super) fn lose(&mut self, events: u64) {
        // Smaller holes are usual where threads race to write.
        const SMALLEST_HOLE: u64 = 4;
        self.last_id += events.max(SMALLEST_HOLE);
        self.warn(&format_args!("{events} events lost"));
    }

    pub(super) fn let_language_add(&mut self, event: &Event) {
        if let Some(hook) = &mut self.hook {
            hook(event, &mut Children(&mut self.out));
        }
    }

    pub(super) fn header(&mut self, time: u64) {
        self.out.text.push_str(concat!(
            "<?xml version=\"1.0\" ?>\n\n",
            "<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\" version=\"gcscope-emit ",
            env!("CARGO_PKG_VERSION"),
            "\">\n\n"
        ));
        let Identity { collector, runtime, version, heap_max, .. } = self.identity;
        self.open("initialized", time, &[]);
        for (name, value) in
            [("gcPolicy", collector), ("runtime", runtime), ("runtimeVersion", version)]
        {
            if !value.as_str().is_empty() {
                self.fact(name, &value);
            }
        }
        if let Some(bytes) = heap_max {
            self.fact("maxHeapSize", &format_args!("{bytes:#x}"));
        }
        self.out.open("system", &[]);
        self.fact("architecture", &std::env::consts::ARCH);
        self.fact("os", &std::env::consts::OS);
        self.out.close();
        self.out.leaf("vmargs", &[]);
        self.out.close();
        self.out.text.push('\n');
    }

    /// Describes the heap in a `reading`. The schema demands one, so without any the total is 0.
    pub(super) fn memory(&mut self, reading: Option<&Event>) {
        let heap = reading.and_then(|event| match &event.kind {
            EventKind::HeapBefore(heap) | EventKind::HeapAfter(heap) => Some(heap),
            _ => None,
        });
        let id = self.next_id();
        self.area("mem-info", ("id", &id), heap.map(|heap| heap.whole()).unwrap_or_default());
        for (space, usage) in heap.iter().flat_map(|heap| heap.spaces()) {
            let name = match space {
                Space::Young => "nursery",
                Space::Eden => "eden",
                // What OMR calls `survivor` is an empty reserve, which readers subtract.
                Space::Survivor => "survivors",
                Space::Old => "tenure",
                Space::Large => "loa",
            };
            self.area("mem", ("type", &name), usage);
            self.out.close();
        }
        if let Some(reading) = reading {
            self.let_language_add(reading);
        }
        self.out.close();
    }

    fn area(&mut self, name: &'static str, first: Attribute<'_>, usage: Usage) {
        let (free, total) = (usage.free(), usage.capacity);
        let share = percent(free, total);
        self.out.open(name, &[first, ("free", &free), ("total", &total), ("percent", &share)]);
    }

    fn fact(&mut self, name: &str, value: &dyn Display) {
        self.out.leaf("attribute", &[("name", &name), ("value", value)]);
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn stamp(&mut self, mut time: u64) -> Timestamp {
        if let Some((earliest, latest)) = &mut self.bounds {
            time = time.min(*latest).max(*earliest);
            *earliest = time;
        }
        let since_origin = time.saturating_sub(self.identity.origin);
        Timestamp::local(nanos(self.identity.unix_origin).saturating_add(since_origin))
    }
}

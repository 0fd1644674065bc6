//! The runtime's events that tell of GC. They carry no names, so they are known by provider and id.
//!
//! Later versions of an event only add fields at its end.

use super::fields::Fields;

/// Young, the two older generations, large objects and pinned objects.
pub(super) const GENERATIONS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Provider {
    Runtime,
    /// What the runtime says about itself as a trace ends.
    Rundown,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct EventType {
    pub(super) provider: Provider,
    pub(super) id: u32,
    version: u32,
}

/// The bytes that objects take up in each generation of one heap, or of several.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sizes {
    pub(super) before: [u64; GENERATIONS],
    pub(super) after: [u64; GENERATIONS],
}

#[derive(Clone, Debug)]
pub(super) enum Event {
    SuspendBegin {
        reason: u32,
    },
    SuspendEnd,
    RestartEnd,
    /// A thread has asked for a collection.
    Triggered,
    Start {
        number: u32,
        generation: u32,
        reason: u32,
        is_background: bool,
    },
    End {
        number: u32,
    },
    /// The sizes that follow on this thread are those of a collection of this kind.
    History {
        heaps: u32,
        is_background: bool,
    },
    HeapSizes(Box<Sizes>),
    /// The memory that the collector holds, in bytes.
    Committed(u64),
    /// The process is starting, or the trace is ending.
    Information {
        version: [u16; 3],
        is_server: bool,
        is_at_start: bool,
    },
    HardLimit(u64),
    OutOfMemory,
    /// Any other that shows GC events to be turned on.
    OtherGc,
    /// This many of the thread's events were dropped before now.
    Lost(u32),
}

impl EventType {
    /// The number that events will name it by, and the type that a record of metadata defines.
    pub(super) fn parse(payload: &[u8]) -> Option<(u32, Self)> {
        let mut fields = Fields(payload);
        let (number, provider, id) = (fields.u32()?, fields.text()?, fields.u32()?);
        let (_name, _keywords, version) = (fields.text()?, fields.u64()?, fields.u32()?);
        let provider = match () {
            () if provider.is("Microsoft-Windows-DotNETRuntime") => Provider::Runtime,
            () if provider.is("Microsoft-Windows-DotNETRuntimeRundown") => Provider::Rundown,
            () => Provider::Other,
        };
        Some((number, Self { provider, id, version }))
    }

    /// `Some(None)` for an event that tells nothing of GC, and `None` for one that is too short.
    #[inline]
    pub(super) fn read(self, payload: &[u8], pointer_width: usize) -> Option<Option<Event>> {
        const BACKGROUND: u32 = 1;
        let fields = &mut Fields(payload);
        Some(Some(match (self.provider, self.id) {
            (Provider::Runtime, 1) => Event::Start {
                number: fields.u32()?,
                generation: fields.u32()?,
                reason: fields.u32()?,
                is_background: fields.u32()? == BACKGROUND,
            },
            (Provider::Runtime, 2) => Event::End { number: fields.u32()? },
            (Provider::Runtime, 3) => Event::RestartEnd,
            (Provider::Runtime, 5) => Event::OtherGc,
            (Provider::Runtime, 8) => Event::SuspendEnd,
            (Provider::Runtime, 9) => Event::SuspendBegin { reason: fields.u32()? },
            (Provider::Runtime, 35) => Event::Triggered,
            (Provider::Runtime, 39) if fields.text()?.is("CommittedUsage") => committed(fields)?,
            (Provider::Runtime, 80) if fields.text()?.is("System.OutOfMemoryException") => {
                Event::OutOfMemory
            }
            (Provider::Runtime, 204) if self.version >= 3 => heap_sizes(fields, pointer_width)?,
            (Provider::Runtime, 205) => {
                let (_budget, heaps, _others) = (fields.u64()?, fields.u32()?, fields.take(12)?);
                Event::History { heaps, is_background: fields.u32()? & BACKGROUND != 0 }
            }
            (Provider::Runtime | Provider::Rundown, 187) => {
                const SERVER: u32 = 0x1000;
                let _instance_and_kind = fields.u32()?;
                let version = [fields.u16()?, fields.u16()?, fields.u16()?];
                let (_other_versions, flags) = (fields.take(10)?, fields.u32()?);
                let is_at_start = self.provider == Provider::Runtime;
                Event::Information { version, is_server: flags & SERVER != 0, is_at_start }
            }
            (Provider::Rundown, 10) => Event::HardLimit(fields.u64()?),
            _ => return Some(None),
        }))
    }
}

/// The memory in use, about to be given back, free in two lists, and for the collector's own tables.
fn committed(fields: &mut Fields<'_>) -> Option<Event> {
    let (_length, _version) = (fields.u32()?, fields.u16()?);
    let sum = (0..5).try_fold(0_u64, |sum, _| Some(sum.saturating_add(fields.u64()?)));
    sum.map(Event::Committed)
}

fn heap_sizes(fields: &mut Fields<'_>, width: usize) -> Option<Event> {
    let _decisions = fields.take(2 + 7 * width + 24)?;
    let mut sizes = Box::<Sizes>::default();
    for generation in 0..GENERATIONS.min(fields.u32()? as usize) {
        // The size includes two kinds of free space.
        let mut used = || {
            let size = fields.pointer(width)?;
            Some(size.saturating_sub(fields.pointer(width)?).saturating_sub(fields.pointer(width)?))
        };
        (sizes.before[generation], sizes.after[generation]) = (used()?, used()?);
        let _survivors_and_budget = fields.take(4 * width)?;
    }
    Some(Event::HeapSizes(sizes))
}

//! The phases of a pause or a cycle, and the packets of a worker.

use crate::{Attributes, Emitter, EventKind, Name, PhaseInfo, Value, Work};

/// A step of a pause, of a cycle or of another phase. It ends when it is dropped.
#[derive(Debug)]
#[must_use = "a phase ends when it is dropped"]
pub struct Phase<'a> {
    emitter: &'a Emitter,
    cycle: u32,
    info: PhaseInfo,
    /// `None` if it is not to be reported, or has been.
    start: Option<u64>,
}

impl<'a> Phase<'a> {
    #[inline]
    pub(crate) fn begin(emitter: &'a Emitter, cycle: u32, info: PhaseInfo) -> Self {
        let start = emitter.report(cycle, move || EventKind::PhaseBegin(info));
        Self { emitter, cycle, info, start }
    }

    /// Begins a part of this phase.
    #[inline]
    pub fn phase(&self, name: Name) -> Phase<'_> {
        let info = PhaseInfo { name, depth: self.info.depth.saturating_add(1), ..self.info };
        Phase::begin(self.emitter, self.cycle, info)
    }

    /// Ends it now, as dropping it does.
    #[inline]
    pub fn end(self) {}

    /// Ends it, and says what it did. The attributes are for outputs of your own, and for the
    /// hook that adds children to verbose XML.
    #[inline]
    pub fn end_with(mut self, work: &Work, attributes: &[(Name, Value)]) {
        self.report(work, attributes);
    }

    #[inline]
    fn report(&mut self, work: &Work, attributes: &[(Name, Value)]) {
        if let Some(start) = self.start.take() {
            let phase = self.info;
            self.emitter.report(self.cycle, move || {
                let attributes = Attributes::new(attributes);
                EventKind::PhaseEnd { phase, start, work: *work, attributes }
            });
        }
    }
}

impl Drop for Phase<'_> {
    #[inline]
    fn drop(&mut self) {
        self.report(&Work::Other, &[]);
    }
}

/// One unit of work that one worker runs. It ends when it is dropped.
#[derive(Debug)]
#[must_use = "a packet ends when it is dropped"]
pub struct Packet<'a> {
    emitter: &'a Emitter,
    cycle: u32,
    worker: u32,
    name: Name,
    start: Option<u64>,
}

impl<'a> Packet<'a> {
    #[inline]
    pub(crate) fn begin(emitter: &'a Emitter, cycle: u32, worker: u32, name: Name) -> Self {
        Self { emitter, cycle, worker, name, start: emitter.is_active().then(|| emitter.now()) }
    }

    /// Ends it now, as dropping it does.
    #[inline]
    pub fn end(self) {}

    /// Ends it, and says what it did.
    #[inline]
    pub fn end_with(mut self, attributes: &[(Name, Value)]) {
        self.report(attributes);
    }

    #[inline]
    fn report(&mut self, attributes: &[(Name, Value)]) {
        if let Some(start) = self.start.take() {
            let Self { name, worker, .. } = *self;
            self.emitter.report(self.cycle, move || EventKind::Packet {
                name,
                worker,
                start,
                attributes: Attributes::new(attributes),
            });
        }
    }
}

impl Drop for Packet<'_> {
    #[inline]
    fn drop(&mut self) {
        self.report(&[]);
    }
}

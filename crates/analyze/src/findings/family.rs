//! Collectors, grouped by how they fail and how they are tuned.

use gcscope_model::Collector;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Serial,
    Parallel,
    Cms,
    G1,
    Zgc,
    Shenandoah,
    Gencon,
    Optavgpause,
    Optthruput,
    Balanced,
    Metronome,
    /// One that the input names, and of which nothing more is known.
    Other,
    Unknown,
}

impl Family {
    pub(super) fn of(collector: &Collector) -> Self {
        match collector {
            Collector::Serial => Self::Serial,
            Collector::Parallel => Self::Parallel,
            Collector::Cms => Self::Cms,
            Collector::G1 => Self::G1,
            Collector::Zgc | Collector::ZgcGenerational => Self::Zgc,
            Collector::Shenandoah | Collector::ShenandoahGenerational => Self::Shenandoah,
            Collector::Unknown => Self::Unknown,
            named => match named.name() {
                "gencon" => Self::Gencon,
                "optavgpause" => Self::Optavgpause,
                "optthruput" => Self::Optthruput,
                "balanced" => Self::Balanced,
                "metronome" => Self::Metronome,
                _ => Self::Other,
            },
        }
    }

    /// Its pauses should not grow with the heap.
    pub(super) fn is_pauseless(self) -> bool {
        matches!(self, Self::Zgc | Self::Shenandoah | Self::Metronome)
    }

    /// Its old generation has room of its own, which can fill while the heap has more.
    pub(super) fn has_fixed_generations(self) -> bool {
        matches!(self, Self::Serial | Self::Parallel | Self::Cms | Self::Gencon)
    }
}

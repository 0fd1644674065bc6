//! Which signals an input holds, so that an empty table is not mistaken for a quiet run.

named_enum! {
    /// A kind of evidence that an input may hold.
    Signal {
        /// Times at which things happened.
        Timestamps = "timestamps",
        /// Stop-the-world pauses and their durations.
        Pauses = "pauses",
        /// The phases inside pauses.
        Phases = "phases",
        /// Concurrent cycles and their phases.
        Concurrent = "concurrent",
        /// Kickoffs and endings of concurrent marking, and percolations.
        Marking = "marking",
        /// Use of the whole heap around collections.
        Heap = "heap",
        /// Use of each space, and so promotion.
        Spaces = "spaces",
        /// CPU time in pauses.
        Cpu = "cpu",
        /// Every stop of all threads, for GC or not.
        Safepoints = "safepoints",
        /// Single threads waiting for the collector.
        Stalls = "stalls",
        /// Tenuring thresholds and the ages of survivors.
        Tenuring = "tenuring",
        /// The collector's own account of its pause goal.
        GoalReports = "goal-reports",
        /// Work packets.
        Work = "work",
    }
}

/// How much of a [`Signal`] an input holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// All of it, apart from what is reported as damage. No record means that nothing happened.
    Complete,
    /// Only some occurrences; the text says which.
    Sampled(&'static str),
    /// None of it; the text says how to record it.
    Absent(&'static str),
    /// This collector or format has no such thing to record.
    #[default]
    Unavailable,
}

impl Coverage {
    /// [`Complete`](Self::Complete) if the signal was `seen`, else absent with this `remedy`.
    pub fn complete_if(seen: bool, remedy: &'static str) -> Self {
        if seen { Self::Complete } else { Self::Absent(remedy) }
    }

    /// Whether the input holds the signal, at least in part.
    pub fn is_present(self) -> bool {
        matches!(self, Self::Complete | Self::Sampled(_))
    }

    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Sampled(_) => "sampled",
            Self::Absent(_) => "absent",
            Self::Unavailable => "unavailable",
        }
    }
}

/// The [`Coverage`] of every [`Signal`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signals([Coverage; Signal::ALL.len()]);

impl Signals {
    /// How much of `signal` the input holds.
    pub fn get(&self, signal: Signal) -> Coverage {
        self.0[signal as usize]
    }

    /// Replaces what is known of `signal`.
    pub fn set(&mut self, signal: Signal, coverage: Coverage) {
        self.0[signal as usize] = coverage;
    }

    /// Whether the input holds any of `signal`, if only a sample.
    pub fn has(&self, signal: Signal) -> bool {
        self.get(signal).is_present()
    }

    /// Every signal, in the order of [`Signal::ALL`].
    pub fn iter(&self) -> impl Iterator<Item = (Signal, Coverage)> + '_ {
        Signal::ALL.iter().map(|&signal| (signal, self.get(signal)))
    }
}

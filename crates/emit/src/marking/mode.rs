//! The stages that concurrent marking goes through.

use std::fmt;

/// A stage of root tracing that a language defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LanguageMode(u8);

/// How far concurrent marking has come. Later stages compare as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// No marking is under way.
    Off,
    /// Clearing mark bits and cards.
    InitRunning,
    /// Ready to trace.
    InitComplete,
    /// Scanning roots.
    RootTracing,
    /// See [`Mode::language`].
    Language(LanguageMode),
    /// Tracing from the work stack.
    TraceOnly,
    /// Cleaning cards as well as tracing.
    CleanTrace,
    /// No concurrent work is left.
    Exhausted,
    /// In the pause that finishes the cycle.
    FinalCollection,
}

impl Mode {
    /// The language's own stage this many `steps` after root tracing, from 1 to 23.
    pub const fn language(steps: u8) -> Option<Self> {
        if matches!(steps, 1..=23) { Some(Self::Language(LanguageMode(steps))) } else { None }
    }

    /// Its number in probes and in C, from 1 to 31 as in OMR.
    pub const fn code(self) -> u32 {
        match self {
            Self::Off => 1,
            Self::InitRunning => 2,
            Self::InitComplete => 3,
            Self::RootTracing => 4,
            Self::Language(LanguageMode(steps)) => 4 + steps as u32,
            Self::TraceOnly => 28,
            Self::CleanTrace => 29,
            Self::Exhausted => 30,
            Self::FinalCollection => 31,
        }
    }

    /// The mode with this [`code`](Self::code), if there is one.
    pub const fn from_code(code: u32) -> Option<Self> {
        Some(match code {
            1 => Self::Off,
            2 => Self::InitRunning,
            3 => Self::InitComplete,
            4 => Self::RootTracing,
            5..=27 => Self::Language(LanguageMode(code as u8 - 4)),
            28 => Self::TraceOnly,
            29 => Self::CleanTrace,
            30 => Self::Exhausted,
            31 => Self::FinalCollection,
            _ => return None,
        })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Off => "off",
            Self::InitRunning => "init running",
            Self::InitComplete => "init complete",
            Self::RootTracing => "root tracing",
            Self::Language(LanguageMode(steps)) => return write!(out, "root tracing + {steps}"),
            Self::TraceOnly => "trace only",
            Self::CleanTrace => "clean trace",
            Self::Exhausted => "exhausted",
            Self::FinalCollection => "final collection",
        })
    }
}

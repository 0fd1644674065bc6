//! What a phase says that it did.

use gcscope_emit::{Copied, Work};

use crate::arguments::{gcscope_name, given, known, sized};
use crate::status::Outcome;

/// The standard jobs of a phase, and the fields of `gcscope_work_done` that each uses.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum gcscope_work {
    Other,
    /// `objects` marked, and `scanned_objects` of `bytes` scanned.
    Mark,
    Sweep,
    /// `objects` of `bytes` moved, for a `reason`.
    Compact,
    /// `reason` and `obstacle`.
    CompactPrevented,
    /// `tenure_age`, `tilt_percent`, `young` and `old`.
    Scavenge,
    /// `objects` found, `bytes` traced and `overflows`.
    RememberedSetScan,
    /// `cards` cleaned, `bytes` traced and `overflows`.
    CardCleaning,
    /// `bytes` traced and `overflows`.
    Tracing,
}

/// What a scavenge moved into one generation, and what found no room there.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gcscope_copied {
    pub objects: u64,
    pub bytes: u64,
    pub discarded_bytes: u64,
    pub failed_objects: u64,
    pub failed_bytes: u64,
}

/// The figures of a phase.
#[repr(C)]
pub struct gcscope_work_done {
    pub size: usize,
    /// A `gcscope_work`.
    pub kind: u32,
    pub tenure_age: u8,
    /// The share of the young generation that new objects are allocated in.
    pub tilt_percent: u8,
    pub objects: u64,
    pub scanned_objects: u64,
    pub cards: u64,
    pub bytes: u64,
    /// Of the work stack, since the process started.
    pub overflows: u64,
    pub reason: *const gcscope_name,
    pub obstacle: *const gcscope_name,
    pub young: gcscope_copied,
    pub old: gcscope_copied,
}

pub(crate) unsafe fn convert(done: *const gcscope_work_done) -> Outcome<Work> {
    use gcscope_work::*;
    // SAFETY: the caller passes the struct or null, with names from `gcscope_intern` or null.
    let (done, name) =
        unsafe { (sized(done)?, |name: *const gcscope_name| given(name.as_ref()).map(|it| it.0)) };
    let gcscope_work_done {
        tenure_age,
        tilt_percent,
        objects,
        scanned_objects,
        cards,
        bytes,
        overflows,
        ..
    } = *done;
    let copied =
        |gcscope_copied { objects, bytes, discarded_bytes, failed_objects, failed_bytes }| Copied {
            objects,
            bytes,
            discarded_bytes,
            failed_objects,
            failed_bytes,
        };
    let kinds = [
        Other,
        Mark,
        Sweep,
        Compact,
        CompactPrevented,
        Scavenge,
        RememberedSetScan,
        CardCleaning,
        Tracing,
    ];
    Ok(match known(kinds.into_iter().find(|&kind| kind as u32 == done.kind))? {
        Other => Work::Other,
        Mark => Work::Mark { objects, scanned_objects, scanned_bytes: bytes },
        Sweep => Work::Sweep,
        Compact => Work::Compact { objects, bytes, reason: name(done.reason)? },
        CompactPrevented => {
            Work::CompactPrevented { reason: name(done.reason)?, obstacle: name(done.obstacle)? }
        }
        Scavenge => Work::Scavenge {
            tenure_age,
            tilt_percent,
            young: copied(done.young),
            old: copied(done.old),
        },
        RememberedSetScan => Work::RememberedSetScan { objects, bytes, overflows },
        CardCleaning => Work::CardCleaning { cards, bytes, overflows },
        Tracing => Work::Tracing { bytes, overflows },
    })
}

//! Keeps a cycle, pause, phase, packet or stall in memory that C owns, and tells of its misuse.

use std::mem::MaybeUninit;

use gcscope_emit::{Cycle, Packet, Pause, Phase, Stall};

use crate::arguments::given;
use crate::emitter::gcscope_emitter;
use crate::status::{GCSCOPE_MISUSE, Outcome};
use crate::tracker::Claim;

/// Room for one cycle, pause, phase, packet or stall from its beginning to its end. Zero it before
/// its first use, and do not move it while it is open. One thread uses it at a time.
#[repr(C)]
pub struct gcscope_span {
    pub opaque: [u64; 24],
}

pub(crate) enum Open {
    Cycle(Cycle<'static>),
    /// The pause is dropped first, since it uses the tracker that is claimed.
    Pause(Pause<'static>, #[expect(dead_code, reason = "held until the pause ends")] Option<Claim>),
    Phase {
        phase: Phase<'static>,
        in_pause: bool,
    },
    Packet(Packet<'static>),
    Stall(#[expect(dead_code, reason = "held until the stall ends")] Stall<'static>),
}

pub(crate) struct Contents {
    pub(crate) emitter: &'static gcscope_emitter,
    pub(crate) open: Open,
}

#[repr(C)]
struct Layout {
    /// Derived from the span's address while it is open, so that a copy is not taken for open.
    seal: u64,
    contents: MaybeUninit<Contents>,
}

const _: () = assert!(size_of::<Layout>() <= size_of::<gcscope_span>());
const _: () = assert!(align_of::<Layout>() <= align_of::<gcscope_span>());

#[inline]
fn seal(span: *const gcscope_span) -> u64 {
    span.addr() as u64 ^ u64::from_be_bytes(*b"gcscope!")
}

#[inline]
unsafe fn is_open(span: *const gcscope_span) -> Outcome<bool> {
    // SAFETY: the caller passes a span or null, and a span begins with its seal.
    Ok(*given(unsafe { span.cast::<u64>().as_ref() })? == seal(span))
}

/// Opens `span` with what `begin` makes, unless it is open already.
#[inline]
pub(crate) unsafe fn begin(
    span: *mut gcscope_span,
    begin: impl FnOnce() -> Outcome<Contents>,
) -> Outcome {
    // SAFETY: the caller passes a span or null, and a span has room for a `Layout`.
    unsafe {
        if is_open(span)? {
            return Err(GCSCOPE_MISUSE);
        }
        let contents = MaybeUninit::new(begin()?);
        span.cast::<Layout>().write(Layout { seal: seal(span), contents });
    }
    Ok(())
}

#[inline]
unsafe fn contents(span: *const gcscope_span) -> Outcome<*mut Contents> {
    // SAFETY: the caller passes a span or null, and only `begin` seals one.
    unsafe {
        is_open(span)?.then_some(()).ok_or(GCSCOPE_MISUSE)?;
        Ok((&raw const (*span.cast::<Layout>()).contents).cast_mut().cast())
    }
}

/// What an open span holds.
#[inline]
pub(crate) unsafe fn peek<'a>(span: *const gcscope_span) -> Outcome<&'a Contents> {
    // SAFETY: the contents of an open span are initialized.
    unsafe { Ok(&*contents(span)?) }
}

#[inline]
pub(crate) unsafe fn cycle<'a>(span: *const gcscope_span) -> Outcome<&'a Cycle<'static>> {
    // SAFETY: as for `peek`.
    match &unsafe { peek(span) }?.open {
        Open::Cycle(cycle) => Ok(cycle),
        _ => Err(GCSCOPE_MISUSE),
    }
}

pub(crate) unsafe fn cycle_mut<'a>(span: *mut gcscope_span) -> Outcome<&'a mut Cycle<'static>> {
    // SAFETY: as for `peek`, and one thread uses a span at a time.
    match unsafe { &mut (*contents(span)?).open } {
        Open::Cycle(cycle) => Ok(cycle),
        _ => Err(GCSCOPE_MISUSE),
    }
}

pub(crate) unsafe fn pause_mut<'a>(span: *mut gcscope_span) -> Outcome<&'a mut Pause<'static>> {
    // SAFETY: as for `cycle_mut`.
    match unsafe { &mut (*contents(span)?).open } {
        Open::Pause(pause, _) => Ok(pause),
        _ => Err(GCSCOPE_MISUSE),
    }
}

/// Moves the contents out of an open span, which can then be used again.
#[inline]
pub(crate) unsafe fn take(span: *mut gcscope_span) -> Outcome<Open> {
    // SAFETY: as for `peek`, and breaking the seal keeps the contents from being read twice.
    unsafe {
        let taken = contents(span)?.read();
        span.cast::<u64>().write(0);
        Ok(taken.open)
    }
}

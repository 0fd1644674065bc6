//! Opening, configuring and closing an emitter.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gcscope_emit::{Emitter, Error, OutputId};

use crate::arguments::{answer, given, known, sized, text};
use crate::status::{GCSCOPE_MISUSE, Outcome, gcscope_status, guard, status_of};

/// Takes the events of one collector, from any thread.
pub struct gcscope_emitter {
    pub(crate) inner: Emitter,
    closed: AtomicBool,
    /// C knows an output by its place here, counted from 1.
    outputs: Mutex<Vec<OutputId>>,
    last_error: Mutex<String>,
}

impl gcscope_emitter {
    pub(crate) fn outputs(&self) -> MutexGuard<'_, Vec<OutputId>> {
        self.outputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Turns an error into a status, and keeps its text.
    pub(crate) fn check<T>(&self, result: Result<T, Error>) -> Outcome<T> {
        result.map_err(|error| {
            *self.last_error.lock().unwrap_or_else(PoisonError::into_inner) = error.to_string();
            status_of(&error)
        })
    }
}

#[inline]
pub(crate) fn open(emitter: Option<&gcscope_emitter>) -> Outcome<&gcscope_emitter> {
    Some(given(emitter)?).filter(|emitter| !emitter.closed.load(Relaxed)).ok_or(GCSCOPE_MISUSE)
}

/// Describes an emitter. All but `size` and `collector` may be zero.
#[repr(C)]
pub struct gcscope_config {
    pub size: usize,
    /// What reports call the collector.
    pub collector: *const c_char,
    /// The language runtime that it is part of.
    pub runtime: *const c_char,
    pub version: *const c_char,
    pub heap_max: u64,
    /// Replaces the system's monotonic clock. It is called on any thread.
    pub clock: Option<extern "C" fn() -> u64>,
    /// How many events may wait for outputs.
    pub queue_capacity: usize,
}

/// Makes an emitter, with no output yet but the probes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_open(
    config: *const gcscope_config,
    emitter: Option<&mut MaybeUninit<*mut gcscope_emitter>>,
) -> gcscope_status {
    guard(|| {
        // SAFETY: the caller passes a configuration whose texts are C strings or null.
        let (config, [collector, runtime, version]) = unsafe {
            let config = sized(config)?;
            (config, [config.collector, config.runtime, config.version].map(|it| text(it)))
        };
        let mut builder = Emitter::builder(&collector?)
            .runtime(&runtime.unwrap_or_default(), &version.unwrap_or_default())
            .heap_max(config.heap_max);
        if let Some(clock) = config.clock {
            builder = builder.clock(move || clock());
        }
        if config.queue_capacity > 0 {
            builder = builder.queue_capacity(config.queue_capacity);
        }
        given(emitter)?.write(Box::into_raw(Box::new(gcscope_emitter {
            inner: builder.build(),
            closed: AtomicBool::new(false),
            outputs: Mutex::default(),
            last_error: Mutex::default(),
        })));
        Ok(())
    })
}

/// Finishes all records, waiting up to five seconds, and fails inside a pause. Otherwise the
/// emitter is closed whatever the status. It is never freed, so a late call is only an error.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_close(emitter: Option<&gcscope_emitter>) -> gcscope_status {
    guard(|| {
        let emitter = open(emitter)?;
        if emitter.inner.is_paused() || emitter.closed.swap(true, Relaxed) {
            return Err(GCSCOPE_MISUSE);
        }
        emitter.check(emitter.inner.close())
    })
}

/// Switches outputs by a list of `xml=FILE|stderr|off`, `xml-rotate=FILESxCYCLES`, `jfr=FILE|off`
/// and `probes=on|off`, between commas. If a file cannot be created, the rest still apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_configure(
    emitter: Option<&gcscope_emitter>,
    settings: *const c_char,
) -> gcscope_status {
    // SAFETY: the caller passes a C string or null.
    guard(|| open(emitter).and_then(|it| it.check(it.inner.configure(&unsafe { text(settings) }?))))
}

/// Applies the settings in the environment variable GCSCOPE_EMIT, if any.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_configure_from_env(emitter: Option<&gcscope_emitter>) -> gcscope_status {
    guard(|| open(emitter).and_then(|it| it.check(it.inner.configure_from_env())))
}

/// Waits until outputs have written what was reported so far, which they do not in a pause.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_flush(emitter: Option<&gcscope_emitter>, timeout: u64) -> gcscope_status {
    guard(|| open(emitter).and_then(|it| it.check(it.inner.flush(Duration::from_nanos(timeout)))))
}

/// Copies what fits of the last failure to configure, attach, flush or close, with a NUL after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_last_error(
    emitter: Option<&gcscope_emitter>,
    buffer: *mut c_char,
    size: usize,
) -> gcscope_status {
    guard(|| {
        let message = given(emitter)?.last_error.lock().unwrap_or_else(PoisonError::into_inner);
        let buffer = given(std::ptr::NonNull::new(buffer))?.as_ptr();
        let length = message.len().min(known(size.checked_sub(1))?);
        // SAFETY: the caller passes a buffer of `size` bytes, and `length` is less.
        unsafe {
            buffer.copy_from_nonoverlapping(message.as_ptr().cast(), length);
            buffer.add(length).write(0);
        }
        Ok(())
    })
}

/// Gives the number of events that found the queue full, and of writes that failed.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_losses(
    emitter: Option<&gcscope_emitter>,
    dropped_events: Option<&mut MaybeUninit<u64>>,
    failed_writes: Option<&mut MaybeUninit<u64>>,
) -> gcscope_status {
    guard(|| {
        let (losses, (dropped, failed)) =
            (given(emitter)?.inner.losses(), given(dropped_events.zip(failed_writes))?);
        dropped.write(losses.dropped_events);
        failed.write(losses.failed_writes);
        Ok(())
    })
}

/// Whether an output or a tracer may be listening. False for null.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_is_active(emitter: Option<&gcscope_emitter>) -> bool {
    open(emitter).is_ok_and(|emitter| emitter.inner.is_active())
}

/// Gives the time on the clock that events are timed with.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_now(
    emitter: Option<&gcscope_emitter>,
    now: Option<&mut MaybeUninit<u64>>,
) -> gcscope_status {
    guard(|| answer(now, given(emitter)?.inner.now()))
}

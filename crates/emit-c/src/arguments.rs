//! Checking and converting what C passes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use gcscope_emit::{Attributes, Heap, Name, Space, Value};

use crate::status::{GCSCOPE_INVALID, GCSCOPE_NULL, Outcome, guard};

/// The name of a phase, packet, attribute or mark. It lasts as long as the process.
pub struct gcscope_name(pub(crate) Name);

/// A named detail: `text` if that is not null, and otherwise `integer`. An event takes up to 8.
#[repr(C)]
pub struct gcscope_attribute {
    pub key: *const gcscope_name,
    pub text: *const gcscope_name,
    pub integer: i64,
}

/// The use of one part of the heap.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gcscope_space_usage {
    /// A `gcscope_space`.
    pub space: u32,
    pub used: u64,
    pub capacity: u64,
}

/// The name for the first 255 bytes of `text`, or null if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_intern(text: *const c_char) -> *const gcscope_name {
    let mut interned = std::ptr::null();
    guard(|| {
        // SAFETY: the caller passes a C string or null.
        interned = handle(Name::new(&unsafe { self::text(text) }?));
        Ok(())
    });
    interned
}

/// The text of `name`, or null if that is null.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_name_text(name: Option<&gcscope_name>) -> *const c_char {
    name.map_or(std::ptr::null(), |name| name.0.as_str().as_ptr().cast())
}

/// The one handle that C has for `name`, so that it can compare names as pointers.
pub(crate) fn handle(name: Name) -> &'static gcscope_name {
    static HANDLES: Mutex<BTreeMap<&str, &gcscope_name>> = Mutex::new(BTreeMap::new());
    let mut handles = HANDLES.lock().unwrap_or_else(PoisonError::into_inner);
    handles.entry(name.as_str()).or_insert_with(|| Box::leak(Box::new(gcscope_name(name))))
}

#[inline]
pub(crate) fn given<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or(GCSCOPE_NULL)
}

#[inline]
pub(crate) fn known<T>(decoded: Option<T>) -> Outcome<T> {
    decoded.ok_or(GCSCOPE_INVALID)
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Outcome<Cow<'a, str>> {
    // SAFETY: the caller passes a C string or null.
    given((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy()))
}

/// A struct whose first field is its size. A newer header's may be larger.
#[inline]
pub(crate) unsafe fn sized<'a, T>(pointer: *const T) -> Outcome<&'a T> {
    // SAFETY: the size can be read from any version of the struct, and says that the rest can.
    unsafe {
        let size = *given(pointer.cast::<usize>().as_ref())?;
        known((size >= size_of::<T>()).then(|| &*pointer))
    }
}

#[inline]
pub(crate) unsafe fn list<'a, T>(first: *const T, count: usize, most: usize) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(GCSCOPE_NULL),
        _ if count > most => Err(GCSCOPE_INVALID),
        // SAFETY: the caller passes an array of this length.
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

/// Calls `report` with the attributes, if they are all valid.
#[inline]
pub(crate) unsafe fn with_attributes(
    first: *const gcscope_attribute,
    count: usize,
    report: impl FnOnce(&[(Name, Value)]) -> Outcome,
) -> Outcome {
    let convert = |attribute: &gcscope_attribute| -> Outcome<(Name, Value)> {
        // SAFETY: the caller passes names that `gcscope_intern` returned, or null.
        let (key, text) = unsafe { (attribute.key.as_ref(), attribute.text.as_ref()) };
        Ok((given(key)?.0, text.map_or(attribute.integer.into(), |text| text.0.into())))
    };
    // SAFETY: the caller passes an array of this length.
    let all = unsafe { list(first, count, Attributes::MAX) }?;
    let Some(first) = all.first() else { return report(&[]) };
    let mut converted = [convert(first)?; Attributes::MAX];
    for (slot, attribute) in converted.iter_mut().zip(all) {
        *slot = convert(attribute)?;
    }
    report(&converted[..count])
}

#[inline]
pub(crate) unsafe fn heap(
    used: u64,
    capacity: u64,
    spaces: *const gcscope_space_usage,
    count: usize,
) -> Outcome<Heap> {
    const MAX_SPACES: usize = 64;
    // SAFETY: the caller passes an array of this length.
    let spaces = unsafe { list(spaces, count, MAX_SPACES) }?;
    spaces.iter().try_fold(Heap::new(used, capacity), |heap, part| {
        Ok(heap.with_space(known(Space::from_code(part.space))?, part.used, part.capacity))
    })
}

/// Stores a result in memory that C need not have initialized.
#[inline]
pub(crate) fn answer<T>(out: Option<&mut MaybeUninit<T>>, value: T) -> Outcome {
    given(out)?.write(value);
    Ok(())
}

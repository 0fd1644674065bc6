//! Verbose XML with a language's own elements in it.

use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::mem::MaybeUninit;

use gcscope_emit::{Children, Event, VerboseXml};

use crate::arguments::{given, known, list, text};
use crate::emitter::{gcscope_emitter, open};
use crate::outputs::{Context, attach, describe, gcscope_event_info};
use crate::status::{Outcome, gcscope_status, guard};

/// The stanza that a hook may add to, until it returns.
pub struct gcscope_children<'a, 'b>(&'a mut Children<'b>);

/// Called on the emitter's thread for each `gc-op`, with the end of its phase, and for each
/// `mem-info`, with its reading of the heap.
pub type gcscope_xml_hook = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        event: *const gcscope_event_info,
        children: *mut gcscope_children<'_, '_>,
    ),
>;

/// Adds a verbose XML output: to standard error if `path` is null, to one file if `files` is 0, and
/// otherwise to that many files of so many `cycles` each. `hook` and `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_attach_xml(
    emitter: Option<&gcscope_emitter>,
    path: *const c_char,
    files: u32,
    cycles: u32,
    hook: gcscope_xml_hook,
    context: *mut c_void,
    id: Option<&mut MaybeUninit<usize>>,
) -> gcscope_status {
    let context = Context(context);
    let add_children = move |event: &Event, children: &mut Children<'_>| {
        let (context, mut children) = (context, gcscope_children(children));
        if let Some(hook) = hook {
            // SAFETY: C gave this function for this context.
            describe(event, |info| unsafe { hook(context.0, info, &mut children) });
        }
    };
    guard(|| {
        let emitter = open(emitter)?;
        // SAFETY: the caller passes a C string or null.
        let made = match (unsafe { text(path) }, files, cycles) {
            (Err(_), 0, _) => Some(Ok(VerboseXml::stderr())),
            (Ok(path), 0, _) => Some(VerboseXml::file(&*path)),
            (Ok(path), _, 1..) => Some(VerboseXml::rotating(&*path, files, cycles)),
            _ => None,
        };
        attach(emitter, emitter.check(known(made)?)?.with_children(add_children), id)
    })
}

/// Adds an element with `count` attributes, whose names and values alternate in `attributes`.
/// Values are escaped. Names consist of ASCII letters, digits, `-` and `_`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_children_add(
    children: Option<&mut gcscope_children<'_, '_>>,
    name: *const c_char,
    attributes: *const *const c_char,
    count: usize,
) -> gcscope_status {
    const MAX_TEXTS: usize = 512;
    guard(|| {
        // SAFETY: the caller passes a C string and an array of twice `count` more, or null.
        let (name, texts) = unsafe {
            let texts = list(attributes, count.saturating_mul(2), MAX_TEXTS)?.iter();
            (text(name)?, texts.map(|&it| text(it)).collect::<Outcome<Vec<_>>>()?)
        };
        let pairs: Vec<_> =
            texts.chunks(2).map(|pair| (&*pair[0], &pair[1] as &dyn Display)).collect();
        known(given(children)?.0.add(&name, &pairs).then_some(()))
    })
}

//! A track for each thread's spans between a probe and its counterpart.

use std::collections::BTreeMap;
use std::io;

use super::lanes::{Nesting, extent_of, spread};
use super::pen::Pen;

pub(super) fn draw(pen: &mut Pen<'_, '_>) -> io::Result<()> {
    let mut by_thread = BTreeMap::<u32, Vec<_>>::new();
    for row @ (span, _) in pen.trace.spans.iter() {
        let nesting = Nesting { cycle: None, depth: span.depth };
        by_thread.entry(span.thread).or_default().push((extent_of(span.interval), nesting, row));
    }
    for (thread, rows) in by_thread {
        spread(pen, &format!("Thread {thread}"), rows, |pen, track, at, (span, attributes)| {
            let name = match span.lock {
                Some(lock) => pen.label(&format!("Wait for lock {}", pen.trace.text(lock))),
                None => pen.name(span.name),
            };
            pen.attributes(attributes);
            pen.slice(track, at, name)
        })?;
    }
    Ok(())
}

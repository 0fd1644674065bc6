//! Tenuring thresholds and age tables.

use gcscope_model::{AgeBucket, GcId, Record, Tenuring};

use crate::common::run::Writer;
use gcscope_input::text::cursor::{MAX_SIZE, after};

/// Records `text` if it is a threshold or a row of an age table.
pub(crate) fn read(text: &[u8], cycle: Option<GcId>, out: &mut Writer<'_>) -> Option<()> {
    if let Some(mut cursor) = after(text, b"- age ") {
        cursor.skip_spaces();
        let age = cursor.narrow()?;
        cursor.eat(b":")?;
        cursor.skip_spaces();
        let bytes = cursor.integer().filter(|&bytes| bytes < MAX_SIZE)?;
        cursor.eat(b" bytes")?;
        out.push(Record::AgeBucket(AgeBucket::new(out.time, cycle, age, bytes)));
        return Some(());
    }
    let mut desired = None;
    let mut cursor = match after(text, b"Desired survivor size ") {
        Some(mut cursor) => {
            desired = Some(cursor.integer()?);
            cursor.eat(b" bytes, new threshold ").map(|()| cursor)?
        }
        None => after(text, b"Using tenuring threshold: ")
            .or_else(|| after(text, b"New tenuring threshold "))?,
    };
    let mut tenuring = Tenuring::new(out.time, cycle, cursor.narrow()?);
    cursor.eat(b" (")?;
    tenuring.desired_survivor_size = desired;
    tenuring.max_threshold = cursor.skip_past(b"max ").and_then(|()| {
        cursor.eat(b"threshold ");
        cursor.narrow()
    });
    out.push(Record::Tenuring(tenuring));
    Some(())
}

//! Ties a run's clock to the calendar.

use gcscope_input::text::calendar::WallTime;
use gcscope_model::{Anchor, MILLISECOND, Nanos, Record};

use super::run::Writer;

/// The calendar may drift this far from the last anchor before another is set.
pub(crate) const DRIFT: Nanos = 20 * MILLISECOND;

/// Replaces `anchor`, and pushes the new one, unless it already puts `time` at `wall`.
pub(crate) fn keep_anchored(
    anchor: &mut Option<Anchor>,
    time: Nanos,
    wall: WallTime,
    out: &mut Writer<'_>,
) {
    let holds = |anchor: Anchor| {
        anchor.utc_offset == wall.utc_offset
            && anchor.unix_at(time).abs_diff(wall.unix) <= DRIFT as u64
    };
    if !anchor.is_some_and(holds) {
        out.push(Record::Anchor(*anchor.insert(wall.anchor(time))));
    }
}

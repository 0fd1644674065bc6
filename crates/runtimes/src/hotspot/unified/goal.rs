//! G1's own account of its pause goal.

use gcscope_model::{GcId, GoalReport, PauseGoal, Record, Signal};

use super::facts::{Facts, Family};
use crate::common::run::Writer;
use gcscope_input::text::cursor::after;

/// Takes `text` if it is like `MMU: 9.6ms (200.0ms/201.0ms)`. ZGC's `MMU:` line is something else.
pub(super) fn read(id: GcId, text: &[u8], facts: &mut Facts, out: &mut Writer<'_>) -> Option<()> {
    let mut cursor = after(text, b"MMU")?;
    let violated = cursor.eat(b" target violated").is_some();
    cursor.eat(b": ")?;
    let paused = cursor.duration()?;
    let max = cursor.eat(b" (").and_then(|()| cursor.duration())?;
    let slice = cursor.eat(b"/").and_then(|()| cursor.duration())?;
    let goal = PauseGoal::new(max, slice)?;

    let mut report = GoalReport::new(out.time, goal, paused, out.position);
    (report.cycle, report.violated) = (Some(id), violated);
    out.push(Record::GoalReport(report));
    out.run.info.pause_goal = Some(goal);
    facts.suggest(Family::G1);
    facts.seen.insert(Signal::GoalReports);
    facts.goal_met |= !violated;
    Some(())
}

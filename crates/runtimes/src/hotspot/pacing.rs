//! The table of delays that Shenandoah logs after each cycle.

use gcscope_model::{MILLISECOND, Signal, StallKind};

use crate::common::run::Writer;
use crate::common::signal_set::SignalSet;
use gcscope_input::text::cursor::Cursor;

#[derive(Debug, Default)]
pub(crate) struct PacingTable {
    is_open: bool,
}

impl PacingTable {
    /// Takes `text` if it is the table's heading or one of its rows.
    pub(crate) fn read(
        &mut self,
        text: &[u8],
        seen: &mut SignalSet,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        if text == b"Allocation pacing accrued:" {
            self.is_open = true;
            seen.insert(Signal::Stalls);
            return Some(());
        }
        let mut cursor = Cursor(text.trim_ascii_start());
        let delay = self.is_open.then(|| cursor.decimal(MILLISECOND))??;
        cursor.eat(b" of ")?;
        cursor.skip_past(b"%): ")?;
        match cursor.0 {
            b"<total>" => self.is_open = false,
            _ if delay == 0 => {}
            thread => out.stall(StallKind::Pacing, delay, thread),
        }
        Some(())
    }
}

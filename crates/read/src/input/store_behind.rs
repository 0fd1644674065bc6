//! Grows the trace's tables on one thread while another parses.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use gcscope_model::TraceBuilder;

const BATCHES_BEHIND: usize = 8;

/// The way to the thread that stores rows.
pub(super) struct Store {
    filled: SyncSender<TraceBuilder>,
    emptied: Receiver<TraceBuilder>,
}

impl Store {
    /// Hands over what `builder` has gathered, and leaves it memory that is already warm.
    pub(super) fn relieve(&self, builder: &mut TraceBuilder) {
        let mut batch = self.emptied.try_recv().unwrap_or_default();
        builder.move_bulk_to(&mut batch);
        // This fails only if that thread has panicked, which joining it passes on.
        let _ = self.filled.send(batch);
    }
}

/// Runs `parse`, which may relieve `builder` as often as it likes. Afterwards that has every row.
pub(super) fn with_store<T>(
    builder: &mut TraceBuilder,
    parse: impl FnOnce(&mut TraceBuilder, &Store) -> T,
) -> T {
    let (filled, to_store) = sync_channel::<TraceBuilder>(BATCHES_BEHIND);
    let (stored, emptied) = sync_channel(BATCHES_BEHIND + 2);
    let mut all = TraceBuilder::default();
    builder.move_bulk_to(&mut all);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| {
            for mut batch in to_store {
                batch.move_bulk_to(&mut all);
                let _ = stored.try_send(batch);
            }
        });
        parse(builder, &Store { filled, emptied })
    });
    builder.move_bulk_to(&mut all);
    all.move_bulk_to(builder);
    outcome
}

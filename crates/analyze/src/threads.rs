//! Spreads the analysis of a long run over the cores. Each result is computed by one thread.

use gcscope_model::Trace;
use rayon::prelude::*;

/// With fewer records than this, waking a thread costs more than it saves.
const WORTH_THREADS: usize = 20_000;

#[derive(Clone, Copy)]
pub(crate) struct Threads {
    many: bool,
}

impl Threads {
    pub(crate) fn for_run(trace: &Trace) -> Self {
        let records = trace.pauses.rows().len() + trace.heap.rows().len() + trace.packets.len() / 4;
        Self { many: records >= WORTH_THREADS }
    }

    pub(crate) fn both<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.many { rayon::join(first, second) } else { (first(), second()) }
    }

    pub(crate) fn map<T: Sync, R: Send>(
        self,
        items: &[T],
        each: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        match self.many {
            true => items.par_iter().with_max_len(1).map(&each).collect(),
            false => items.iter().map(each).collect(),
        }
    }
}

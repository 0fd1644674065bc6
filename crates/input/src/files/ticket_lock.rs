//! A value that threads use in the order of their tickets.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Most waits are shorter than the time it takes to fall asleep and be woken.
const SPINS: usize = 2000;
const ABANDONED: u64 = u64::MAX;

pub(super) struct TicketLock<T> {
    value: Mutex<T>,
    /// The ticket whose turn it is. It changes only while `value` is locked.
    next: AtomicU64,
    changed: Condvar,
}

impl<T> TicketLock<T> {
    pub(super) fn new(value: T) -> Self {
        Self { value: Mutex::new(value), next: AtomicU64::new(0), changed: Condvar::new() }
    }

    /// Runs `work` once every lower ticket has had its turn. `None` if they never will.
    pub(super) fn take<R>(&self, ticket: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let is_early = || self.next.load(Ordering::Relaxed) < ticket;
        (0..SPINS).take_while(|_| is_early()).for_each(|_| std::hint::spin_loop());
        let mut value = self.changed.wait_while(self.lock(), |_| is_early()).ok()?;
        if self.next.load(Ordering::Relaxed) == ABANDONED {
            return None;
        }
        let result = work(&mut value);
        self.pass_to(ticket + 1, value);
        Some(result)
    }

    /// Ends every wait, because a thread that holds a ticket will not use it.
    pub(super) fn abandon(&self) {
        self.pass_to(ABANDONED, self.lock());
    }

    fn pass_to(&self, ticket: u64, value: MutexGuard<'_, T>) {
        self.next.store(ticket, Ordering::Relaxed);
        drop(value);
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, T> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_follow_tickets_and_not_arrival() {
        let mut order = Vec::new();
        let turns = &TicketLock::new(&mut order);
        std::thread::scope(|scope| {
            for ticket in (0..20).rev() {
                scope.spawn(move || turns.take(ticket, |order| order.push(ticket)));
            }
        });
        assert!(order.into_iter().eq(0..20));
    }

    #[test]
    fn nobody_waits_for_a_turn_that_was_abandoned() {
        let turns = TicketLock::new(());
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| turns.take(1, |()| ()));
            turns.abandon();
            assert_eq!(waiting.join().unwrap(), None);
        });
    }
}

//! Lets a second thread do the part of a job that needs no sink. Without it, a recording of
//! mostly GC events takes a quarter longer on two cores.

/// Runs `here` on this thread, and `beside` on another if `at_once`.
pub(super) fn both<A, B: Send>(
    at_once: bool,
    here: impl FnOnce() -> A,
    beside: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !at_once {
        return (here(), beside());
    }
    let mut second = None;
    let first = rayon::in_place_scope(|scope| {
        scope.spawn(|_| second = Some(beside()));
        here()
    });
    (first, second.expect("the scope waits for its job"))
}

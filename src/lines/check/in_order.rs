//! Works on the items of a stream with several threads, and hands the results on in order.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex};
use std::thread;

struct Outlet<F, E> {
    consume: F,
    /// The number of the item whose turn it is.
    turn: u64,
    result: Result<(), E>,
}

/// Each thread takes an item, works on it, and waits for its turn to consume the result. So taking
/// and consuming overlap with the others' work, and no more items are in memory than threads.
pub(super) fn map<T, U, E: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: usize,
    work: impl Fn(T) -> U + Sync,
    consume: impl FnMut(U) -> Result<(), E> + Send,
) -> Result<(), E> {
    const SOUND: &str = "no thread has panicked";
    let inlet = Mutex::new((0..).zip(items));
    let (outlet, has_turned) =
        (Mutex::new(Outlet { consume, turn: 0, result: Ok(()) }), Condvar::new());
    let take = || inlet.lock().expect(SOUND).next();
    let run = || {
        while let Some((number, item)) = take() {
            let done = catch_unwind(AssertUnwindSafe(|| work(item)));
            let is_early = |outlet: &mut Outlet<_, _>| outlet.turn < number;
            let mut outlet =
                has_turned.wait_while(outlet.lock().expect(SOUND), is_early).expect(SOUND);
            outlet.turn += 1;
            has_turned.notify_all();
            // A panic has to poison the lock, or the other threads would wait for ever.
            let done = done.unwrap_or_else(|panic| resume_unwind(panic));
            if outlet.result.is_ok() {
                outlet.result = (outlet.consume)(done);
            }
            if outlet.result.is_err() {
                break;
            }
        }
    };
    thread::scope(|scope| {
        // Where a thread cannot be had, the others do its share.
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, run));
        run();
    });
    outlet.into_inner().expect(SOUND).result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_until_the_first_failure() {
        let mut seen = Vec::new();
        let slow_square = |n: u64| {
            (0..n % 7).for_each(|_| thread::yield_now());
            n * n
        };
        let result = map(0.., 4, slow_square, |square| {
            seen.push(square);
            if seen.len() < 500 { Ok(()) } else { Err("enough") }
        });
        assert_eq!(result, Err("enough"));
        assert!(seen.into_iter().eq((0..500).map(|n| n * n)));
    }
}

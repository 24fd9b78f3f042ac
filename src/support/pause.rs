//! Long work that can be done a piece at a time.
//!
//! Such work is an `async fn` that awaits [`pause`] between its pieces. It never waits for anything
//! else, so it needs no runtime: the compiler only keeps its place.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// Ends a piece.
pub async fn pause() {
    let mut has_paused = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

/// Does one more piece, and gives the result if that was the last.
pub fn advance<F: Future + ?Sized>(work: Pin<&mut F>) -> Option<F::Output> {
    match work.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => Some(result),
        Poll::Pending => None,
    }
}

/// Does all pieces.
///
/// ```
/// use antitb_support::pause::{advance, finish, pause};
///
/// let mut work = Box::pin(async {
///     pause().await;
///     pause().await;
///     7
/// });
/// assert_eq!(advance(work.as_mut()), None);
/// assert_eq!(finish(work), 7);
/// ```
pub fn finish<F: Future>(work: F) -> F::Output {
    let mut work = pin!(work);
    loop {
        if let Some(result) = advance(work.as_mut()) {
            return result;
        }
    }
}

//! Long work that can be done a piece at a time.
//!
//! Such work is an `async fn` that awaits [`pause`] between its pieces. Its caller decides when the
//! next piece is due, so it needs no runtime: the compiler only keeps its place.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::mpsc::{self, TryRecvError};
use std::task::{Context, Poll, Waker};

thread_local! {
    /// Whether this thread is in [`finish`], and so has nothing else to do between pieces.
    static IS_FINISHING: Cell<bool> = const { Cell::new(false) };
}

/// Ends a piece.
pub async fn pause() {
    let mut has_paused = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

/// Does a step that is too long for a piece and can't be cut up. Unless the caller is waiting for
/// the whole work anyway, a thread of its own does it while the pieces go by empty.
///
/// ```
/// use antitb_support::pause::{advance, aside, finish};
///
/// let here = || std::thread::current().id();
/// assert_eq!(finish(aside(here)), here());
/// let mut work = Box::pin(aside(here));
/// assert!(std::iter::repeat_with(|| advance(work.as_mut())).flatten().next() != Some(here()));
/// ```
pub async fn aside<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(step: F) -> T {
    let ((give, take), (answer, answers)) = (mpsc::channel::<F>(), mpsc::channel());
    let help = move || take.recv().map(|step| answer.send(step()).is_ok());
    if IS_FINISHING.get() || std::thread::Builder::new().spawn(help).is_err() {
        return step();
    }
    give.send(step).expect("the thread waits for it");
    loop {
        match answers.try_recv() {
            Err(TryRecvError::Empty) => pause().await,
            result => return result.expect("the step has panicked"),
        }
    }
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
    let (mut work, was_finishing) = (pin!(work), IS_FINISHING.replace(true));
    loop {
        if let Some(result) = advance(work.as_mut()) {
            IS_FINISHING.set(was_finishing);
            return result;
        }
    }
}

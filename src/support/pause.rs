//! Long work that can be done a piece at a time.
//!
//! Such work is an `async fn` that awaits [`pause`] between its pieces. Its caller decides when the
//! next piece is due, so it needs no runtime: the compiler only keeps its place.

use std::cell::Cell;
use std::future::poll_fn;
use std::mem::ManuallyDrop;
use std::pin::{Pin, pin};
use std::process;
use std::task::{Context, Poll, Waker};
use std::thread::{self, JoinHandle};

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
/// The step is lost, with all that it owns, if no thread can be started or if the process forks
/// meanwhile and this is the child.
///
/// ```
/// use antitb_support::pause::{advance, aside, finish};
///
/// let here = || std::thread::current().id();
/// assert_eq!(finish(aside(here)), Some(here()));
/// let mut work = Box::pin(aside(here));
/// let elsewhere = std::iter::repeat_with(|| advance(work.as_mut())).flatten().next().flatten();
/// assert!(elsewhere.is_some_and(|thread| thread != here()));
/// ```
pub async fn aside<T: Send + 'static>(step: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    if IS_FINISHING.get() {
        return Some(step());
    }
    let thread = Some(thread::Builder::new().spawn(step).ok()?);
    let mut helper = Helper { thread, process: process::id() };
    while !IS_FINISHING.get() && helper.is_running() {
        pause().await;
    }
    helper.join()
}

/// A thread that does not outlive the work that started it, since a library may be unloaded then.
struct Helper<T> {
    thread: Option<JoinHandle<T>>,
    /// A fork copies no thread but its own.
    process: u32,
}

impl<T> Helper<T> {
    fn is_running(&self) -> bool {
        self.process == process::id() && self.thread.as_ref().is_some_and(|own| !own.is_finished())
    }

    fn join(&mut self) -> Option<T> {
        let thread = ManuallyDrop::new(self.thread.take()?);
        (self.process == process::id()).then(|| ManuallyDrop::into_inner(thread).join().ok())?
    }
}

impl<T> Drop for Helper<T> {
    fn drop(&mut self) {
        self.join();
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

//! The threads on which the routes' work is done, so that quick requests need not wait for it.
//!
//! A job takes seconds. It yields to the API, and ends when nobody is waiting for it.

use std::convert::Infallible;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use antitb_routes::{App, Client, Job, JobKind, Refusal, Work};
use antitb_solve::engine::STACK_BYTES;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::Value;
use tokio::sync::{Semaphore, watch};

use super::responses;

/// The jobs of each [`JobKind`] that run at once, each on one thread. Others wait.
pub(super) const JOB_LANES: [usize; 2] = [4, 1];
/// A probe then gets nine tenths of a core that it shares with a job, and a busy machine still searches.
#[cfg(target_os = "linux")]
const NICENESS: i32 = 10;
/// Only a write shows that a client has gone, so a job without news sends an empty row this often.
const HEARTBEAT: Duration = Duration::from_millis(50);

pub(super) struct Lanes {
    pub(super) app: Arc<App>,
    look_ups: Arc<Semaphore>,
    jobs: [Arc<Semaphore>; 2],
}

struct Rows(watch::Sender<String>);

impl Client for Rows {
    fn tell(&self, row: &Value) {
        self.0.send_replace(format!("{row}\n"));
    }

    fn has_gone(&self) -> bool {
        self.0.is_closed()
    }
}

impl Lanes {
    /// So many look-ups run at once.
    pub(super) fn new(app: App, look_ups: usize) -> Lanes {
        let lanes = |count| Arc::new(Semaphore::new(count));
        Lanes { app: Arc::new(app), look_ups: lanes(look_ups), jobs: JOB_LANES.map(lanes) }
    }

    pub(super) async fn run(&self, work: Result<Work, Refusal>) -> Response {
        let look_up = match work {
            Err(refusal) => return responses::refuse(refusal),
            Ok(Work::Job(kind, job)) => return self.start(kind, job),
            Ok(Work::LookUp(look_up)) => look_up,
        };
        // The work holds its lane, and so a client that hangs up cannot pile up more of it.
        let (lane, app) = (Arc::clone(&self.look_ups).acquire_owned().await, Arc::clone(&self.app));
        let task = tokio::task::spawn_blocking(move || {
            let _lane = lane;
            responses::answer(look_up(&app))
        });
        task.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }

    /// Answers with a row of JSON for each piece of news.
    fn start(&self, kind: JobKind, job: Job) -> Response {
        let (sender, rows) = watch::channel(String::new());
        let (lanes, app) = (Arc::clone(&self.jobs[kind as usize]), Arc::clone(&self.app));
        tokio::spawn(async move {
            let lane = tokio::select! {
                lane = lanes.acquire_owned() => lane,
                () = sender.closed() => return,
            };
            // Without a thread the rows end with no answer, which the page reports.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                let _lane = lane;
                yield_to_other_threads();
                job.run(&app, &Rows(sender));
            });
        });
        let next_row = async |mut rows: watch::Receiver<String>| {
            let row = match tokio::time::timeout(HEARTBEAT, rows.changed()).await {
                Ok(Ok(())) => rows.borrow_and_update().clone(),
                Ok(Err(_)) => return None,
                Err(_) => "\n".into(),
            };
            Some((Ok::<_, Infallible>(row), rows))
        };
        let headers = [
            (CONTENT_TYPE, "application/x-ndjson"),
            (CACHE_CONTROL, "no-store"),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        (headers, Body::from_stream(stream::unfold(rows, next_row))).into_response()
    }
}

/// Only on Linux is the priority a thread's own, and elsewhere this would slow the whole server.
fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(NICENESS);
}

//! Work that takes seconds: it has threads and tables of its own, yields to the API, and ends when
//! nobody is waiting for it.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use antitb_solve::analysis::{Cache, Purpose, SolveError};
use antitb_solve::engine::STACK_BYTES;
use antitb_tables::Tablebase;
use axum::body::Body;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};

use super::reply::Refusal;

/// The jobs of each [`Kind`] that run at once, each on one thread. Others wait.
pub(super) const LANES: [usize; 2] = [4, 1];
/// A probe then gets nine tenths of a core that it shares with a job, and a busy machine still searches.
#[cfg(target_os = "linux")]
const NICENESS: i32 = 10;
/// Only a write shows that a client has gone, so a job without news sends an empty row this often.
const HEARTBEAT: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Search,
    /// It solves a table again, which takes much memory and cannot be cut short.
    Scan,
}

pub(super) struct Jobs {
    /// A job that is kept waiting must hold no lock that a probe needs.
    pub(super) tables: Tablebase,
    lanes: [Arc<Semaphore>; 2],
    /// A search finds in these what earlier ones have proved.
    caches: Mutex<Vec<Cache>>,
    cache_bytes: usize,
}

/// Whoever has asked for a job.
pub(super) struct Client(watch::Sender<String>);

impl Client {
    /// A row replaces those before it, and a slow client misses some. It always gets the last.
    pub(super) fn tell(&self, row: &Value) {
        self.0.send_replace(format!("{row}\n"));
    }

    pub(super) fn has_gone(&self) -> bool {
        self.0.is_closed()
    }
}

impl Jobs {
    /// The searches share `search_bytes`.
    pub(super) fn new(tables: Tablebase, search_bytes: usize) -> Jobs {
        Jobs {
            tables,
            cache_bytes: search_bytes / LANES[Kind::Search as usize],
            lanes: LANES.map(|lanes| Arc::new(Semaphore::new(lanes))),
            caches: Mutex::default(),
        }
    }

    pub(super) fn with_cache<T>(
        &self,
        search: impl FnOnce(&mut Cache) -> Result<T, SolveError>,
    ) -> Result<T, SolveError> {
        let caches = || self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = caches().pop();
        let mut cache = kept.map_or_else(|| Cache::new(Purpose::Study, self.cache_bytes), Ok)?;
        search(&mut cache).inspect(|_| caches().push(cache))
    }

    /// The bytes for a search that has no use for a cache, and so takes the place of one.
    pub(super) fn release_cache(&self) -> usize {
        self.caches.lock().unwrap_or_else(PoisonError::into_inner).pop();
        self.cache_bytes
    }

    /// Answers with a row of JSON for each piece of news. The last has `answer` or `error`.
    pub(super) fn start(
        &self,
        kind: Kind,
        work: impl FnOnce(&Client) -> Result<Value, Refusal> + Send + 'static,
    ) -> Response {
        let (sender, rows) = watch::channel(String::new());
        let lanes = Arc::clone(&self.lanes[kind as usize]);
        tokio::spawn(async move {
            let lane = tokio::select! {
                lane = lanes.acquire_owned() => lane,
                () = sender.closed() => return,
            };
            // Without a thread the rows end with no answer, which the page reports.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                let (_lane, client) = (lane, Client(sender));
                yield_to_other_threads();
                client.tell(&match work(&client) {
                    Ok(answer) => json!({"answer": answer}),
                    Err(refusal) => json!({"error": refusal.reason()}),
                });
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

//! The HTTP server: lichess's tablebase API, and the explorer.
//!
//! This is a part of `antitb`, and its interface may change in any release.

mod analysis;
mod assets;
mod connections;
mod explorer;
mod lichess;
mod material;
pub mod records;
mod reply;

use std::collections::HashSet;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use antitb_tables::{Error, Tablebase};
use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;

use reply::Refusal;

/// How soon a table that was missing or damaged is looked for again.
const REFRESH_PERIOD: Duration = Duration::from_secs(1);
/// Slow requests that run at once, for each core. They may wait for the disk.
const SLOW_LANES_PER_CORE: usize = 2;

/// A server that is listening, and answers once it runs.
pub struct Server {
    listener: TcpListener,
    stop: StopSignals,
    runtime: Runtime,
}

impl Server {
    pub fn bind(addresses: &[SocketAddr]) -> io::Result<Server> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let (listener, stop) = runtime.block_on(async {
            io::Result::Ok((TcpListener::bind(addresses).await?, StopSignals::new()?))
        })?;
        Ok(Server { listener, stop, runtime })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until Ctrl-C or a request to terminate. `report` hears once of each faulty file.
    pub fn run(self, tables: Tablebase, report: fn(&str)) {
        let Server { listener, stop, runtime } = self;
        let workers = runtime.metrics().num_workers();
        let lanes = SLOW_LANES_PER_CORE * workers;
        let capacity = connections::capacity(workers + lanes);
        let app = Arc::new(App {
            tables,
            slow_lanes: Arc::new(Semaphore::new(lanes)),
            reported: Mutex::default(),
            report,
        });
        let routes = Router::new()
            .merge(lichess::routes())
            .merge(explorer::routes())
            .merge(material::routes())
            .merge(assets::routes())
            .fallback(async || {
                Refusal::not_found("no such route: try /antichess?fen=, or / for the explorer")
            })
            .with_state(Arc::clone(&app));
        runtime.spawn(async move {
            loop {
                tokio::time::sleep(REFRESH_PERIOD).await;
                app.tables.refresh();
            }
        });
        runtime.block_on(connections::serve(listener, routes, capacity, stop.received()));
        runtime.shutdown_background();
    }
}

/// What the routes share.
struct App {
    tables: Tablebase,
    slow_lanes: Arc<Semaphore>,
    reported: Mutex<HashSet<String>>,
    report: fn(&str),
}

impl App {
    fn answer(&self, result: Result<impl Serialize, Error>) -> Result<Response, Refusal> {
        result.map(|body| reply::json(&body)).map_err(|error| self.refuse(&error))
    }

    /// Answers on a thread of its own, so that quick requests need not wait.
    async fn answer_slowly<T: Serialize>(
        self: Arc<App>,
        work: impl FnOnce(&App) -> Result<T, Error> + Send + 'static,
    ) -> Result<Response, Refusal> {
        // The work holds its lane, and so a client that hangs up cannot pile up more of it.
        let lane = Arc::clone(&self.slow_lanes).acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            let _lane = lane;
            self.answer(work(&self))
        });
        task.await.unwrap_or_else(|_| Ok(StatusCode::INTERNAL_SERVER_ERROR.into_response()))
    }

    /// Any web page may read the answers, so only the operator is told the paths of files.
    fn refuse(&self, error: &Error) -> Refusal {
        match error {
            Error::TooManyMen { .. } => Refusal::not_found(error),
            Error::Missing(file) => Refusal::not_found(format_args!(
                "table {0} is missing; build it in the server's folder with: antitb generate {0} --rules {1}",
                file.material, file.rules
            )),
            _ => {
                let message = error.to_string();
                let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
                if reported.insert(message.clone()) {
                    (self.report)(&message);
                }
                Refusal::server_fault("a table cannot be read; the server's log says which and why")
            }
        }
    }
}

/// Caught from the moment that the server listens, so that an early signal is not fatal.
struct StopSignals {
    #[cfg(unix)]
    signals: (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)]
    signals: (tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlClose),
}

impl StopSignals {
    #[cfg(unix)]
    fn new() -> io::Result<StopSignals> {
        use tokio::signal::unix::{SignalKind, signal};
        let signals = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(StopSignals { signals })
    }

    #[cfg(windows)]
    fn new() -> io::Result<StopSignals> {
        use tokio::signal::windows::{ctrl_c, ctrl_close};
        Ok(StopSignals { signals: (ctrl_c()?, ctrl_close()?) })
    }

    async fn received(self) {
        let (mut interrupt, mut terminate) = self.signals;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

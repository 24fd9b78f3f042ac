//! The HTTP server: lichess's tablebase API, and the explorer.
//!
//! This is a part of `antitb`, and its interface may change in any release.

mod app;
mod assets;
mod attempt;
mod caller;
mod connections;
mod exercise;
mod explanation;
mod game;
mod jobs;
mod lichess;
mod map;
mod material;
mod position;
pub mod records;
mod reply;
mod scan;
mod search;
mod signals;
mod zugzwangs;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::{get, post};
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use app::App;
pub use app::Settings;
use reply::Refusal;
use signals::StopSignals;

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

    /// Whether only this machine can connect.
    pub fn is_on_loopback(&self) -> bool {
        self.address().is_ok_and(|address| caller::is_loopback(address.ip()))
    }

    /// Serves until Ctrl-C or a request to terminate.
    pub fn run(self, settings: Settings) {
        let is_on_loopback = self.is_on_loopback();
        let Server { listener, stop, runtime } = self;
        let workers = runtime.metrics().num_workers();
        let lanes = SLOW_LANES_PER_CORE * workers;
        let capacity = connections::capacity(
            workers + lanes + jobs::LANES.iter().sum::<usize>() + settings.proofs.len(),
        );
        let app = Arc::new(App::new(settings, is_on_loopback, lanes));
        let routes = Router::new()
            .route("/explorer/analysis", get(search::analysis))
            .route("/explorer/attempt", get(attempt::attempt))
            .route("/explorer/cost", get(material::cost))
            .route("/explorer/exercise", get(exercise::exercise))
            .route("/explorer/game", post(game::game))
            .route("/explorer/lines", get(explanation::lines))
            .route("/explorer/map", get(map::map))
            .route("/explorer/position", get(position::position))
            .route("/explorer/puzzle", get(search::puzzle))
            .route("/explorer/quiet", get(material::quiet))
            .route("/explorer/review", get(search::review))
            .route("/explorer/stats", get(material::stats))
            .route("/explorer/tables", get(material::tables))
            .route("/explorer/zugzwangs", get(zugzwangs::zugzwangs))
            .route_layer(middleware::from_fn(caller::refuse_other_sites))
            .merge(lichess::routes())
            .merge(assets::routes())
            .fallback(async || {
                Refusal::not_found("no such route: try /antichess?fen=, or / for the explorer")
            })
            .with_state(Arc::clone(&app));
        runtime.spawn(async move {
            loop {
                tokio::time::sleep(REFRESH_PERIOD).await;
                app.tables.refresh();
                app.jobs.tables.refresh();
            }
        });
        runtime.block_on(connections::serve(listener, routes, capacity, stop.received()));
        runtime.shutdown_background();
    }
}

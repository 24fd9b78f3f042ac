//! The HTTP server: lichess's tablebase API, and the explorer.
//!
//! This is a part of `antitb`, and its interface may change in any release.

mod assets;
mod caller;
mod connections;
mod cost;
mod explorer;
mod first_tables;
mod lanes;
mod lichess;
mod quiet;
mod responses;
mod scan;
mod signals;
mod zugzwangs;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use antitb_routes::{App, JobKind, Refusal, Settings};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

pub use caller::Allowances;
use caller::Policy;
use lanes::{JOB_LANES, Lanes};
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
    pub fn run(self, settings: Settings, allowed: Allowances) {
        let policy = Policy { is_on_loopback: self.is_on_loopback(), allowed };
        let Server { listener, stop, runtime } = self;
        let workers = runtime.metrics().num_workers();
        let look_ups = SLOW_LANES_PER_CORE * workers;
        let capacity = connections::capacity(
            workers + look_ups + JOB_LANES.iter().sum::<usize>() + settings.proofs.len(),
        );
        let app = App::new(settings, JOB_LANES[JobKind::Search as usize]);
        let lanes = Arc::new(Lanes::new(app, look_ups));
        let no_route = "no such route: try /antichess?fen=, or / for the explorer";
        let routes = explorer::routes(policy)
            .merge(lichess::routes())
            .merge(assets::routes())
            .fallback(async move || responses::refuse(Refusal::not_found(no_route)))
            .with_state(Arc::clone(&lanes));
        runtime.spawn(async move {
            loop {
                tokio::time::sleep(REFRESH_PERIOD).await;
                lanes.app.refresh();
            }
        });
        runtime.block_on(connections::serve(listener, routes, capacity, stop.received()));
        runtime.shutdown_background();
    }
}

//! What the routes share, and the ways in which they answer.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use antitb_proof::Proof;
use antitb_rules::{MAX_MEN, Rules};
use antitb_solve::analysis::{Analyser, SolveError};
use antitb_solve::book::Book;
use antitb_solve::memory::MemoryBudget;
use antitb_tables::{Error, Tablebase};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::jobs::{Client, Jobs, Kind};
use super::reply::{self, Refusal};

/// About the files of a five-man table, and the four-man ones that it leads to.
const MOST_JOB_TABLE_BYTES: usize = 64 << 20;

/// What a server answers from.
pub struct Settings {
    pub folder: PathBuf,
    pub rules: Rules,
    pub memory: MemoryBudget,
    pub proofs: Vec<Proof>,
    pub books: Vec<Book>,
    /// The longest search for the explorer, whoever asks. Without it only the machine's own users
    /// get searches.
    pub search_time: Option<Duration>,
    /// Hears once of each faulty file.
    pub report: fn(&str),
}

pub(super) struct App {
    pub(super) tables: Tablebase,
    pub(super) proofs: Vec<Proof>,
    pub(super) books: Vec<Book>,
    pub(super) search_time: Option<Duration>,
    /// Only this machine can connect.
    pub(super) is_on_loopback: bool,
    pub(super) jobs: Jobs,
    slow_lanes: Arc<Semaphore>,
    reported: Mutex<HashSet<String>>,
    report: fn(&str),
}

impl App {
    /// So many slow requests run at once.
    pub(super) fn new(settings: Settings, is_on_loopback: bool, slow_lanes: usize) -> App {
        let Settings { folder, rules, mut memory, proofs, books, search_time, report } = settings;
        let for_jobs = (memory.tables / 2).min(MOST_JOB_TABLE_BYTES);
        memory.tables -= for_jobs;
        App {
            jobs: Jobs::new(Tablebase::open(&folder, rules).within(for_jobs), memory.search),
            tables: memory.open(&folder, rules, &proofs),
            proofs,
            books,
            search_time,
            is_on_loopback,
            slow_lanes: Arc::new(Semaphore::new(slow_lanes)),
            reported: Mutex::default(),
            report,
        }
    }

    /// For look-ups. Listing the folder for its largest table would take longer than the probes.
    pub(super) fn analyser(&self) -> Analyser<'_> {
        Analyser::with_tables_of(&self.tables, MAX_MEN as u32)
            .proofs(&self.proofs)
            .books(&self.books)
    }

    /// Answers with a row of JSON for each piece of news, as [`Jobs::start`] does.
    pub(super) fn start_job(
        self: Arc<App>,
        kind: Kind,
        work: impl FnOnce(&App, &Client) -> Result<Value, Refusal> + Send + 'static,
    ) -> Response {
        let app = Arc::clone(&self);
        self.jobs.start(kind, move |client| {
            let answer = work(&app, client);
            app.report_proof_faults();
            answer
        })
    }

    pub(super) fn answer(
        &self,
        result: Result<impl Serialize, impl Into<SolveError>>,
    ) -> Result<Response, Refusal> {
        result.map(|body| reply::json(&body)).map_err(|error| self.refuse(error))
    }

    pub(super) async fn answer_slowly<T: Serialize, E: Into<SolveError>>(
        self: Arc<App>,
        work: impl FnOnce(&App) -> Result<T, E> + Send + 'static,
    ) -> Result<Response, Refusal> {
        self.work_slowly(|app| app.answer(work(app))).await
    }

    /// Works on a thread of its own, so that quick requests need not wait.
    pub(super) async fn work_slowly(
        self: Arc<App>,
        work: impl FnOnce(&App) -> Result<Response, Refusal> + Send + 'static,
    ) -> Result<Response, Refusal> {
        // The work holds its lane, and so a client that hangs up cannot pile up more of it.
        let lane = Arc::clone(&self.slow_lanes).acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            let _lane = lane;
            work(&self)
        });
        task.await.unwrap_or_else(|_| Ok(StatusCode::INTERNAL_SERVER_ERROR.into_response()))
    }

    /// Any web page may read the API's answers, so only the operator is told the paths of files.
    pub(super) fn refuse(&self, error: impl Into<SolveError>) -> Refusal {
        match error.into() {
            SolveError::Table(error @ Error::TooManyMen { .. }) => Refusal::not_found(error),
            SolveError::Table(Error::Missing(file)) => Refusal::not_found(format_args!(
                "table {0} is missing; build it in the server's folder with: antitb generate {0} --rules {1}",
                file.material, file.rules
            )),
            SolveError::Table(Error::DoesNotFit { what, resource, .. }) => {
                Refusal::not_found(format_args!("{what} needs more {resource} than the server has"))
            }
            error @ SolveError::Memory(_) => Refusal::server_fault(error),
            error => {
                self.report_once(error);
                Refusal::server_fault("a table cannot be read; the server's log says which and why")
            }
        }
    }

    /// A damaged part of a proof costs only its answers.
    pub(super) fn report_proof_faults(&self) {
        self.proofs.iter().filter_map(Proof::take_fault).for_each(|fault| self.report_once(fault));
    }

    fn report_once(&self, fault: impl Display) {
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        if reported.insert(fault.to_string()) {
            (self.report)(&fault.to_string());
        }
    }
}

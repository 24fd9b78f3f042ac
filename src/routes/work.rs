//! What is left to do once a request has been read.

use antitb_solve::analysis::SolveError;
use serde::Serialize;
use serde_json::{Value, json};

use super::app::App;
use super::reply::{self, Refusal};

type LookUp = dyn FnOnce(&App) -> Result<Vec<u8>, Refusal> + Send;
type Steps = dyn FnOnce(&App, &dyn Client) -> Result<Value, Refusal> + Send;

pub enum Work {
    /// It takes a moment, and gives JSON.
    LookUp(Box<LookUp>),
    Job(JobKind, Job),
}

#[derive(Clone, Copy)]
pub enum JobKind {
    Search,
    /// It solves a table, which takes much memory and cannot be cut short.
    Solve,
}

/// Work that takes seconds, and tells of its progress.
pub struct Job(Box<Steps>);

/// Whoever has asked for a job.
pub trait Client: Sync {
    /// A row replaces those before it, and a slow client may miss some. It always gets the last.
    fn tell(&self, row: &Value);

    fn has_gone(&self) -> bool;
}

impl Work {
    pub fn look_up<T: Serialize, E: Into<SolveError>>(
        answer: impl FnOnce(&App) -> Result<T, E> + Send + 'static,
    ) -> Work {
        Work::LookUp(Box::new(|app| reply::json(&answer(app).map_err(|error| app.refuse(error))?)))
    }

    pub fn job(
        kind: JobKind,
        steps: impl FnOnce(&App, &dyn Client) -> Result<Value, Refusal> + Send + 'static,
    ) -> Work {
        Work::Job(kind, Job(Box::new(steps)))
    }
}

impl Job {
    /// The last row that the client is told has `answer` or `error`.
    pub fn run(self, app: &App, client: &dyn Client) {
        let result = self.0(app, client);
        app.report_proof_faults();
        client.tell(&match result {
            Ok(answer) => json!({"answer": answer}),
            Err(refusal) => json!({"error": refusal.reason}),
        });
    }
}

//! Analysing positions of any size.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use antitb::{Analyser, Basis, Outcome, Position, ProofError, SolveError};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::tablebase::{TableError, exception};

/// How often a search looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

/// What is known or guessed of a position.
#[pyclass(frozen, get_all, module = "antitb")]
pub struct Analysis {
    /// "white", "black" or "draw" where that is proved, and else None.
    outcome: Option<&'static str>,
    /// What has proved it: "end", "tables", "proof", "book" or "search".
    by: Option<&'static str>,
    /// White's expected points, from 0 to 1. An estimate is from 0.01 to 0.99.
    score: f32,
    /// The play that is expected, in UCI notation. That of a win runs to the end of the game,
    /// unless it comes to a table that is missing.
    line: Vec<String>,
    /// A win ends the game within so many plies, where that is known.
    plies: Option<u32>,
    /// Whether it is proved that there is no quicker win than that.
    plies_exact: bool,
    /// The legal moves, best first for the side to move.
    moves: Vec<Candidate>,
}

/// A legal move, with the outcome and the score after it.
#[pyclass(frozen, get_all, module = "antitb")]
#[derive(Clone)]
pub struct Candidate {
    uci: String,
    outcome: Option<&'static str>,
    score: f32,
    /// Whether a book has this move. Unless there is an outcome, its line is open.
    is_book_move: bool,
}

fn literal(name: Option<&str>) -> String {
    name.map_or("None".into(), |name| format!("'{name}'"))
}

#[pymethods]
impl Analysis {
    fn __repr__(&self) -> String {
        let (outcome, by, line) = (literal(self.outcome), literal(self.by), self.line.join(" "));
        format!("<Analysis outcome={outcome} by={by} score={:.3} line='{line}'>", self.score)
    }
}

#[pymethods]
impl Candidate {
    fn __repr__(&self) -> String {
        format!(
            "<Candidate {} outcome={} score={:.3}>",
            self.uci,
            literal(self.outcome),
            self.score
        )
    }
}

impl From<antitb::Analysis> for Analysis {
    fn from(analysis: antitb::Analysis) -> Analysis {
        let candidate = |m: &antitb::Candidate| Candidate {
            uci: m.mv.to_string(),
            outcome: m.outcome.map(Outcome::name),
            score: m.score,
            is_book_move: m.is_book_move,
        };
        Analysis {
            outcome: analysis.outcome.map(Outcome::name),
            by: analysis.by.map(Basis::name),
            score: analysis.score,
            line: analysis.line.iter().map(ToString::to_string).collect(),
            plies: analysis.plies,
            plies_exact: analysis.plies_exact,
            moves: analysis.moves.iter().map(candidate).collect(),
        }
    }
}

/// Searches on another thread, so that this one can hear Ctrl-C.
pub fn run(
    py: Python,
    analyser: Analyser,
    position: &Position,
    history: &[Position],
) -> PyResult<Analysis> {
    let (stop, (sender, receiver)) = (&AtomicBool::new(false), mpsc::channel());
    let search = move || _ = sender.send(analyser.stop(stop).analyse(position, history));
    let found = py.detach(move || {
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, search)?;
            loop {
                match receiver.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals())
                            .inspect_err(|_| stop.store(true, Relaxed))?;
                    }
                    found => return PyResult::Ok(found.expect("the search has not panicked")),
                }
            }
        })
    })?;
    found.map(Analysis::from).map_err(|error| match error {
        SolveError::Table(error) => exception(error),
        SolveError::Memory(_) => PyMemoryError::new_err(error.to_string()),
        SolveError::Proof(ProofError::WrongRules { .. }) => {
            PyValueError::new_err(error.to_string())
        }
        _ => TableError::new_err(error.to_string()),
    })
}

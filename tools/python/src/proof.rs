//! Proved opening moves.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::board;
use crate::tablebase::TableError;

/// Proved wins, from a file that `antitb solve` wrote.
#[pyclass(frozen, module = "antitb")]
pub struct Proof(pub antitb::Proof);

#[pymethods]
impl Proof {
    #[new]
    fn new(py: Python, path: PathBuf) -> PyResult<Proof> {
        // Python's own error for a file that is not there.
        py.import("os")?.call_method1("stat", (&path,))?;
        antitb::Proof::open(path).map(Proof).map_err(|error| TableError::new_err(error.to_string()))
    }

    /// The built-in 1.e3 repertoire.
    #[staticmethod]
    fn repertoire() -> Proof {
        Proof(antitb::Proof::repertoire())
    }

    /// "lichess" or "fics".
    #[getter]
    fn rules(&self) -> String {
        self.0.rules().to_string()
    }

    /// The move, in UCI notation, that is proved to win at the board's clock, or None.
    fn winning_move(&self, board: &Bound<PyAny>) -> PyResult<Option<String>> {
        let position = board::position(board, self.0.rules())?;
        let found = board.py().detach(|| self.0.try_winning_move(&position));
        Ok(found.map_err(|error| TableError::new_err(error.to_string()))?.map(|mv| mv.to_string()))
    }
}

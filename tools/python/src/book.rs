//! Opening lines that are proved or still open.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::board;
use crate::tablebase::TableError;

/// Opening lines, from a file that `antitb solve --book` wrote.
#[pyclass(frozen, module = "antitb")]
pub struct Book(pub antitb::Book);

#[pymethods]
impl Book {
    #[new]
    fn new(py: Python, path: PathBuf) -> PyResult<Book> {
        // Python's own error for a file that is not there.
        py.import("os")?.call_method1("stat", (&path,))?;
        antitb::Book::open(path).map(Book).map_err(|error| TableError::new_err(error.to_string()))
    }

    /// The built-in book of the hard replies to 1.e3.
    #[staticmethod]
    fn repertoire() -> Book {
        Book(antitb::Book::repertoire())
    }

    /// "lichess" or "fics".
    #[getter]
    fn rules(&self) -> String {
        self.0.rules().to_string()
    }

    /// "white" or "black" if the book has proved that side's win at the board's clock, or None.
    fn winner(&self, board: &Bound<PyAny>) -> PyResult<Option<&'static str>> {
        Ok(self.0.winner(&board::position(board, self.0.rules())?).map(antitb::Color::name))
    }

    /// The book's move in UCI notation, or None. It is proved to win only where `winner` says so.
    fn best_move(&self, board: &Bound<PyAny>) -> PyResult<Option<String>> {
        Ok(self.0.best_move(&board::position(board, self.0.rules())?).map(|mv| mv.to_string()))
    }
}

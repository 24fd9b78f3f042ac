//! Opening and probing tables, with the names and errors of `chess.syzygy`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use antitb::{Analyser, Error, Position, Rules};
use pyo3::exceptions::{PyKeyError, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{IntoPyObjectExt, create_exception};

use crate::analysis::{self, Analysis};
use crate::board;
use crate::book::Book;
use crate::proof::Proof;
use crate::table::{self, Stats};

create_exception!(antitb, MissingTableError, PyKeyError, "A table is not in the directory.");
create_exception!(antitb, TableError, PyOSError, "A table or proof is damaged or unreadable.");

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Missing(_) => MissingTableError::new_err(error.to_string()),
        Error::TooManyMen { .. } | Error::TooLargeFor { .. } => {
            PyKeyError::new_err(error.to_string())
        }
        _ => TableError::new_err(error.to_string()),
    }
}

/// Opens a directory of tables; files are read when first needed.
///
/// The rules are "lichess" unless `rules` or `VariantBoard` says otherwise. `memory` is the bytes
/// that tables unpacked for speed may take. `max_fds` has no effect, since at most 32 files stay open.
///
/// If a file is overwritten or cut short while in use, each answer is right or an error. Only files
/// that are write-protected against this process are mapped; others are read and checked.
#[pyfunction]
#[pyo3(signature = (directory, *, rules=None, memory=None, max_fds=None, VariantBoard=None))]
#[allow(non_snake_case, unused_variables)]
pub fn open_tablebase(
    py: Python,
    directory: PathBuf,
    rules: Option<&str>,
    memory: Option<usize>,
    max_fds: Option<usize>,
    VariantBoard: Option<&Bound<PyAny>>,
) -> PyResult<Tablebase> {
    let named: Option<Rules> = rules.map(str::parse).transpose().map_err(PyValueError::new_err)?;
    let implied = VariantBoard.map(board::variant).transpose()?.map(|(rules, _)| rules);
    if named.zip(implied).is_some_and(|(named, implied)| named != implied) {
        return Err(PyValueError::new_err("rules and VariantBoard name different rules"));
    }
    // Python's own error for a directory that is not there, and proof against a later chdir.
    py.import("os")?.call_method1("listdir", (&directory,))?;
    let directory = std::path::absolute(directory)?;
    let mut tables = antitb::Tablebase::open(directory, named.or(implied).unwrap_or_default());
    if let Some(bytes) = memory {
        tables = tables.with_memory(bytes);
    }
    Ok(Tablebase { rules: tables.rules(), tables: Mutex::new(Some(Arc::new(tables))) })
}

/// A directory of tables. Threads may share it. All values are for the side to move.
#[pyclass(frozen, module = "antitb")]
pub struct Tablebase {
    /// A probe holds its own reference, so closing never waits for one.
    tables: Mutex<Option<Arc<antitb::Tablebase>>>,
    rules: Rules,
}

impl Tablebase {
    fn slot(&self) -> MutexGuard<'_, Option<Arc<antitb::Tablebase>>> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn opened(&self) -> PyResult<Arc<antitb::Tablebase>> {
        self.slot().clone().ok_or_else(|| PyValueError::new_err("the tablebase is closed"))
    }

    /// The positions that are given, or else the board's own earlier ones.
    fn history(
        &self,
        board: &Bound<PyAny>,
        given: Option<&Bound<PyAny>>,
    ) -> PyResult<Vec<Position>> {
        let read = |board: &Bound<PyAny>| board::position(board, self.rules);
        match given {
            Some(text) if text.is_instance_of::<PyString>() => {
                Err(PyTypeError::new_err("history is a list of positions, not one FEN"))
            }
            Some(boards) => boards.try_iter()?.map(|board| read(&board?)).collect(),
            None => board::history(board, read(board)?.clock(), self.rules),
        }
    }

    /// Runs a probe that may be slow, and lets other Python threads run meanwhile.
    fn detached<T: Send>(
        &self,
        board: &Bound<PyAny>,
        probe: impl FnOnce(&antitb::Tablebase, &Position) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let (tables, position) = (self.opened()?, board::position(board, self.rules)?);
        board.py().detach(|| probe(&tables, &position)).map_err(exception)
    }
}

fn or_default(py: Python, found: PyResult<i32>, default: Option<Py<PyAny>>) -> PyResult<Py<PyAny>> {
    match found {
        Err(error) if error.is_instance_of::<PyKeyError>(py) => default.into_py_any(py),
        found => found?.into_py_any(py),
    }
}

#[pymethods]
impl Tablebase {
    /// "lichess" or "fics".
    #[getter]
    fn rules(&self) -> String {
        self.rules.to_string()
    }

    /// The result at clock 0: 2 for a win, 0 for a draw and -2 for a loss, or 1 and -1 where the
    /// fifty-move rule saves the loser. Raises KeyError if no table covers the position.
    fn probe_wdl(&self, board: &Bound<PyAny>) -> PyResult<i32> {
        let position = board::position(board, self.rules)?;
        Ok(self.opened()?.wdl(&position).map_err(exception)? as i32)
    }

    /// The exact plies to the next capture, pawn move or end of the game: positive for a win,
    /// negative for a loss, and 0 for a draw or a finished game.
    fn probe_dtz(&self, board: &Bound<PyAny>) -> PyResult<i32> {
        Ok(self.detached(board, antitb::Tablebase::value)?.dtz)
    }

    /// The depth to win: the plies to the end of the game, with the sign of probe_dtz. It ignores
    /// the fifty-move rule. Raises KeyError without the table's optional DTW file.
    fn probe_dtw(&self, board: &Bound<PyAny>) -> PyResult<i32> {
        self.detached(board, antitb::Tablebase::dtw_or_missing)
    }

    /// Like probe_wdl, but at the board's own clock.
    fn probe_category(&self, board: &Bound<PyAny>) -> PyResult<i32> {
        Ok(self.detached(board, antitb::Tablebase::category)? as i32)
    }

    /// Like probe_wdl, but gives `default` in place of a KeyError.
    #[pyo3(signature = (board, default=None))]
    fn get_wdl(&self, board: &Bound<PyAny>, default: Option<Py<PyAny>>) -> PyResult<Py<PyAny>> {
        or_default(board.py(), self.probe_wdl(board), default)
    }

    /// Like probe_dtz, but gives `default` in place of a KeyError.
    #[pyo3(signature = (board, default=None))]
    fn get_dtz(&self, board: &Bound<PyAny>, default: Option<Py<PyAny>>) -> PyResult<Py<PyAny>> {
        or_default(board.py(), self.probe_dtz(board), default)
    }

    /// Like probe_dtw, but gives `default` in place of a KeyError.
    #[pyo3(signature = (board, default=None))]
    fn get_dtw(&self, board: &Bound<PyAny>, default: Option<Py<PyAny>>) -> PyResult<Py<PyAny>> {
        or_default(board.py(), self.probe_dtw(board), default)
    }

    /// Every legal move, best first, under the fifty-move rule and threefold repetition. With DTW
    /// files the first is the quickest win that is sure to be in time, or the longest defence.
    ///
    /// `history` holds the earlier positions, oldest first. By default it is the board's own.
    #[pyo3(signature = (board, history=None))]
    fn root_moves(
        &self,
        board: &Bound<PyAny>,
        history: Option<&Bound<PyAny>>,
    ) -> PyResult<Vec<RootMove>> {
        let history = self.history(board, history)?;
        let moves =
            self.detached(board, |tables, position| tables.root_moves(position, &history))?;
        Ok(moves.into_iter().map(RootMove::from).collect())
    }

    /// Best play for both sides to the end of the game, in UCI notation.
    fn best_line(&self, board: &Bound<PyAny>) -> PyResult<Vec<String>> {
        let line = self.detached(board, antitb::Tablebase::best_line)?;
        Ok(line.iter().map(ToString::to_string).collect())
    }

    /// Finds out who wins any position, or else who stands better: from the tables, from `proofs`
    /// and `books`, and by a search of up to `time` seconds. A missing table is searched through.
    ///
    /// `history` is as for root_moves. By default `proofs` and `books` are the built-in ones, and the search
    /// has 256 MiB of `memory`.
    #[pyo3(signature = (board, history=None, *, time=1.0, proofs=None, books=None, threads=1, memory=None))]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn analyse(
        &self,
        board: &Bound<PyAny>,
        history: Option<&Bound<PyAny>>,
        time: f64,
        proofs: Option<Vec<PyRef<Proof>>>,
        books: Option<Vec<PyRef<Book>>>,
        threads: usize,
        memory: Option<usize>,
    ) -> PyResult<Analysis> {
        let (tables, position) = (self.opened()?, board::position(board, self.rules)?);
        let time = Duration::try_from_secs_f64(time)
            .map_err(|error| PyValueError::new_err(format!("time: {error}")))?;
        let proofs = match proofs {
            Some(proofs) => proofs.iter().map(|proof| proof.0.clone()).collect(),
            None => Vec::from_iter(antitb::Proof::repertoire_under(self.rules)),
        };
        let books = match books {
            Some(books) => books.iter().map(|book| book.0.clone()).collect(),
            None => Vec::from_iter(antitb::Book::repertoire_under(self.rules)),
        };
        let analyser =
            Analyser::new(&tables).proofs(&proofs).books(&books).time(time).threads(threads);
        let analyser = memory.into_iter().fold(analyser, Analyser::memory);
        analysis::run(board.py(), analyser, &position, &self.history(board, history)?)
    }

    /// The counts of a table such as "KRvN".
    fn stats(&self, material: &str) -> PyResult<Stats> {
        self.opened()?.stats(table::material(material)?).map(Stats::from).map_err(exception)
    }

    /// Unpacks a table such as "KRvN" now, which spares later probes the work. It gives False if the
    /// memory budget has no room for it.
    fn preload(&self, py: Python, material: &str) -> PyResult<bool> {
        let (tables, material) = (self.opened()?, table::material(material)?);
        py.detach(|| tables.preload(material)).map_err(exception)
    }

    /// The names of the tables in the directory. Those that were missing or damaged are tried
    /// again after this.
    fn tables(&self) -> PyResult<Vec<String>> {
        let tables = self.opened()?;
        tables.refresh();
        Ok(tables.tables().map_err(exception)?.iter().map(ToString::to_string).collect())
    }

    /// The most men up to which every table has a WDL file in the directory, or 0.
    fn complete_men(&self) -> PyResult<usize> {
        self.opened()?.complete_men().map_err(exception)
    }

    /// Releases the files and the memory.
    fn close(&self) {
        self.slot().take();
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (_kind, _error, _traceback, /))]
    fn __exit__(&self, _kind: Py<PyAny>, _error: Py<PyAny>, _traceback: Py<PyAny>) {
        self.close();
    }
}

/// A legal move with its result for the side that plays it.
#[pyclass(frozen, get_all, eq, hash, module = "antitb")]
#[derive(PartialEq, Hash)]
pub struct RootMove {
    /// The move in UCI notation.
    uci: String,
    /// From -2 to 2, at the game's clock. It is 0 where repetition saves the loser.
    category: i32,
    /// As from probe_dtz, this move included.
    dtz: i32,
    /// As from get_dtw, this move included.
    dtw: Option<i32>,
    /// False if the search for a saving repetition was cut short, so that this may yet be a draw.
    certain: bool,
}

impl From<antitb::RootMove> for RootMove {
    fn from(root: antitb::RootMove) -> RootMove {
        let antitb::RootMove { dtz, dtw, certain, .. } = root;
        RootMove { uci: root.mv.to_string(), category: root.category as i32, dtz, dtw, certain }
    }
}

#[pymethods]
impl RootMove {
    fn __repr__(&self) -> String {
        let RootMove { uci, category, dtz, .. } = self;
        let certain = if self.certain { "True" } else { "False" };
        let dtw = self.dtw.map_or(String::new(), |dtw| format!(", dtw={dtw}"));
        format!("RootMove(uci='{uci}', category={category}, dtz={dtz}{dtw}, certain={certain})")
    }
}

//! Whole tables: their names, their counts, and building them.

use std::path::PathBuf;

use antitb::{Generator, Material, MaterialError, Rules};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::tablebase::exception;

/// `Material::all` stops here without a word.
const MAX_MEN: usize = 7;

pub fn material(name: &str) -> PyResult<Material> {
    name.parse().map_err(|error: MaterialError| PyValueError::new_err(error.to_string()))
}

/// Builds the tables that are named, such as "KRvN", all of up to `men` men, and all that they
/// depend on. Those that the directory has are kept. `dtw` adds the depth to win.
///
/// `threads` is one for each core by default, and `memory` is in bytes. Ctrl-C takes effect once it
/// returns; a process that is killed goes on where it stopped.
#[pyfunction]
#[pyo3(signature = (directory, *materials, men=None, rules="lichess", dtw=false, threads=None, memory=None))]
#[allow(clippy::too_many_arguments)]
pub fn generate(
    py: Python,
    directory: PathBuf,
    materials: Vec<String>,
    men: Option<usize>,
    rules: &str,
    dtw: bool,
    threads: Option<usize>,
    memory: Option<u64>,
) -> PyResult<()> {
    let mut wanted = materials.iter().map(|name| material(name)).collect::<PyResult<Vec<_>>>()?;
    match men {
        Some(men @ 2..=MAX_MEN) => wanted.extend(Material::all(men)),
        Some(_) => return Err(PyValueError::new_err(format!("men is from 2 to {MAX_MEN}"))),
        None if wanted.is_empty() => {
            return Err(PyValueError::new_err("name a table, or give men"));
        }
        None => {}
    }
    let rules: Rules = rules.parse().map_err(PyValueError::new_err)?;
    let generator = Generator::new(directory, rules).dtw(dtw);
    let generator = threads.into_iter().fold(generator, Generator::threads);
    let generator = memory.into_iter().fold(generator, Generator::memory);
    py.detach(|| generator.plan(&wanted)?.run(|_| {})).map_err(|error| match error {
        antitb::Error::TooManyMen { .. } | antitb::Error::TooLargeFor { .. } => {
            PyValueError::new_err(error.to_string())
        }
        error => exception(error),
    })
}

/// The counts of a table: every placement on the full board, White with the men before the `v`.
#[pyclass(frozen, get_all, module = "antitb")]
pub struct Stats {
    /// With White to move.
    white: SideStats,
    /// With Black to move.
    black: SideStats,
    /// The placements without a capture in which each side would do better to pass.
    zugzwangs: u64,
    wdl_bytes: u64,
    /// 0 without that file.
    dtz_bytes: u64,
    /// 0 without that file.
    dtw_bytes: u64,
}

/// The positions with one side to move, by their results at clock 0.
#[pyclass(frozen, get_all, module = "antitb")]
#[derive(Clone)]
pub struct SideStats {
    win: u64,
    cursed_win: u64,
    draw: u64,
    blessed_loss: u64,
    loss: u64,
    /// The largest distance to zeroing.
    max_dtz: u32,
    /// The FEN of a win with the largest distance, if there is a win.
    longest_win: Option<String>,
}

impl From<antitb::Stats> for Stats {
    fn from(stats: antitb::Stats) -> Stats {
        let antitb::Stats { white, black, zugzwangs, wdl_bytes, dtz_bytes, dtw_bytes, .. } = stats;
        let [white, black] = [white, black].map(|side| {
            let antitb::SideStats { win, cursed_win, draw, blessed_loss, loss, max_dtz, .. } = side;
            let longest_win = side.longest_win.map(|(position, _)| position.to_string());
            SideStats { win, cursed_win, draw, blessed_loss, loss, max_dtz, longest_win }
        });
        Stats { white, black, zugzwangs, wdl_bytes, dtz_bytes, dtw_bytes }
    }
}

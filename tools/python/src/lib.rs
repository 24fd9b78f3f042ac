//! The Python module. Its types are declared in `antitb.pyi`.

mod board;
mod proof;
mod tablebase;

/// Antichess endgame tablebases, for python-chess boards and plain FENs.
#[pyo3::pymodule(name = "antitb")]
mod module {
    #[pymodule_export]
    use super::proof::Proof;
    #[pymodule_export]
    use super::tablebase::{MissingTableError, RootMove, TableError, Tablebase, open_tablebase};
}

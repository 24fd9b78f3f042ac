//! The Python module. Its types are declared in `antitb.pyi`.

mod analysis;
mod board;
mod book;
mod proof;
mod table;
mod tablebase;

/// Antichess endgame tablebases, for python-chess boards and plain FENs.
#[pyo3::pymodule(name = "antitb")]
mod module {
    #[pymodule_export]
    use super::analysis::{Analysis, Candidate};
    #[pymodule_export]
    use super::book::Book;
    #[pymodule_export]
    use super::proof::Proof;
    #[pymodule_export]
    use super::table::{SideStats, Stats, generate};
    #[pymodule_export]
    use super::tablebase::{MissingTableError, RootMove, TableError, Tablebase, open_tablebase};
}

//! The errors that end the check of a table.

use antitb_tables::Error;

/// Why a table could not be checked.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error(transparent)]
    Table(#[from] Error),
    #[error("cannot compare with Syzygy: {0}")]
    NotInSyzygy(String),
    #[error("cannot read Syzygy's files: {0}")]
    Syzygy(String),
}

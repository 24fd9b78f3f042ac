//! The user's own folder of tables, which the explorer fills for someone with no command line.

use std::path::{Path, PathBuf};

use antitb_rules::Rules;
use antitb_tables::Tablebase;

/// Where the system keeps this user's data for antitb.
pub(super) fn root() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("antitb"))
}

/// Its tables follow the default rules.
pub(super) fn tables() -> Option<PathBuf> {
    Some(root()?.join("tables"))
}

/// A folder that cannot be read counts as having some, so that its fault is reported.
pub(super) fn has_tables(folder: &Path) -> bool {
    !Tablebase::open(folder, Rules::default()).tables().is_ok_and(|tables| tables.is_empty())
}

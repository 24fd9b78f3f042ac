//! What the engine tells its front end while it thinks.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use antitb_rules::Move;

/// One finished depth of the search.
pub struct Iteration {
    pub depth: u32,
    pub score: i32,
    pub nodes: u64,
    pub table_hits: u64,
    pub time: Duration,
    pub line: Vec<Move>,
}

/// Its methods are called from any thread.
pub trait Listener: Sync {
    fn searched(&self, iteration: &Iteration);
    /// The solver has shown that the search's choice loses.
    fn refuted(&self, mv: Move);
    /// Something has failed, and play goes on without it.
    fn failed(&self, fault: &dyn Display);
    fn found_no_tables(&self, folder: &Path);
}

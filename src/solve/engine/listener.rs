//! What the engine tells its front end while it thinks.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use antitb_rules::Move;

/// How the search stands.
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
    /// Something has failed, and play goes on without it.
    fn failed(&self, fault: &dyn Display);
    fn found_no_tables(&self, folder: &Path);
}

/// Passes on only what has gone wrong.
pub(super) struct Faults<'a>(pub(super) &'a dyn Listener);

impl Listener for Faults<'_> {
    fn searched(&self, _: &Iteration) {}

    fn failed(&self, fault: &dyn Display) {
        self.0.failed(fault);
    }

    fn found_no_tables(&self, folder: &Path) {
        self.0.found_no_tables(folder);
    }
}

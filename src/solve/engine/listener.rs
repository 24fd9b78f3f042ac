//! What the engine tells its front end of things that go wrong.

use std::fmt::Display;
use std::path::Path;

/// Its methods are called from any thread.
pub trait Listener: Sync {
    /// Something has failed, and play goes on without it.
    fn failed(&self, fault: &dyn Display);
    fn found_no_tables(&self, folder: &Path);
}

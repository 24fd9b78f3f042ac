//! Standard error. Unlike `eprintln!`, this does not panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

/// Prints a line on standard error.
pub(super) fn note(text: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

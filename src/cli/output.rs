//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use serde::Serialize;

use super::Failure;

/// Buffered standard output. Call [`Output::flush`] at the end, so that a full disk is reported.
pub(super) struct Output(BufWriter<Stdout>);

impl Output {
    pub(super) fn new() -> Output {
        Output(BufWriter::with_capacity(1 << 16, io::stdout()))
    }

    pub(super) fn line(&mut self, text: impl Display) -> Result<(), Failure> {
        writeln!(self.0, "{text}").map_err(failure)
    }

    pub(super) fn json(&mut self, object: &impl Serialize) -> Result<(), Failure> {
        serde_json::to_writer(&mut self.0, object).map_err(|error| failure(error.into()))?;
        self.0.write_all(b"\n").map_err(failure)
    }

    pub(super) fn flush(&mut self) -> Result<(), Failure> {
        self.0.flush().map_err(failure)
    }
}

fn failure(error: io::Error) -> Failure {
    if error.kind() == io::ErrorKind::BrokenPipe {
        Failure::closed_pipe()
    } else {
        Failure::finding(format_args!("cannot write to standard output: {error}"))
    }
}

/// Prints a line on standard error.
pub(super) fn note(text: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

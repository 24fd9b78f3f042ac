//! Standard output. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use serde::Serialize;

use super::Failure;

/// Buffered standard output. Call [`Output::flush`] at the end, so that a full disk is reported.
pub(super) struct Output {
    sink: BufWriter<Stdout>,
    /// Whether the first failure waits for [`Output::finish`], and until then only ends the printing.
    defers_failure: bool,
    deferred: Result<(), Failure>,
}

impl Output {
    pub(super) fn new() -> Output {
        let sink = BufWriter::with_capacity(1 << 16, io::stdout());
        Output { sink, defers_failure: false, deferred: Ok(()) }
    }

    /// For a command that also writes files, which a reader that leaves must not cost.
    pub(super) fn beside_a_file() -> Output {
        Output { defers_failure: true, ..Output::new() }
    }

    fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        if !self.defers_failure {
            return write(&mut self.sink).map_err(failure);
        } else if self.deferred.is_ok() {
            self.deferred = write(&mut self.sink).map_err(failure);
        }
        Ok(())
    }

    pub(super) fn line(&mut self, text: impl Display) -> Result<(), Failure> {
        self.write(|sink| writeln!(sink, "{text}"))
    }

    pub(super) fn json(&mut self, object: &impl Serialize) -> Result<(), Failure> {
        self.write(|sink| {
            serde_json::to_writer(&mut *sink, object)?;
            sink.write_all(b"\n")
        })
    }

    pub(super) fn flush(&mut self) -> Result<(), Failure> {
        self.write(Write::flush)
    }

    /// Flushes, and gives the failure that was deferred.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        self.flush().and(self.deferred.clone())
    }
}

fn failure(error: io::Error) -> Failure {
    if error.kind() == io::ErrorKind::BrokenPipe {
        Failure::closed_pipe()
    } else {
        Failure::finding(format_args!("cannot write to standard output: {error}"))
    }
}

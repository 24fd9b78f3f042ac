//! Tells what a path leads to.

use std::fs::File;
use std::io;
use std::path::Path;

use same_file::Handle;

/// Fails with `IsADirectory` for all but a regular file. Opening a named pipe would wait for ever.
pub fn open_regular(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::new(io::ErrorKind::IsADirectory, "it is not a regular file"))
    }
}

/// Whether a path leads to a regular file into which this process prints.
pub fn is_printed_to(path: &Path) -> bool {
    is_among(path, [Handle::stdout(), Handle::stderr()])
}

/// Whether two paths lead to one regular file. `-` is standard input.
pub fn is_same_file(path: &Path, input: &Path) -> bool {
    if input == Path::new("-") {
        is_among(path, [Handle::stdin()])
    } else {
        path.is_file() && input.is_file() && is_among(path, [Handle::from_path(input)])
    }
}

pub(super) fn is_among(path: &Path, others: impl IntoIterator<Item = io::Result<Handle>>) -> bool {
    // Opening a named pipe would wait for its other end.
    path.is_file()
        && Handle::from_path(path).is_ok_and(|own| others.into_iter().flatten().any(|o| o == own))
}

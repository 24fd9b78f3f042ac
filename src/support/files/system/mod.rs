//! What Unix, Windows and WebAssembly do differently.

#[cfg(unix)]
mod unix;
#[cfg(target_family = "wasm")]
mod wasm;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io;
use std::path::Path;

#[cfg(unix)]
use unix as platform;
#[cfg(target_family = "wasm")]
use wasm as platform;
#[cfg(windows)]
use windows as platform;

pub(super) use platform::{claim, protect, read_at, remove_unclaimed, rename};

/// Whether a path is a device or a pipe, such as `/dev/null`, which is written to and not replaced.
pub fn is_stream(path: &Path) -> bool {
    platform::is_stream(path)
}

/// Waits until a file would outlast a power cut. Where its file system has no way to say so, as on
/// a Mac's network share, there is nothing to wait for.
pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
        .or_else(|cause| if platform::is_unsupported(&cause) { Ok(()) } else { Err(cause) })
}

/// Opens a regular file if it is safe to map, which is when a write to it would be refused. A
/// mapping would show such a write, and a file that is cut short would end the process.
pub fn open_to_map(path: &Path) -> Option<File> {
    platform::open_to_map(path)
}

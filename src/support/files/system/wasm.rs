//! Files in WebAssembly, where none can be opened.

use std::fs::File;
use std::io;
use std::path::Path;

pub use std::fs::rename;

pub fn is_unsupported(_: &io::Error) -> bool {
    true
}

pub fn is_stream(_: &Path) -> bool {
    false
}

pub fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn open_to_map(_: &Path) -> Option<File> {
    None
}

pub fn protect(_: &File) {}

pub fn claim(_: &File) {}

pub fn remove_unclaimed(_: &Path) {}

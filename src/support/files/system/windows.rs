//! Files on Windows.

use std::fs::{self, File};
use std::io;
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::{Component, Path, Prefix};

const ERROR_INVALID_FUNCTION: i32 = 1;
const ERROR_NOT_SUPPORTED: i32 = 50;
const FILE_SHARE_READ: u32 = 1;
const FILE_SHARE_DELETE: u32 = 4;

pub fn is_unsupported(cause: &io::Error) -> bool {
    matches!(cause.raw_os_error(), Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED))
}

/// The full path of `NUL`, `CON` or a pipe starts with `\\.\`, and such a thing has no metadata.
pub fn is_stream(path: &Path) -> bool {
    let is_device = |full: &Path| match full.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.to_string_lossy().ends_with(':'))
        }
        _ => false,
    };
    std::path::absolute(path).is_ok_and(|full| is_device(&full)) || path.is_dir()
}

pub fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < bytes.len() {
        match file.seek_read(&mut bytes[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => filled += read,
        }
    }
    Ok(())
}

/// Nobody can open it for writing while a handle lives, and a mapping keeps one.
pub fn open_to_map(path: &Path) -> Option<File> {
    File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path).ok()
}

/// The reader keeps writers out, and a read-only file could not be renamed over.
pub fn protect(_: &File) {}

/// The open handle is the claim. A lock would keep readers out once the file has its name.
pub fn claim(_: &File) {}

pub fn remove_unclaimed(path: &Path) {
    if File::options().read(true).share_mode(FILE_SHARE_DELETE).open(path).is_ok() {
        let _ = fs::remove_file(path);
    }
}

/// Only NTFS lets a file take the name of one that is open. Elsewhere that one must step aside.
pub fn rename(draft: &Path, target: &Path) -> io::Result<()> {
    let Err(refusal) = fs::rename(draft, target) else { return Ok(()) };
    // No clean-up removes this name, so a kill between the two steps loses nothing.
    let aside = draft.with_extension("antitb-old");
    if !target.is_file() || fs::rename(target, &aside).is_err() {
        return Err(refusal);
    }
    if let Err(refusal) = fs::rename(draft, target) {
        let _ = fs::rename(&aside, target);
        return Err(refusal);
    }
    // What cannot go while it is mapped becomes a draft, which a later run removes.
    let _ = fs::remove_file(&aside).or_else(|_| fs::rename(&aside, draft));
    Ok(())
}

//! Files on Unix.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{Access, AtFlags, CWD, accessat};
use rustix::io::Errno;

use crate::files::identity::open_regular;

pub use std::fs::rename;

pub fn is_unsupported(cause: &io::Error) -> bool {
    let codes = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::INVAL, Errno::NOTTY];
    Errno::from_io_error(cause).is_some_and(|code| codes.contains(&code))
}

pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

pub fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

pub fn open_to_map(path: &Path) -> Option<File> {
    // Root writes to a file whatever its mode.
    if accessat(CWD, path, Access::WRITE_OK, AtFlags::EACCESS).is_ok() {
        return None;
    }
    // That we may not write is not enough, for the owner may be someone else.
    let is_protected = |file: &File| file.metadata().is_ok_and(|m| m.permissions().readonly());
    open_regular(path).ok().filter(is_protected)
}

/// Some file systems have no modes. Their files are then read, and not mapped.
pub fn protect(file: &File) {
    let _ = file.metadata().and_then(|found| {
        file.set_permissions(Permissions::from_mode(found.permissions().mode() & !0o222))
    });
}

/// Shows that a file's writer lives. Where locks fail, nothing is removed either.
pub fn claim(file: &File) {
    let _ = file.lock();
}

pub fn remove_unclaimed(path: &Path) {
    if let Ok(file) = File::open(path)
        && file.try_lock().is_ok()
    {
        let _ = fs::remove_file(path);
    }
}

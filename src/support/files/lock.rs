//! Lets one writer at a time look at a file and then replace it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use same_file::Handle;

use super::identity::is_among;

const MAX_ATTEMPTS: u32 = 100;
const PAUSE: Duration = Duration::from_millis(2);

/// A locked file that exists only while it is held. The file that is being replaced cannot serve,
/// since it may not exist yet.
pub(super) struct FolderLock {
    path: PathBuf,
    _held: File,
}

impl FolderLock {
    /// Waits for the lock of the folder in which `target` lies.
    pub(super) fn beside(target: &Path) -> io::Result<FolderLock> {
        let path = target.with_file_name(".antitb-lock");
        let mut attempts = 0..MAX_ATTEMPTS;
        loop {
            // NFS locks only a file that is open for writing, which another user's may not allow.
            let file = match File::options().write(true).create(true).truncate(false).open(&path) {
                Err(refusal) if refusal.kind() == ErrorKind::PermissionDenied => {
                    match File::open(&path) {
                        // Its holder has just removed it, unless the folder itself refuses us.
                        // Windows refuses a removed file until the last of its handles is closed.
                        Err(_) if attempts.next().is_some() => {
                            thread::sleep(PAUSE);
                            continue;
                        }
                        opened => opened?,
                    }
                }
                opened => opened?,
            };
            // Some shares have no locks, and writing must still work there.
            let is_locked = file.lock().is_ok();
            // The holder before us removes the file, and a lock on that one keeps nobody out.
            if !is_locked || is_among(&path, [Handle::from_file(file.try_clone()?)]) {
                return Ok(FolderLock { path, _held: file });
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

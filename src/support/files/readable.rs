//! How tables and proofs are read: from the file system, or in WebAssembly from the host.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::identity::open_regular;
use super::system;

/// An open file, which threads can share.
pub trait Readable: Send + Sync {
    /// Its bytes.
    fn length(&self) -> io::Result<u64>;

    /// Fails with `UnexpectedEof` where the file is too short to fill `bytes`.
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()>;
}

/// Where files come from. Both functions fail with `NotFound` for what is not there.
pub trait FileSystem: Sync {
    /// A regular file.
    fn open(&self, path: &Path) -> io::Result<Arc<dyn Readable>>;

    /// The names in a folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;
}

static HOSTED: OnceLock<&dyn FileSystem> = OnceLock::new();

/// WebAssembly has no files of its own, so its host supplies them. Only the first call counts.
#[cfg(target_family = "wasm")]
pub fn use_file_system(files: &'static dyn FileSystem) {
    HOSTED.get_or_init(|| files);
}

/// The operating system's, or else the host's.
pub fn file_system() -> &'static dyn FileSystem {
    HOSTED.get().copied().unwrap_or(&OperatingSystem)
}

struct OperatingSystem;

impl FileSystem for OperatingSystem {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn Readable>> {
        Ok(Arc::new(open_regular(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }
}

impl Readable for File {
    fn length(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        system::read_at(self, bytes, offset)
    }
}

//! Writes a file so that its name never shows a part of one.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The extension of a file that is still being written.
const DRAFT: &str = "antitb-part";
const BUFFER_BYTES: usize = 1 << 16;

/// Where the contents of a file go.
pub type Sink<'a> = BufWriter<&'a File>;

/// A file beside its destination, which is removed unless it has been renamed to that.
struct Draft {
    path: PathBuf,
    file: File,
}

impl Draft {
    fn beside(destination: &Path) -> io::Result<Draft> {
        loop {
            let unique = RandomState::new().hash_one(destination);
            let path = destination.with_added_extension(format!("{unique:016x}.{DRAFT}"));
            let draft = Draft { file: File::create_new(&path)?, path };
            // The lock shows that the writer lives. Where locks fail, nothing is cleaned up either.
            let _ = draft.file.lock();
            // Another process's clean-up can remove it just before it is locked.
            if draft.path.try_exists()? {
                return Ok(draft);
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn fill(file: &File, contents: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, file);
    contents(&mut sink)?;
    sink.flush()
}

/// Replaces a file with the whole of `contents`, or leaves it as it was.
///
/// It does not wait for the disk, so it suits a file that has checksums and can be built again.
pub fn replace(path: &Path, contents: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<()> {
    let draft = Draft::beside(path)?;
    fill(&draft.file, contents)?;
    fs::rename(&draft.path, path)
}

/// Like [`replace`], for a path that a user has named. The file outlasts a power cut.
pub fn write_output(
    path: &Path,
    contents: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> io::Result<()> {
    if is_stream(path) {
        return fill(&File::create(path)?, contents);
    }
    replace(path, |sink| contents(sink).and_then(|()| sync(sink)))
}

/// Waits until what has been written is on the disk.
pub fn sync(sink: &mut Sink) -> io::Result<()> {
    sink.flush()?;
    sink.get_ref().sync_all()
}

/// Finds out whether [`write_output`] could write there, before hours go into the contents.
pub fn check_output(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        Err(io::ErrorKind::IsADirectory.into())
    } else if is_stream(path) {
        Ok(())
    } else {
        Draft::beside(path).map(drop)
    }
}

/// Whether a path is a device or a pipe, such as `/dev/null`, which is written to and not replaced.
pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}

/// Removes the drafts of writers that were killed.
pub fn remove_abandoned_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == DRAFT)
            && path.is_file()
            && let Ok(file) = File::open(&path)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(&path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_output(&path, |sink| sink.write_all(b"old")).unwrap();
        let failed = write_output(&path, |sink| {
            sink.write_all(&[0; 2 * BUFFER_BYTES])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_clean_up_spares_the_draft_of_a_living_writer() {
        let folder = tempfile::tempdir().unwrap();
        let (path, dead) = (folder.path().join("file"), folder.path().join("x.antitb-part"));
        fs::write(&dead, "").unwrap();
        let written = replace(&path, |sink| {
            remove_abandoned_files(folder.path());
            sink.write_all(b"new")
        });
        assert!(written.is_ok() && !dead.exists());
    }
}

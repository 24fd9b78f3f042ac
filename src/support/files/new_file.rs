//! Writes a file so that its name never shows a part of one.

use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::lock::FolderLock;
use super::system::{claim, is_stream, protect, remove_unclaimed, rename, sync};
use super::valuable::{FIRST_BYTES, Valuable, first_bytes};

/// The extension of a file that is still being written.
const DRAFT: &str = "antitb-part";
const BUFFER_BYTES: usize = 1 << 16;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that is being written. Its name shows the old contents until it is finished, and for good
/// if it is dropped instead.
///
/// An old file's mode is kept.
pub struct NewFile {
    sink: BufWriter<File>,
    /// Where it is written, and its name when it is whole. A stream has neither.
    draft: Option<(PathBuf, PathBuf)>,
    /// Whether a user has named it, so that the name may be that of a table or a proof.
    is_output: bool,
}

impl NewFile {
    /// For a file whose name is ours, such as a table. Whatever has that name gives way, even a
    /// link: a folder of links to shared tables must not lead to writing among those.
    pub fn replacing(target: &Path) -> io::Result<NewFile> {
        loop {
            let unique = RandomState::new().hash_one(target);
            let draft = target.with_file_name(format!("{unique:016x}.{DRAFT}"));
            let new =
                NewFile::of(File::create_new(&draft)?, Some((draft.clone(), target.to_owned())));
            claim(new.sink.get_ref());
            if let Some(old) = target.metadata().ok().filter(Metadata::is_file) {
                inherit(new.sink.get_ref(), &old);
            }
            // Another process's clean-up can remove it just before it is claimed.
            if draft.try_exists()? {
                return Ok(new);
            }
        }
    }

    /// For a path that a user has named, which may also be a [stream](is_stream). A symbolic link
    /// stays one, and its target gets the contents. It never takes the place of a table or a proof.
    pub fn output(path: &Path) -> io::Result<NewFile> {
        if is_stream(path) {
            Ok(NewFile::of(File::options().write(true).open(path)?, None))
        } else {
            let mut file = NewFile::replacing(&link_target(path)?)?;
            file.is_output = true;
            Ok(file)
        }
    }

    fn of(file: File, draft: Option<(PathBuf, PathBuf)>) -> NewFile {
        NewFile { sink: BufWriter::with_capacity(BUFFER_BYTES, file), draft, is_output: false }
    }

    /// Gives the file its name without waiting for the disk, which suits one that has checksums and
    /// can be built again.
    pub fn finish(mut self) -> io::Result<()> {
        self.sink.flush()?;
        let Some((draft, target)) = &self.draft else { return Ok(()) };
        if !self.is_output {
            return rename(draft, target);
        }
        // One may have been written there since the work began.
        let _lock = FolderLock::beside(target)?;
        match Valuable::at(target)? {
            Some(found @ (Valuable::Table | Valuable::Proof | Valuable::Book)) => {
                Err(io::Error::other(format!("it is {found}")))
            }
            // Only the caller knows whether it writes one itself.
            Some(Valuable::WatkinsTree) | None => rename(draft, target),
        }
    }

    /// Like [`NewFile::finish`], but the file outlasts a power cut.
    pub fn finish_durably(mut self) -> io::Result<()> {
        self.sync()?;
        self.finish()
    }

    /// Like [`NewFile::finish_durably`], for a revision of the file that was `seen`. If another
    /// writer has been quicker, this leaves that one's file alone and returns false.
    pub fn finish_revision(mut self, seen: &Seen) -> io::Result<bool> {
        self.sync()?;
        let Some((draft, target)) = &self.draft else { return Ok(true) };
        let _lock = FolderLock::beside(target)?;
        if Seen::at(target)? != *seen {
            return Ok(false);
        }
        rename(draft, target).map(|()| true)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.sink.flush()?;
        self.draft.as_ref().map_or(Ok(()), |_| sync(self.sink.get_ref()))
    }
}

/// Tells one state of a file from another, where its header has a checksum of the rest.
#[derive(PartialEq, Eq)]
pub struct Seen(Vec<u8>);

impl Seen {
    /// The state of the file now. It need not exist.
    pub fn at(path: &Path) -> io::Result<Seen> {
        first_bytes(path).map(Seen)
    }

    /// That of a file with these contents.
    pub fn of(contents: &[u8]) -> Seen {
        Seen(contents.iter().copied().take(FIRST_BYTES as usize).collect())
    }

    /// Whether there was no file, or nothing in it.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl Drop for NewFile {
    fn drop(&mut self) {
        if let Some((draft, _)) = &self.draft {
            let _ = fs::remove_file(draft);
        }
    }
}

/// Follows links, also to a file that is not there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Some file systems have no modes, and only root may give a file away, so this may do nothing.
fn inherit(new: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
    let _ = new.set_permissions(old.permissions());
}

/// Replaces a file with the whole of `contents`, or leaves it as it was. See [`NewFile::finish`].
pub fn replace(
    path: &Path,
    contents: impl FnOnce(&mut NewFile) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = NewFile::replacing(path)?;
    contents(&mut file)?;
    file.finish()
}

/// Like [`replace`], and write-protects the file, which makes it [safe to map](super::open_to_map).
pub fn replace_protected(
    path: &Path,
    contents: impl FnOnce(&mut NewFile) -> io::Result<()>,
) -> io::Result<()> {
    replace(path, |file| contents(file).map(|()| protect(file.sink.get_ref())))
}

/// Like [`replace`], for a path that a user has named. The file outlasts a power cut.
pub fn write_output(
    path: &Path,
    contents: impl FnOnce(&mut NewFile) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = NewFile::output(path)?;
    contents(&mut file)?;
    file.finish_durably()
}

/// Finds out whether [`write_output`] could write there, before hours go into the contents. It
/// also removes the drafts that interrupted runs have left there.
pub fn check_output(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        Err(io::ErrorKind::IsADirectory.into())
    } else if is_stream(path) {
        Ok(())
    } else {
        remove_abandoned_files(&scratch_folder(path)?);
        NewFile::output(path).map(drop)
    }
}

/// Where work toward an output can lie: on its disk, or for a stream in the system's folder.
pub fn scratch_folder(path: &Path) -> io::Result<PathBuf> {
    if is_stream(path) {
        return Ok(std::env::temp_dir());
    }
    Ok(std::path::absolute(link_target(path)?)?.with_file_name(""))
}

/// Removes the drafts of writers that were killed.
pub fn remove_abandoned_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == DRAFT) && path.is_file() {
            remove_unclaimed(&path);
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
    fn a_file_that_is_being_read_is_replaced_and_its_reader_keeps_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        replace(&path, |sink| sink.write_all(b"old")).unwrap();
        let reader = File::open(&path).unwrap();
        replace(&path, |sink| sink.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn the_null_device_takes_an_output() {
        let null = Path::new(if cfg!(windows) { "NUL" } else { "/dev/null" });
        assert!(is_stream(null));
        check_output(null).unwrap();
        write_output(null, |sink| sink.write_all(b"gone")).unwrap();
    }

    #[test]
    fn an_output_spares_a_proof_that_appears_while_it_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let written = write_output(&path, |_| fs::write(&path, "antitbPF"));
        assert_eq!(written.unwrap_err().to_string(), "it is a proof");
        assert_eq!(fs::read(&path).unwrap(), b"antitbPF");
    }

    #[test]
    fn revisions_at_once_lose_no_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("count");
        let try_to_add_one = || {
            let seen = Seen::at(&path).unwrap();
            let mut file = NewFile::output(&path).unwrap();
            file.write_all(&[seen.0.first().unwrap_or(&0) + 1]).unwrap();
            file.finish_revision(&seen).unwrap()
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..10).for_each(|_| while !try_to_add_one() {}));
            }
        });
        assert_eq!(fs::read(&path).unwrap(), [40]);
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

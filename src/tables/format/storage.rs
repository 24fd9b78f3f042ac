//! Where a table's bytes come from. Every read of a table file goes through here.
//!
//! A file is safest in memory of our own, where what has been checked stays as it was. So the shards of
//! small files are kept for as long as there is room. Of the other files, those that are write-protected
//! are mapped, and the rest go through a cache.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use antitb_support::files::{Readable, open_regular, open_to_map};
use memmap2::Mmap;

use super::copies::{CopiedFile, Copies};

/// Which files are mapped.
#[derive(Clone, Copy)]
pub(crate) enum Mapping {
    Never,
    /// Those that cannot be written to, unless they are small and there is room among the copies.
    Protected,
    /// Only for a caller who has vouched that no file will be written to.
    Always,
}

/// A way to read files. Clones share their copies.
#[derive(Clone)]
pub(crate) struct Storage {
    pub(crate) mapping: Mapping,
    copies: Arc<Copies>,
}

impl Storage {
    /// Keeps at most so many bytes of the files that it does not map.
    pub(crate) fn new(mapping: Mapping, copied_bytes: usize) -> Storage {
        Storage { mapping, copies: Arc::new(Copies::new(copied_bytes)) }
    }

    /// Opens a file that has so many shards.
    pub(super) fn open(&self, path: &Path, shards: usize) -> io::Result<Source> {
        let copied = CopiedFile::new(path, shards, &self.copies)?;
        let file = match self.mapping {
            Mapping::Protected if !copied.is_lasting() => open_to_map(path),
            Mapping::Protected | Mapping::Never => None,
            Mapping::Always => Some(open_regular(path)?),
        };
        // SAFETY: a mapping stays valid unless the file is changed in place. That takes overriding its
        // write protection, which `Tablebase` forbids, or else the caller of `with_mapping` has ruled it out.
        let map = file.and_then(|file| unsafe { Mmap::map(&file) }.ok());
        Ok(map.map_or(Source::Copied(copied), Source::Mapped))
    }
}

/// One file.
pub(super) enum Source {
    Mapped(Mmap),
    Copied(CopiedFile),
}

impl Source {
    /// Unless it is mapped, this may be another file that has taken its name.
    pub(super) fn contents(&self) -> io::Result<Contents<'_>> {
        match self {
            Source::Mapped(map) => Ok(Contents::InMemory(map)),
            Source::Copied(file) => file.open().map(Contents::Open),
        }
    }
}

/// A file, for the length of a few reads.
pub(super) enum Contents<'a> {
    InMemory(&'a [u8]),
    Open(Arc<dyn Readable>),
}

impl<'a> Contents<'a> {
    pub(super) fn length(&self) -> io::Result<u64> {
        match self {
            Contents::InMemory(bytes) => Ok(bytes.len() as u64),
            Contents::Open(file) => file.length(),
        }
    }

    /// Fails with `UnexpectedEof` where the file is too short.
    pub(super) fn read(&self, range: Range<u64>) -> io::Result<Cow<'a, [u8]>> {
        let index = |at| usize::try_from(at).map_err(|_| io::ErrorKind::UnexpectedEof);
        match self {
            Contents::InMemory(bytes) => {
                let part = bytes.get(index(range.start)?..index(range.end)?);
                Ok(part.ok_or(io::ErrorKind::UnexpectedEof)?.into())
            }
            Contents::Open(file) => {
                let mut bytes = vec![0; index(range.end - range.start)?];
                file.read_at(&mut bytes, range.start)?;
                Ok(bytes.into())
            }
        }
    }
}

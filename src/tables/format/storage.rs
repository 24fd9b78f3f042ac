//! Where a table's bytes come from. Every read of a table file goes through here.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_support::files::open_regular;
use memmap2::Mmap;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

/// Between the mean shard of four men and that of five. It only sizes the cache's own tables.
const USUAL_SHARD_BYTES: usize = 4096;
/// What the cache and the allocator add to a shard.
const SHARD_OVERHEAD: u64 = 96;

/// A way to read files. Clones share their copies.
#[derive(Clone)]
pub(crate) enum Storage {
    /// Quickest, but another program that writes to a file changes our memory.
    Mapped,
    /// Shards are read into memory of our own, where what has been checked stays as it was.
    Copied(Arc<Copies>),
}

/// The checked shards that have been used lately.
pub(crate) struct Copies {
    /// An entry is there whole or not at all, so a panic cannot spoil it.
    shards: AssertUnwindSafe<Cache<FileAndShard, Arc<[u8]>, ByBytes>>,
    opened_files: AtomicU64,
}

type FileAndShard = (u64, usize);

#[derive(Clone)]
struct ByBytes;

impl<K> Weighter<K, Arc<[u8]>> for ByBytes {
    fn weight(&self, _: &K, shard: &Arc<[u8]>) -> u64 {
        shard.len() as u64 + SHARD_OVERHEAD
    }
}

impl Storage {
    /// Keeps at most so many bytes of shards.
    pub(crate) fn copied(bytes: usize) -> Storage {
        let shards =
            Cache::with_weighter((bytes / USUAL_SHARD_BYTES).max(1), bytes as u64, ByBytes);
        Storage::Copied(Arc::new(Copies {
            shards: AssertUnwindSafe(shards),
            opened_files: 0.into(),
        }))
    }

    /// Neither kind of source holds a descriptor, for a set has more files than a process may open.
    pub(super) fn open(&self, path: &Path) -> io::Result<Source> {
        Ok(match self {
            // SAFETY: the mapping stays valid unless another program changes the file in place. The
            // generator only ever renames a whole new file over it, and `Tablebase` states the rule.
            Storage::Mapped => Source::Mapped(unsafe { Mmap::map(&open_regular(path)?) }?),
            Storage::Copied(copies) => Source::Copied(CopiedFile {
                path: path.to_owned(),
                number: copies.opened_files.fetch_add(1, Relaxed),
                copies: copies.clone(),
            }),
        })
    }
}

/// One file.
pub(super) enum Source {
    Mapped(Mmap),
    Copied(CopiedFile),
}

pub(super) struct CopiedFile {
    path: PathBuf,
    number: u64,
    copies: Arc<Copies>,
}

impl CopiedFile {
    /// The copy of a shard, which `load` makes if there is none.
    #[inline(never)]
    pub(super) fn shard<E>(
        &self,
        number: usize,
        load: impl FnOnce() -> Result<Arc<[u8]>, E>,
    ) -> Result<Arc<[u8]>, E> {
        let (shards, key) = (&self.copies.shards, (self.number, number));
        shards
            .get(&key)
            .map_or_else(|| load().inspect(|shard| shards.insert(key, shard.clone())), Ok)
    }
}

impl Source {
    /// Unless it is mapped, this is whatever has the file's name now.
    pub(super) fn contents(&self) -> io::Result<Contents<'_>> {
        match self {
            Source::Mapped(map) => Ok(Contents::Mapped(map)),
            Source::Copied(file) => open_regular(&file.path).map(Contents::Open),
        }
    }
}

/// A file, for the length of a few reads.
pub(super) enum Contents<'a> {
    Mapped(&'a [u8]),
    Open(File),
}

impl<'a> Contents<'a> {
    pub(super) fn length(&self) -> io::Result<u64> {
        match self {
            Contents::Mapped(bytes) => Ok(bytes.len() as u64),
            Contents::Open(file) => Ok(file.metadata()?.len()),
        }
    }

    /// Fails with `UnexpectedEof` where the file is too short.
    pub(super) fn read(&mut self, range: Range<u64>) -> io::Result<Cow<'a, [u8]>> {
        let index = |at| usize::try_from(at).map_err(|_| io::ErrorKind::UnexpectedEof);
        match self {
            Contents::Mapped(bytes) => {
                let part = bytes.get(index(range.start)?..index(range.end)?);
                Ok(part.ok_or(io::ErrorKind::UnexpectedEof)?.into())
            }
            Contents::Open(_) if range.is_empty() => Ok(Cow::default()),
            Contents::Open(file) => {
                let mut bytes = vec![0; index(range.end - range.start)?];
                file.seek(SeekFrom::Start(range.start))?;
                file.read_exact(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }
}

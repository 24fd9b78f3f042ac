//! What is kept of the files that are not mapped: checked bytes, and a few descriptors.
//!
//! Nothing is read before it is needed. The shards of a small file are read in short runs, which stay
//! for as long as it is open, and are as quick as mapped ones, since finding them takes no lock. All
//! other shards lie in a cache that drops those that are seldom used.

use std::io;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use antitb_support::files::{Readable, file_system};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

/// Between the mean shard of four men and that of five. It only sizes the cache's own tables.
const USUAL_SHARD_BYTES: usize = 4096;
/// What the cache and the allocator add to a shard.
const SHARD_OVERHEAD: u64 = 96;
/// A set has more files than a process may open, and the host program needs some too.
const OPEN_FILES: usize = 32;
/// A file is small if it has no more shards than one of four men.
const MOST_LASTING_SHARDS: usize = 48;
/// Fewer shards in a run would take more calls of the system, and more would stall a probe.
pub(super) const RUN: usize = 8;

/// Neighbouring shards that have passed their checksums.
pub(super) struct Run {
    pub(super) bytes: Box<[u8]>,
    /// Where each starts, and where the last ends.
    pub(super) bounds: [u32; RUN + 1],
}

impl Run {
    #[inline(always)]
    fn shard(&self, number: usize) -> &[u8] {
        &self.bytes[self.bounds[number % RUN] as usize..self.bounds[number % RUN + 1] as usize]
    }
}

/// An entry of a cache is there whole or not at all, so a panic cannot spoil it.
pub(super) struct Copies {
    shards: AssertUnwindSafe<Cache<FileAndShard, Arc<[u8]>, ByBytes>>,
    descriptors: AssertUnwindSafe<Cache<u64, Arc<dyn Readable>>>,
    budget: u64,
    lasting: Mutex<Lasting>,
    opened_files: AtomicU64,
}

/// The bytes of the budget that are set aside for small files, and those that they have taken so far.
#[derive(Default)]
struct Lasting {
    reserved: u64,
    taken: u64,
}

type FileAndShard = (u64, usize);

#[derive(Clone)]
struct ByBytes;

impl<K> Weighter<K, Arc<[u8]>> for ByBytes {
    fn weight(&self, _: &K, shard: &Arc<[u8]>) -> u64 {
        weight(shard)
    }
}

fn weight(shard: &[u8]) -> u64 {
    shard.len() as u64 + SHARD_OVERHEAD
}

impl Copies {
    pub(super) fn new(bytes: usize) -> Copies {
        let (items, budget) = ((bytes / USUAL_SHARD_BYTES).max(1), bytes as u64);
        Copies {
            shards: AssertUnwindSafe(Cache::with_weighter(items, budget, ByBytes)),
            descriptors: AssertUnwindSafe(Cache::new(OPEN_FILES)),
            budget,
            lasting: Mutex::default(),
            opened_files: 0.into(),
        }
    }

    fn lasting(&self) -> MutexGuard<'_, Lasting> {
        self.lasting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leaves a quarter of the budget for the cache.
    fn reserve(&self, bytes: u64) -> bool {
        let reserved = &mut self.lasting().reserved;
        let fits = bytes <= self.budget / 4 * 3 - *reserved;
        *reserved += if fits { bytes } else { 0 };
        fits
    }

    /// The cache has all that the small files have not taken.
    fn change_taken(&self, change: impl FnOnce(u64) -> u64) {
        let taken = &mut self.lasting().taken;
        *taken = change(*taken);
        self.shards.set_capacity(self.budget.saturating_sub(*taken));
    }
}

/// One file's share of the copies.
pub(super) struct CopiedFile {
    /// There are none unless room is set aside for them all.
    lasting: Box<[OnceLock<Run>]>,
    room: u64,
    path: PathBuf,
    number: u64,
    copies: Arc<Copies>,
}

impl CopiedFile {
    pub(super) fn new(path: &Path, shards: usize, copies: &Arc<Copies>) -> io::Result<CopiedFile> {
        let mut file = CopiedFile {
            lasting: Box::default(),
            room: 0,
            path: path.to_owned(),
            number: copies.opened_files.fetch_add(1, Relaxed),
            copies: copies.clone(),
        };
        if shards <= MOST_LASTING_SHARDS {
            let runs = shards.div_ceil(RUN);
            let room = file.open()?.length()? + runs as u64 * SHARD_OVERHEAD;
            if copies.reserve(room) {
                (file.lasting, file.room) = ((0..runs).map(|_| OnceLock::new()).collect(), room);
            }
        }
        Ok(file)
    }

    /// Whether every shard that is read will stay.
    pub(super) fn is_lasting(&self) -> bool {
        !self.lasting.is_empty()
    }

    pub(super) fn open(&self) -> io::Result<Arc<dyn Readable>> {
        let open = || file_system().open(&self.path);
        self.copies.descriptors.get_or_insert_with(&self.number, open)
    }

    /// The next read is of whatever has the file's name then.
    pub(super) fn close(&self) {
        self.copies.descriptors.remove(&self.number);
    }

    /// A shard that has been read and stays.
    #[inline(always)]
    pub(super) fn lasting_shard(&self, number: usize) -> Option<&[u8]> {
        Some(self.lasting.get(number / RUN)?.get()?.shard(number))
    }

    /// Reads the run of a shard for good, if there is room for that. `load` gets its first number.
    #[inline(always)]
    pub(super) fn keep_run(
        &self,
        number: usize,
        load: impl FnOnce(usize) -> Option<Run>,
    ) -> Option<&[u8]> {
        let (place, run) = (self.lasting.get(number / RUN)?, load(number / RUN * RUN)?);
        let kept = place.get_or_init(|| {
            self.copies.change_taken(|taken| taken + weight(&run.bytes));
            run
        });
        Some(kept.shard(number))
    }

    /// The cache's copy of a shard, which `load` makes if there is none.
    pub(super) fn cached_shard<E>(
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

impl Drop for CopiedFile {
    fn drop(&mut self) {
        self.close();
        if self.is_lasting() {
            let runs = self.lasting.iter().filter_map(OnceLock::get);
            self.copies
                .change_taken(|taken| taken - runs.map(|run| weight(&run.bytes)).sum::<u64>());
            self.copies.lasting().reserved -= self.room;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_file_keeps_its_runs_and_gives_their_room_back() {
        let (copies, path) = (Arc::new(Copies::new(4000)), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&path, [0; 2000]).unwrap();
        let open = || CopiedFile::new(path.path(), 2 * RUN, &copies).unwrap();
        let (first, second) = (open(), open());
        assert!(first.is_lasting() && !second.is_lasting());

        let bounds = std::array::from_fn(|at| at as u32);
        let load = |first: usize| Some(Run { bytes: (first as u8..).take(RUN).collect(), bounds });
        assert_eq!(first.keep_run(RUN + 1, load), Some(&[RUN as u8 + 1][..]));
        assert_eq!(second.keep_run(RUN + 1, load), None);
        assert_eq!([0, RUN].map(|at| first.lasting_shard(at)), [None, Some(&[RUN as u8][..])]);
        assert!(copies.shards.capacity() < 4000);

        drop(first);
        assert_eq!(copies.shards.capacity(), 4000);
        assert!(open().is_lasting());
    }
}

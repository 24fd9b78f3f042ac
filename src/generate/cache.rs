//! Keeps the tables that later jobs read, unpacked, in as much memory as is spare.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use antitb_rules::{Material, Rules};
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader};
use antitb_tables::planes::{Grid, Half, Workers};
use antitb_tables::unpack::unpack;

use crate::successors::halves_read_by;

/// The place of one half. It has a lock of its own, so that several can be unpacked at once.
type Entry = Arc<Mutex<Option<Arc<Grid>>>>;

/// The run's jobs are known in advance, so it evicts what is read latest, as in Belady's algorithm.
pub(crate) struct TableCache<'a> {
    folder: &'a Path,
    rules: Rules,
    /// For each half, the jobs that read it, in order.
    readers: HashMap<Half, Vec<usize>>,
    /// The men of the largest job. Smaller tables are also read to unpack others.
    most_men: usize,
    entries: Mutex<HashMap<Half, Entry>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> TableCache<'a> {
    pub(crate) fn new(folder: &'a Path, rules: Rules, jobs: &[Material]) -> TableCache<'a> {
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (job, &material) in jobs.iter().enumerate() {
            halves_read_by(material)
                .into_iter()
                .for_each(|half| readers.entry(half).or_default().push(job));
        }
        let most_men = jobs.iter().map(|material| material.men()).max().unwrap_or(0);
        TableCache { folder, rules, readers, most_men, entries: Mutex::default() }
    }

    fn entry(&self, half: Half) -> Entry {
        lock(&self.entries).entry(half).or_default().clone()
    }

    /// A half, unpacked from its file if it is not at hand. Its entry stays locked meanwhile, so
    /// only one thread may call this with parallel workers: a thread that waits for a share of the
    /// work could otherwise pick up a task that asks for the same half.
    pub(crate) fn get(&self, half: Half, workers: Workers) -> Result<Arc<Grid>, Error> {
        let entry = self.entry(half);
        let mut entry = lock(&entry);
        if let Some(grid) = &*entry {
            return Ok(grid.clone());
        }
        let reader = Reader::open(Kind::Wdl.file(self.folder, half.table, self.rules), Kind::Wdl)?;
        let mut grids = unpack(&reader, &[half.turn], &|half| self.get(half, workers), workers)?;
        Ok(entry.insert(Arc::new(grids.remove(0))).clone())
    }

    /// Whether some job reads this half.
    pub(crate) fn wants(&self, half: Half) -> bool {
        self.readers.contains_key(&half)
    }

    pub(crate) fn put(&self, half: Half, grid: Grid) {
        *lock(&self.entry(half)) = Some(Arc::new(grid));
    }

    /// Notes that `job` has read `half` and is done with it, and trims the cache.
    pub(crate) fn release(&self, half: Half, job: usize, bytes: u64) {
        if self.readers.get(&half).and_then(|jobs| jobs.last()) == Some(&job) {
            lock(&self.entries).remove(&half);
        }
        self.trim(job, bytes);
    }

    /// Drops what no job from `job` on will read, and then what is read latest, the largest tables
    /// first, until the rest fits in `bytes`.
    pub(crate) fn trim(&self, job: usize, bytes: u64) {
        let (mut entries, mut held) = (lock(&self.entries), Vec::new());
        for (&half, entry) in entries.iter() {
            // A locked entry is being filled for a running job.
            if let Some(grid) = entry.try_lock().ok().as_deref().and_then(Option::as_ref) {
                held.push((half, self.next_reader(half, job), grid.held_bytes() as u64));
            }
        }
        held.sort_unstable_by_key(|&(half, next, _)| {
            (half.table.men(), next.unwrap_or(usize::MAX))
        });
        let mut kept = 0;
        for (half, next, size) in held {
            if kept + size > bytes || next.is_none() && half.table.men() == self.most_men {
                entries.remove(&half);
            } else {
                kept += size;
            }
        }
    }

    /// The first job from `job` on that reads a half.
    fn next_reader(&self, half: Half, job: usize) -> Option<usize> {
        let jobs = self.readers.get(&half)?;
        jobs.get(jobs.partition_point(|&reader| reader < job)).copied()
    }
}

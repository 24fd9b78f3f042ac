//! Keeps the tables that later jobs read, unpacked, in as much memory as is spare.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use antitb_rules::{Color, Material, Rules};
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader};
use antitb_tables::planes::{Grid, Half, Workers};
use antitb_tables::unpack::unpack;

type Shelf = Arc<Mutex<Option<Arc<Grid>>>>;

pub(super) struct Library<'a> {
    folder: &'a Path,
    rules: Rules,
    /// For each half, the jobs that read it, in order.
    readers: HashMap<Half, Vec<usize>>,
    /// The men of the largest job. Smaller tables are also read to unpack others.
    most_men: usize,
    shelves: Mutex<HashMap<Half, Shelf>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The halves that one move from a table can lead to.
pub(super) fn halves_read_by(material: Material) -> Vec<Half> {
    let mut halves = Vec::new();
    for mover in Color::ALL {
        for next in material.successors(mover) {
            let half = Half::of(next, !mover).0;
            if !halves.contains(&half) {
                halves.push(half);
            }
        }
    }
    halves
}

impl<'a> Library<'a> {
    pub(super) fn new(folder: &'a Path, rules: Rules, jobs: &[Material]) -> Library<'a> {
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (job, &material) in jobs.iter().enumerate() {
            halves_read_by(material)
                .into_iter()
                .for_each(|half| readers.entry(half).or_default().push(job));
        }
        let most_men = jobs.iter().map(|material| material.men()).max().unwrap_or(0);
        Library { folder, rules, readers, most_men, shelves: Mutex::default() }
    }

    fn shelf(&self, half: Half) -> Shelf {
        lock(&self.shelves).entry(half).or_default().clone()
    }

    /// A half, unpacked from its file if it is not at hand. Its shelf stays locked meanwhile, so
    /// only one thread may call this with parallel workers: a thread that waits for a share of the
    /// work could otherwise pick up a task that asks for the same half.
    pub(super) fn get(&self, half: Half, workers: Workers) -> Result<Arc<Grid>, Error> {
        let shelf = self.shelf(half);
        let mut shelf = lock(&shelf);
        if let Some(grid) = &*shelf {
            return Ok(grid.clone());
        }
        let reader = Reader::open(Kind::Wdl.file(self.folder, half.table, self.rules), Kind::Wdl)?;
        let mut grids = unpack(&reader, &[half.turn], &|half| self.get(half, workers), workers)?;
        Ok(shelf.insert(Arc::new(grids.remove(0))).clone())
    }

    /// Whether some job reads this half.
    pub(super) fn wants(&self, half: Half) -> bool {
        self.readers.contains_key(&half)
    }

    pub(super) fn put(&self, half: Half, grid: Grid) {
        *lock(&self.shelf(half)) = Some(Arc::new(grid));
    }

    /// Notes that `job` has read `half` and is done with it, and trims the library.
    pub(super) fn release(&self, half: Half, job: usize, bytes: u64) {
        if self.readers.get(&half).and_then(|jobs| jobs.last()) == Some(&job) {
            lock(&self.shelves).remove(&half);
        }
        self.trim(job, bytes);
    }

    /// Drops what no job from `job` on will read, and then what is read latest, the largest tables
    /// first, until the rest fits in `bytes`.
    pub(super) fn trim(&self, job: usize, bytes: u64) {
        let mut shelves = lock(&self.shelves);
        let mut held = Vec::new();
        for (&half, shelf) in shelves.iter() {
            // A locked shelf is being filled for a running job.
            if let Some(grid) = shelf.try_lock().ok().as_deref().and_then(Option::as_ref) {
                let jobs = self.readers.get(&half).map_or(&[][..], Vec::as_slice);
                let next = jobs.get(jobs.partition_point(|&reader| reader < job)).copied();
                held.push((
                    half.table.men(),
                    next.unwrap_or(usize::MAX),
                    grid.held_bytes() as u64,
                    half,
                ));
            }
        }
        held.sort_unstable_by_key(|&(men, next, ..)| (men, next));
        let mut kept = 0;
        for (men, next, size, half) in held {
            if kept + size > bytes || next == usize::MAX && men == self.most_men {
                shelves.remove(&half);
            } else {
                kept += size;
            }
        }
    }
}

//! Carries out a plan: small tables side by side, and each large one on every thread.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use antitb_rules::Material;
use antitb_support::files::remove_abandoned_files;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::planes::{Half, Workers};

use crate::cache::TableCache;
use crate::checkpoint::{Checkpoint, EVERY_TWO_MINUTES};
use crate::estimate;
use crate::plan::{Generator, Job, Plan};
use crate::schedule::{is_small, schedule};
use crate::successors::halves_read_by;
use crate::table::{self, Request};

/// Without a stated limit, spare tables are kept while the whole stays below this. More would
/// unpack fewer tables twice, but [`Generator::memory`] promises 2 GiB.
const USUAL_MEMORY: u64 = 1792 << 20;

/// How far a run has come.
///
/// ```
/// use antitb::{Generator, Progress, Rules};
///
/// let folder = tempfile::tempdir()?;
/// let plan = Generator::new(folder.path(), Rules::Lichess).plan(&["KvP".parse()?])?;
/// plan.run(|progress: Progress| {
///     if progress.finished {
///         println!("{} is written; {:.0}% done", progress.material, 100.0 * progress.done);
///     }
/// })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// A table that is being built.
    pub material: Material,
    /// Whether it has just been written.
    pub finished: bool,
    /// The share of the whole run that is done, from 0 to 1, by estimated time.
    pub done: f64,
}

struct Run<'a> {
    generator: &'a Generator,
    cache: TableCache<'a>,
    /// The memory for the jobs and the cache together.
    memory: u64,
    /// The estimated seconds that are done, and of the whole run.
    done: Mutex<f64>,
    seconds: f64,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl Plan {
    /// Builds the tables that are not sound. `progress` is called often, from any thread.
    ///
    /// A plan that does not fit in memory or on the disk is refused before any work.
    ///
    /// ```
    /// use antitb::{Generator, Rules};
    ///
    /// let folder = tempfile::tempdir()?;
    /// Generator::new(folder.path(), Rules::Lichess).plan(&["KvR".parse()?])?.run(|_| ())?;
    /// assert!(folder.path().join("KvR.wdl").exists() && folder.path().join("KvR.dtz").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, progress: impl Fn(Progress) + Sync) -> Result<(), Error> {
        let (generator, folder) = (&self.generator, &self.generator.folder);
        for job in self.jobs.iter().filter(|job| job.sound) {
            checkpoint(generator, job.material).remove();
        }
        let jobs = schedule(&self.jobs);
        let Some(largest) = jobs.iter().max_by_key(|job| job.memory) else {
            remove_abandoned_files(folder);
            return Ok(());
        };
        let available = generator.memory.or_else(estimate::system_memory).unwrap_or(u64::MAX);
        check_room(largest.material.to_string(), "memory", largest.memory, available)?;
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        remove_abandoned_files(folder);
        let (disk, free) = (jobs.iter().map(|job| job.disk).sum(), fs4::available_space(folder));
        check_room("this set of tables".into(), "disk", disk, free.unwrap_or(u64::MAX))?;

        let materials = Vec::from_iter(jobs.iter().map(|job| job.material));
        let run = Run {
            generator,
            cache: TableCache::new(folder, generator.rules, &materials),
            memory: generator.memory.unwrap_or(USUAL_MEMORY.min(available)),
            done: Mutex::new(0.0),
            seconds: jobs.iter().map(|job| job.seconds).sum(),
            progress: &progress,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(generator.threads).build();
        let pool = pool.map_err(|cause| {
            Error::io("start threads to write in", folder, std::io::Error::other(cause))
        })?;
        pool.install(|| run.build_all(&jobs))
    }
}

fn checkpoint(generator: &Generator, material: Material) -> Checkpoint<'static> {
    Checkpoint::new(&generator.folder, material, generator.rules, EVERY_TWO_MINUTES)
}

fn check_room(
    what: String,
    resource: &'static str,
    needed: u64,
    available: u64,
) -> Result<(), Error> {
    if needed > available {
        Err(Error::does_not_fit(what, resource, needed, available))
    } else {
        Ok(())
    }
}

impl Run<'_> {
    fn build_all(&self, jobs: &[Job]) -> Result<(), Error> {
        let workers = Workers { simd: Simd::detect(), parallel: self.generator.threads > 1 };
        let (small, large) = jobs.split_at(jobs.partition_point(|job| is_small(job.material)));
        // Tables with as many men and pawns don't depend on each other.
        let (size, mut first) = (|job: &Job| (job.material.men(), job.material.pawns()), 0);
        for independent in small.chunk_by(|a, b| size(a) == size(b)) {
            self.build_side_by_side(first, independent, workers)?;
            first += independent.len();
        }
        (first..)
            .zip(large)
            .try_for_each(|(number, job)| self.build(number, job, job.memory, workers))
    }

    /// Builds jobs that are numbered from `first`, as many at once as threads and memory allow.
    fn build_side_by_side(
        &self,
        first: usize,
        jobs: &[Job],
        workers: Workers,
    ) -> Result<(), Error> {
        let each = jobs.iter().map(|job| estimate::memory(job.material, 1)).max().unwrap_or(1);
        let at_once = (self.memory / each).clamp(1, self.generator.threads as u64);
        let queue = Mutex::new((first..).zip(jobs));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let results = workers.map(Vec::from_iter(0..at_once), |_| {
            while let Some((number, job)) = next() {
                let oldest = number.saturating_sub(at_once as usize);
                let built = self.build(oldest, job, at_once * each, Workers::serial(workers.simd));
                // Emptying the queue stops the other threads.
                built.inspect_err(|_| while next().is_some() {})?;
            }
            Ok(())
        });
        results.into_iter().collect()
    }

    /// Builds one table. The running jobs, of which `oldest` is the first, need `reserved` bytes.
    fn build(
        &self,
        oldest: usize,
        job: &Job,
        reserved: u64,
        workers: Workers,
    ) -> Result<(), Error> {
        let (Generator { folder, rules, .. }, material) = (self.generator, job.material);
        self.report(job, 0.0, false);
        // Another generator may have built it meanwhile.
        if self.generator.is_sound(material)? {
            self.report(job, 1.0, true);
            return Ok(());
        }
        let (keep, spare) = self.halves_to_keep(material, self.memory.saturating_sub(reserved));
        self.cache.trim(oldest, spare);
        self.load_small_tables(material, workers)?;

        let source = |half: Half| {
            let grid = self.cache.get(half, workers)?;
            // Promotion tables are large and read once, so they may not pile up.
            if half.table.men() == material.men() && !is_small(material) {
                self.cache.release(half, oldest, spare);
            }
            Ok(grid)
        };
        let request = Request {
            material,
            rules: *rules,
            source: &source,
            workers,
            keep: &Vec::from_iter(keep.iter().map(|half| half.turn)),
            progress: &|share| self.report(job, share, false),
            checkpoint: &checkpoint(self.generator, material),
            edit: None,
        };
        let table = table::solve(&request)?;
        table.write(folder, material, *rules)?;
        request.checkpoint.remove();
        keep.into_iter().zip(table.grids).for_each(|(half, grid)| self.cache.put(half, grid));
        self.report(job, 0.0, true);
        Ok(())
    }

    /// The halves of a table that later jobs read, if they fit in `spare` bytes, and what is left.
    fn halves_to_keep(&self, table: Material, spare: u64) -> (Vec<Half>, u64) {
        let halves = Half::turns(table).iter().map(|&turn| Half { table, turn });
        let wanted: Vec<_> = halves.filter(|&half| self.cache.wants(half)).collect();
        match spare.checked_sub(wanted.len() as u64 * estimate::kept_bytes(table)) {
            Some(left) => (wanted, left),
            None => (Vec::new(), spare),
        }
    }

    /// Unpacks the small tables that one reads, side by side.
    fn load_small_tables(&self, reader: Material, workers: Workers) -> Result<(), Error> {
        let small: HashSet<_> =
            halves_read_by(reader).into_iter().filter(|half| is_small(half.table)).collect();
        let load = |half| self.cache.get(half, Workers::serial(workers.simd)).map(drop);
        workers.map(Vec::from_iter(small), load).into_iter().collect()
    }

    /// Notes that a further `share` of a job is done.
    fn report(&self, job: &Job, share: f64, finished: bool) {
        let mut seconds = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *seconds += share * job.seconds;
        let done = (*seconds / self.seconds).min(1.0);
        (self.progress)(Progress { material: job.material, finished, done });
    }
}

//! Carries out a plan: small tables side by side, and each large one on every thread.

use std::sync::Mutex;

use antitb_rules::Material;
use antitb_support::files::remove_abandoned_files;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::planes::Workers;

use crate::cache::TableCache;
use crate::checkpoint::{Checkpoint, EVERY_TWO_MINUTES};
use crate::estimate;
use crate::memory::{self, SMALL_MEN};
use crate::plan::{Generator, Job, Plan};
use crate::scratch::{Scratch, lock};
use crate::table::{self, Request};

/// Without a stated limit, a run may take this much. More would unpack fewer tables twice, but
/// [`Generator::memory`] promises 2 GiB.
const USUAL_MEMORY: u64 = 1792 << 20;
/// What is spare goes to the cache and the scratch, but for one part in so many. That is for the
/// memory that the allocator holds back when they free it.
const FRAGMENTATION: u64 = 5;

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
    workers: Workers,
    /// The budget of the whole run.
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
        let jobs = Vec::from_iter(self.jobs.iter().filter(|job| !job.sound).copied());
        let Some(largest) = jobs.iter().max_by_key(|job| job.memory) else {
            remove_abandoned_files(folder);
            return Ok(());
        };
        let available = generator.memory.or_else(memory::available).unwrap_or(u64::MAX);
        check_room(largest.material.to_string(), "memory", largest.memory, available)?;
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        remove_abandoned_files(folder);
        let spill = jobs.iter().map(|job| estimate::spill(job.material)).max().unwrap_or(0);
        let disk = spill + jobs.iter().map(|job| job.disk).sum::<u64>();
        let free = fs4::available_space(folder);
        check_room("this set of tables".into(), "disk", disk, free.unwrap_or(u64::MAX))?;

        let workers = Workers { simd: Simd::detect(), parallel: generator.threads > 1 };
        let run = Run {
            generator,
            cache: TableCache::new(folder, generator.rules, workers.simd, 0),
            workers,
            memory: generator.memory.unwrap_or(USUAL_MEMORY.min(available)),
            done: Mutex::new(0.0),
            seconds: jobs.iter().map(|job| job.seconds).sum(),
            progress: &progress,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(generator.threads).build();
        let pool = pool.map_err(|cause| {
            Error::io("start threads to write in", folder, std::io::Error::other(cause))
        })?;
        // Tables with as many men and pawns don't depend on each other.
        let size = |job: &Job| (job.material.men(), job.material.pawns());
        pool.install(|| {
            jobs.chunk_by(|a, b| size(a) == size(b)).try_for_each(|jobs| run.build_all(jobs))
        })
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
    /// Builds tables that don't depend on each other, as many at once as threads and memory allow.
    fn build_all(&self, jobs: &[Job]) -> Result<(), Error> {
        let threads = self.generator.threads;
        let most = |bytes: &dyn Fn(Material) -> u64| {
            jobs.iter().map(|job| bytes(job.material)).max().unwrap_or(0)
        };
        let needed = |at_once: usize| {
            at_once as u64 * most(&|table| memory::floor(table, threads.div_ceil(at_once)))
        };
        let side_by_side =
            if jobs[0].material.men() <= SMALL_MEN { threads.min(jobs.len()) } else { 1 };
        let at_once =
            (2..=side_by_side).rfind(|&at_once| needed(at_once) <= self.memory).unwrap_or(1);

        let spare = self.memory.saturating_sub(needed(at_once));
        let spare = spare - spare / FRAGMENTATION;
        // Small tables have little to spill, and read the same ones again and again.
        let cached =
            if jobs[0].material.men() <= SMALL_MEN { spare - spare / 4 } else { spare / 4 };
        self.cache.resize(at_once as u64 * most(&memory::least_cache) + cached);
        let room = at_once as u64 * most(&memory::least_scratch) + spare - cached;
        let scratch = Scratch::new(&self.generator.folder, room.try_into().unwrap_or(usize::MAX));
        self.workers.in_lanes(at_once, jobs.to_vec(), |(), job| {
            self.build(&job, threads.div_ceil(at_once), &scratch)
        })
    }

    fn build(&self, job: &Job, threads: usize, scratch: &Scratch<'_>) -> Result<(), Error> {
        let (Generator { folder, rules, .. }, material) = (self.generator, job.material);
        self.report(job, 0.0, false);
        // Another generator may have built it meanwhile.
        if self.generator.is_sound(material)? {
            self.report(job, 1.0, true);
            return Ok(());
        }
        let checkpoint = &checkpoint(self.generator, material);
        table::build(&Request {
            material,
            rules: *rules,
            folder,
            source: &|half| self.cache.get(half),
            open: &|table| self.cache.open(table),
            workers: self.workers,
            threads,
            scratch,
            progress: &|share| self.report(job, share, false),
            checkpoint,
            edit: None,
        })?;
        checkpoint.remove();
        self.report(job, 0.0, true);
        Ok(())
    }

    /// Notes that a further `share` of a job is done.
    fn report(&self, job: &Job, share: f64, finished: bool) {
        let mut seconds = lock(&self.done);
        *seconds += share * job.seconds;
        let done = (*seconds / self.seconds).min(1.0);
        (self.progress)(Progress { material: job.material, finished, done });
    }
}

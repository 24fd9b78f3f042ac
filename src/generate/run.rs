//! Carries out a plan: small tables side by side, and each large one on every thread.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use antitb_rules::Material;
use antitb_support::files::remove_abandoned_files;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::planes::{Half, Workers};

use super::checkpoint::{Checkpoint, EVERY_TWO_MINUTES};
use super::library::{Library, halves_read_by};
use super::table::{self, Request};
use super::{Generator, Job, Plan, Progress, estimate};

/// Tables of up to this many men are each built on one thread.
const SMALL_MEN: usize = 4;
/// Without a stated limit, spare tables are kept while the whole stays below this.
const USUAL_MEMORY: u64 = 1792 << 20;

struct Run<'a> {
    generator: &'a Generator,
    library: Library<'a>,
    /// The memory for the jobs and the library together.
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
    pub fn run(&self, progress: impl Fn(Progress) + Sync) -> Result<(), Error> {
        let generator = &self.generator;
        for job in self.jobs.iter().filter(|job| job.sound) {
            generator.checkpoint(job.material).remove();
        }
        let jobs = schedule(&self.jobs);
        let Some(largest) = jobs.iter().max_by_key(|job| job.memory) else {
            remove_abandoned_files(&generator.folder);
            return Ok(());
        };
        let available = generator.memory.or_else(estimate::system_memory).unwrap_or(u64::MAX);
        check_room(largest.material.to_string(), "memory", largest.memory, available)?;
        let folder = &generator.folder;
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        remove_abandoned_files(folder);
        let free = fs4::available_space(folder).unwrap_or(u64::MAX);
        check_room(
            "this set of tables".into(),
            "disk",
            jobs.iter().map(|job| job.disk).sum(),
            free,
        )?;

        let run = Run {
            generator,
            library: Library::new(
                folder,
                generator.rules,
                &Vec::from_iter(jobs.iter().map(|job| job.material)),
            ),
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

impl Generator {
    fn checkpoint(&self, material: Material) -> Checkpoint<'static> {
        Checkpoint::new(&self.folder, material, self.rules, EVERY_TWO_MINUTES)
    }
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

/// The jobs to do. A large table follows its promotions closely, while they are still in memory.
fn schedule(jobs: &[Job]) -> Vec<Job> {
    fn visit(material: Material, waiting: &mut BTreeMap<Material, Job>, order: &mut Vec<Job>) {
        if let Some(job) = waiting.remove(&material) {
            material
                .dependencies()
                .into_iter()
                .rev()
                .for_each(|other| visit(other, waiting, order));
            order.push(job);
        }
    }
    let (mut order, large): (Vec<Job>, Vec<Job>) =
        jobs.iter().filter(|job| !job.sound).partition(|job| job.material.men() <= SMALL_MEN);
    let mut waiting = large.iter().map(|job| (job.material, *job)).collect();
    for same_men in large.chunk_by(|a, b| a.material.men() == b.material.men()) {
        same_men.iter().rev().for_each(|job| visit(job.material, &mut waiting, &mut order));
    }
    order
}

impl Run<'_> {
    fn build_all(&self, jobs: &[Job]) -> Result<(), Error> {
        let workers = Workers { simd: Simd::detect(), parallel: self.generator.threads > 1 };
        let small = jobs.partition_point(|job| job.material.men() <= SMALL_MEN);
        let mut first = 0;
        // Tables with as many men and pawns don't depend on each other.
        for wave in jobs[..small].chunk_by(|a, b| {
            (a.material.men(), a.material.pawns()) == (b.material.men(), b.material.pawns())
        }) {
            let each = wave.iter().map(|job| estimate::memory(job.material, 1)).max().unwrap_or(1);
            let lanes = (self.memory / each).clamp(1, self.generator.threads as u64);
            let queue = Mutex::new((first..small).zip(wave));
            let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            let results = workers.map(Vec::from_iter(0..lanes), |_| {
                while let Some((number, job)) = next() {
                    let built = self.build(
                        number.saturating_sub(lanes as usize),
                        job,
                        lanes * each,
                        Workers::serial(workers.simd),
                    );
                    // Emptying the queue stops the other lanes.
                    built.inspect_err(|_| while next().is_some() {})?;
                }
                Ok(())
            });
            results.into_iter().collect::<Result<(), Error>>()?;
            first += wave.len();
        }
        (small..)
            .zip(&jobs[small..])
            .try_for_each(|(number, job)| self.build(number, job, job.memory, workers))
    }

    /// Builds one table. The running jobs, of which `oldest` is the first, need `reserved` bytes.
    fn build(
        &self,
        oldest: usize,
        job: &Job,
        reserved: u64,
        workers: Workers,
    ) -> Result<(), Error> {
        let Generator { folder, rules, .. } = self.generator;
        let material = job.material;
        let report = |share: f64, finished: bool| {
            let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += share * job.seconds;
            (self.progress)(Progress { material, finished, done: (*done / self.seconds).min(1.0) });
        };
        report(0.0, false);
        // Another generator may have built it meanwhile.
        if self.generator.is_sound(material)? {
            report(1.0, true);
            return Ok(());
        }
        let mut spare = self.memory.saturating_sub(reserved);
        let halves = Half::turns(material).iter().map(|&turn| Half { table: material, turn });
        let mut keep: Vec<_> = halves.filter(|&half| self.library.wants(half)).collect();
        match spare.checked_sub(keep.len() as u64 * estimate::kept_bytes(material)) {
            Some(left) => spare = left,
            None => keep.clear(),
        }
        self.library.trim(oldest, spare);
        let small: HashSet<_> = halves_read_by(material)
            .into_iter()
            .filter(|half| half.table.men() <= SMALL_MEN)
            .collect();
        let loaded = workers.map(Vec::from_iter(small), |half| {
            self.library.get(half, Workers::serial(workers.simd)).map(drop)
        });
        loaded.into_iter().collect::<Result<(), _>>()?;

        let source = |half: Half| {
            let grid = self.library.get(half, workers)?;
            // Promotion tables are large and read once, so they may not pile up.
            if half.table.men() == material.men() && material.men() > SMALL_MEN {
                self.library.release(half, oldest, spare);
            }
            Ok(grid)
        };
        let request = Request {
            material,
            rules: *rules,
            source: &source,
            workers,
            keep: &Vec::from_iter(keep.iter().map(|half| half.turn)),
            progress: &|share| report(share, false),
            checkpoint: &self.generator.checkpoint(material),
            edit: None,
        };
        let mut table = table::solve(&request)?;
        table.write(folder, material, *rules)?;
        request.checkpoint.remove();
        keep.into_iter()
            .zip(table.grids.drain(..))
            .for_each(|(half, grid)| self.library.put(half, grid));
        report(0.0, true);
        Ok(())
    }
}

//! Carries out a plan: small tables side by side, and each large one on every thread.

use std::sync::Mutex;

use antitb_rules::{Color, Material};
use antitb_support::files::remove_abandoned_files;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::planes::{Recycling, Workers};

use crate::metric::Metric;
use crate::one_table::build_table;
use crate::planning::budget::{self, GroupBudget};
use crate::planning::handovers::PawnSide;
use crate::planning::plan::{BuildStep, Generator, Plan, check_memory, check_room};
use crate::planning::{estimate, handovers};
use crate::queue;
use crate::scratch::{Scratch, lock};
use crate::solving::cache::TableCache;
use crate::solving::handover::Handovers;
use crate::solving::task::TableTask;
use crate::storing::checkpoint::{EVERY_TWO_MINUTES, TableCheckpoint};

/// Without a stated limit, a run may take this much. More would unpack fewer tables twice, but
/// [`Generator::memory`] promises 2 GiB.
const USUAL_MEMORY: u64 = 1920 << 20;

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

struct PlanRun<'a> {
    generator: &'a Generator,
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
            for &metric in generator.metrics() {
                checkpoint(generator, job.material, metric).remove();
            }
        }
        let waiting = self.jobs.iter().filter(|job| !job.sound);
        let Some(largest) = waiting.max_by_key(|job| job.memory) else {
            remove_abandoned_files(folder);
            return Ok(());
        };
        let (available, steps) =
            (check_memory(generator, largest.material, largest.memory)?, &self.steps);
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        remove_abandoned_files(folder);
        let spill = steps.iter().map(|step| estimate::spill(step.material, step.metric)).max();
        let disk = spill.unwrap_or(0) + steps.iter().map(|step| step.disk).sum::<u64>();
        let free = fs4::available_space(folder);
        check_room("this set of tables".into(), "disk", disk, free.unwrap_or(u64::MAX))?;

        let workers = Workers { simd: Simd::detect(), parallel: generator.threads > 1 };
        let run = PlanRun {
            generator,
            workers,
            memory: generator.memory.unwrap_or(USUAL_MEMORY.min(available)),
            done: Mutex::new(0.0),
            seconds: steps.iter().map(|step| step.seconds).sum(),
            progress: &progress,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(generator.threads).build();
        let pool = pool.map_err(|cause| {
            Error::io("start threads to write in", folder, std::io::Error::other(cause))
        })?;
        let group = |step: &BuildStep| (step.metric, handovers::group(step.material));
        pool.install(|| {
            steps.chunk_by(|a, b| group(a) == group(b)).try_for_each(|steps| run.build_all(steps))
        })
    }
}

fn checkpoint(
    generator: &Generator,
    material: Material,
    metric: Metric,
) -> TableCheckpoint<'static> {
    TableCheckpoint::new(&generator.folder, (material, metric), generator.rules, EVERY_TWO_MINUTES)
}

impl PlanRun<'_> {
    /// Builds a group of tables, as many at once as threads and memory allow.
    fn build_all(&self, steps: &[BuildStep]) -> Result<(), Error> {
        let Generator { ref folder, rules, threads, .. } = *self.generator;
        // Tables with as many pawns are more alike in their needs, and so fit a tighter budget.
        let pawns = |step: &BuildStep| step.material.pawns();
        let is_mixed = steps.iter().any(|step| pawns(step) != pawns(&steps[0]));
        if is_mixed && budget::least_memory(steps, threads) > self.memory {
            let mut steps = steps.to_vec();
            steps.sort_by_key(pawns);
            return steps
                .chunk_by(|a, b| pawns(a) == pawns(b))
                .try_for_each(|steps| self.build_all(steps));
        }
        let GroupBudget { at_once, cache: [results, depths], scratch, recycling, handovers } =
            GroupBudget::new(steps, threads, self.memory);
        let cache = TableCache::new(folder, rules, self.workers.simd);
        cache.resize(results, depths);
        let (scratch, handovers) = (Scratch::new(folder, scratch), Handovers::new(handovers));
        let recycling = Recycling::new(recycling);
        rayon::broadcast(|_| Recycling::use_on_this_thread(recycling.clone()));
        let tables = Vec::from_iter(steps.iter().map(|step| step.material));
        queue::build_each(&tables, at_once, &|place, shares| {
            let own_threads = threads.min(shares * threads.div_ceil(at_once));
            self.build(&steps[place], own_threads, (&cache, &scratch, &handovers))
        })
    }

    fn build(
        &self,
        step: &BuildStep,
        threads: usize,
        (cache, scratch, handovers): (&TableCache<'_>, &Scratch<'_>, &Handovers),
    ) -> Result<(), Error> {
        let (Generator { folder, rules, .. }, BuildStep { material, metric, .. }) =
            (self.generator, *step);
        self.report(step, 0.0, false);
        // Another generator may have built it meanwhile.
        if self.generator.is_sound(material, metric)? {
            for turn in Color::ALL {
                handovers.take(PawnSide { table: material, turn }, drop);
            }
            self.report(step, 1.0, step.is_last);
            return Ok(());
        }
        let checkpoint = &checkpoint(self.generator, material, metric);
        let task = TableTask {
            material,
            metric,
            rules: *rules,
            folder,
            cache,
            handovers,
            workers: self.workers,
            threads,
            scratch,
            progress: &|share| self.report(step, share, false),
        };
        build_table(&task, checkpoint)?;
        checkpoint.remove();
        self.report(step, 0.0, step.is_last);
        Ok(())
    }

    /// Notes that a further `share` of a step is done.
    fn report(&self, step: &BuildStep, share: f64, finished: bool) {
        let mut seconds = lock(&self.done);
        *seconds += share * step.seconds;
        let done = (*seconds / self.seconds).min(1.0);
        (self.progress)(Progress { material: step.material, finished, done });
    }
}

//! Carries out a plan: small tables side by side, and each large one on every thread.

use std::sync::Mutex;

use antitb_rules::{Color, Material};
use antitb_support::files::remove_abandoned_files;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::planes::{Recycling, Workers};

use crate::metric::Metric;
use crate::one_table::build_table;
use crate::planning::handovers::PawnSide;
use crate::planning::memory::{self, SMALL_MEN};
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
const USUAL_MEMORY: u64 = 2 << 30;
/// What is spare goes to the cache and the scratch, but for one part in so many. That is for the
/// memory that the allocator holds back when they free it.
const FRAGMENTATION: u64 = 5;
/// Of what handovers and the cache share, at least one part in so many is for the cache.
const CACHED_PART: u64 = 4;
/// Up to so much of what is spare is recycled among the planes of each table in hand. The three are
/// for no pawn, one and more, with which the planes grow smaller.
const RECYCLED_BYTES: [u64; 3] = [96 << 20, 64 << 20, 16 << 20];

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

fn to_usize(bytes: u64) -> usize {
    bytes.try_into().unwrap_or(usize::MAX)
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
        let (threads, is_small) = (self.generator.threads, steps[0].material.men() <= SMALL_MEN);
        let most = |bytes: fn(Material) -> u64| {
            steps.iter().map(|step| bytes(step.material)).max().unwrap_or(0)
        };
        let needed = |at_once: usize| {
            let floors = steps.iter().map(|step| step.floor(threads.div_ceil(at_once)));
            at_once as u64 * floors.max().unwrap_or(0)
        };
        let side_by_side = if is_small { threads.min(steps.len()) } else { 1 };
        let at_once =
            (2..=side_by_side).rfind(|&at_once| needed(at_once) <= self.memory).unwrap_or(1);

        let spare = self.memory.saturating_sub(needed(at_once));
        let spare = spare - spare / FRAGMENTATION;
        let wanted = at_once as u64 * most(|table| RECYCLED_BYTES[table.pawns().min(2)]);
        let recycled = wanted.min(spare / 4);
        // Small tables have little to spill, and read the same ones again and again.
        let shared = if is_small { spare - recycled - spare / 12 } else { spare / 4 };
        let tables = Vec::from_iter(steps.iter().map(|step| step.material));
        let may_hand_over = is_small && steps[0].metric == Metric::Dtz;
        let for_handovers = if may_hand_over { shared - shared / CACHED_PART } else { 0 };
        let plan = handovers::plan(&tables, [threads, at_once], to_usize(for_handovers));
        let (cached, handovers) = (shared - plan.bytes as u64, Handovers::new(plan));
        let least = |bytes| at_once as u64 * most(bytes);
        let cache =
            TableCache::new(&self.generator.folder, self.generator.rules, self.workers.simd);
        match steps[0].metric {
            Metric::Dtz => cache.resize(least(memory::least_cache) + cached, 0),
            Metric::Dtw => cache.resize(
                least(memory::least_cache) + cached / 2,
                least(memory::least_depth_cache) + cached / 2,
            ),
        }
        let room = least(memory::least_scratch) + spare - shared - recycled;
        let scratch = Scratch::new(&self.generator.folder, to_usize(room));
        // Nearly all that small tables keep in the cache or hand over is planes too.
        let recycling = Recycling::new(to_usize(recycled + if may_hand_over { shared } else { 0 }));
        rayon::broadcast(|_| Recycling::use_on_this_thread(recycling.clone()));
        queue::build_each(&tables, at_once, &|place| {
            self.build(&steps[place], threads.div_ceil(at_once), (&cache, &scratch, &handovers))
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

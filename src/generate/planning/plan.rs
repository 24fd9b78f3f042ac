//! Which tables a request needs, and what they will cost.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;

use antitb_rules::{MAX_MEN, Material, Rules};
use antitb_tables::Error;
use antitb_tables::format::{Kind, MOST_DTW_MEN, Reader};

use super::estimate;
use super::handovers::building_order;
use super::machine::available_memory;
use super::memory;
use crate::metric::Metric;

/// Builds tables in a folder.
///
/// The files are the same, byte for byte, on any machine and with any number of threads. A file
/// appears only when it is whole, so a run that was killed is finished by running it again.
///
/// ```
/// use antitb::{Generator, Rules, Tablebase, Wdl};
///
/// let folder = tempfile::tempdir()?;
/// Generator::new(folder.path(), Rules::Lichess).plan(&["KvR".parse()?])?.run(|_| ())?;
/// let tables = Tablebase::open(folder.path(), Rules::Lichess);
/// assert_eq!(tables.wdl(&"8/8/8/3K4/8/8/8/5r2 b".parse()?)?, Wdl::Win);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    pub(crate) folder: PathBuf,
    pub(crate) rules: Rules,
    pub(crate) threads: usize,
    pub(crate) memory: Option<u64>,
    dtw: bool,
}

/// One table of a [`Plan`], with estimates of its cost.
///
/// ```
/// use antitb::{Generator, Rules};
///
/// let folder = tempfile::tempdir()?;
/// let plan = Generator::new(folder.path(), Rules::Lichess).plan(&["KRvN".parse()?])?;
/// let job = plan.jobs().last().unwrap();
/// assert_eq!((job.material.to_string(), job.sound), ("KRvN".into(), false));
/// println!("{:.3} s, {} bytes of memory, {} on disk", job.seconds, job.memory, job.disk);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The table.
    pub material: Material,
    /// Whether its files are there and pass their checksums, so that it will be skipped.
    pub sound: bool,
    /// Time on one core.
    pub seconds: f64,
    /// The least memory in which these threads build it, in bytes.
    pub memory: u64,
    /// Bytes of its files.
    pub disk: u64,
}

/// One metric of one table that is to be solved, with the estimates that a [`Job`] sums up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BuildStep {
    pub(crate) material: Material,
    pub(crate) metric: Metric,
    pub(crate) seconds: f64,
    pub(crate) disk: u64,
    /// Whether it finishes its job.
    pub(crate) is_last: bool,
}

impl BuildStep {
    fn new(material: Material, metric: Metric) -> BuildStep {
        let (seconds, disk) =
            (estimate::seconds(material, metric), estimate::disk(material, metric));
        BuildStep { material, metric, seconds, disk, is_last: false }
    }

    /// Its least memory on so many threads.
    pub(crate) fn floor(&self, threads: usize) -> u64 {
        match self.metric {
            Metric::Dtz => memory::floor(self.material, threads),
            Metric::Dtw => memory::depth_floor(self.material, threads),
        }
    }
}

/// The tables that a request needs.
///
/// ```
/// use antitb::{Generator, Rules};
///
/// let folder = tempfile::tempdir()?;
/// let plan = Generator::new(folder.path(), Rules::Lichess).plan(&["KRvN".parse()?])?;
/// // A capture leads to KvN or RvN.
/// assert_eq!(plan.jobs().len(), 3);
/// assert_eq!(plan.jobs()[2].material, "KRvN".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Plan {
    pub(crate) generator: Generator,
    pub(crate) jobs: Vec<Job>,
    /// By metric, and then in the order of building.
    pub(crate) steps: Vec<BuildStep>,
}

impl Generator {
    /// Builds in `folder`, on every core.
    pub fn new(folder: impl Into<PathBuf>, rules: Rules) -> Generator {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Generator { folder: folder.into(), rules, threads, memory: None, dtw: false }
    }

    /// Uses so many threads, and at least one.
    #[must_use]
    pub fn threads(self, threads: usize) -> Generator {
        Generator { threads: threads.max(1), ..self }
    }

    /// Stays within so many bytes, by keeping what does not fit in temporary files beside the
    /// tables. It refuses only below a table's [`Job::memory`]. Without a limit, a run takes what its
    /// largest table needs, or up to 2 GiB if that spares it work.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Generator {
        Generator { memory: Some(bytes), ..self }
    }

    /// Also builds the [depth to win](antitb_tables::Tablebase::dtw), as a third file of each table.
    /// A table of more than five men is then refused.
    ///
    /// ```
    /// use antitb::{Generator, Rules};
    ///
    /// let folder = tempfile::tempdir()?;
    /// Generator::new(folder.path(), Rules::Lichess).dtw(true).plan(&["KvR".parse()?])?.run(|_| ())?;
    /// assert!(folder.path().join("KvR.dtw").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn dtw(self, dtw: bool) -> Generator {
        Generator { dtw, ..self }
    }

    /// Lists these tables and all that they depend on. It writes nothing.
    ///
    /// A damaged file is to be rebuilt. One of other rules or a newer version is an error, because
    /// rebuilding it would destroy a good table.
    ///
    /// ```
    /// use antitb::{Generator, Rules};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let (generator, wanted) = (Generator::new(folder.path(), Rules::Lichess), ["KvR".parse()?]);
    /// assert!(!generator.plan(&wanted)?.jobs()[0].sound);
    /// generator.plan(&wanted)?.run(|_| ())?;
    /// assert!(generator.plan(&wanted)?.jobs()[0].sound);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan(&self, materials: &[Material]) -> Result<Plan, Error> {
        if let Some(material) = materials.iter().find(|material| material.men() > MAX_MEN) {
            return Err(Error::too_many_men(material.men()));
        }
        if self.dtw {
            Error::check_men(materials, "the depth to win", MOST_DTW_MEN)?;
        }
        let (mut jobs, mut steps) = (Vec::new(), Vec::new());
        for material in Material::closure(materials.iter().copied()) {
            let (mut all, mut lacking) = (Vec::new(), Vec::new());
            for &metric in self.metrics() {
                all.push(BuildStep::new(material, metric));
                if !self.is_sound(material, metric)? {
                    lacking.extend(all.last());
                }
            }
            let sound = lacking.is_empty();
            jobs.push(Job { sound, ..self.job(material, if sound { &all } else { &lacking }) });
            steps.extend(lacking.pop().map(|last| BuildStep { is_last: true, ..last }));
            steps.extend(lacking);
        }
        steps.sort_by_cached_key(|step| (step.metric, building_order(step.material)));
        Ok(Plan { generator: self.clone(), jobs, steps })
    }

    /// Refuses at once a request that leads to a table of the most men for which there is no room.
    /// To plan one with many pawns takes seconds, since it depends on thousands of others.
    #[doc(hidden)]
    pub fn check_largest(&self, materials: &[Material]) -> Result<(), Error> {
        let wanted =
            materials.iter().map(|table| table.table()).filter(|table| table.men() == MAX_MEN);
        let wanted = BTreeSet::from_iter(wanted);
        // Those without pawns have the highest floors, and the quickest to work out.
        let is_pawnless = |table: &Material| table.men() == MAX_MEN && table.pawns() == 0;
        let is_built = |table| Kind::Wdl.file(&self.folder, table, self.rules).path.exists();
        let floors = Material::closure(wanted.iter().copied())
            .into_iter()
            .filter(|table| is_pawnless(table) && !is_built(*table))
            .map(|table| (memory::floor(table, self.threads), table));
        let Some((floor, largest)) = floors.max() else { return Ok(()) };
        let leads_there = |table: &&Material| Material::closure([**table]).contains(&largest);
        let what = match wanted.iter().filter(|_| !wanted.contains(&largest)).find(leads_there) {
            Some(table) => format!("{largest}, which {table} depends on,"),
            None => largest.to_string(),
        };
        check_room(what, "memory", floor, self.available_memory())
    }

    fn available_memory(&self) -> u64 {
        self.memory.or_else(available_memory).unwrap_or(u64::MAX)
    }

    /// The cost of one table, without a look at the folder.
    #[doc(hidden)]
    pub fn estimate(&self, material: Material) -> Job {
        let steps = self.metrics().iter().map(|&metric| BuildStep::new(material, metric));
        self.job(material, &Vec::from_iter(steps))
    }

    /// The job that consists of these steps.
    fn job(&self, material: Material, steps: &[BuildStep]) -> Job {
        Job {
            material,
            sound: false,
            seconds: steps.iter().map(|step| step.seconds).sum(),
            memory: steps.iter().map(|step| step.floor(self.threads)).max().unwrap_or(0),
            disk: steps.iter().map(|step| step.disk).sum(),
        }
    }

    pub(crate) fn metrics(&self) -> &'static [Metric] {
        if self.dtw { &[Metric::Dtz, Metric::Dtw] } else { &[Metric::Dtz] }
    }

    /// Whether a metric's files are there, belong with the WDL file and pass their checksums.
    pub(crate) fn is_sound(&self, material: Material, metric: Metric) -> Result<bool, Error> {
        let open =
            |kind: Kind| match Reader::open(kind.file(&self.folder, material, self.rules), kind, 0)
            {
                Err(Error::Missing(_) | Error::Damaged { .. }) => Ok(None),
                opened => opened.map(Some),
            };
        let files: Vec<_> =
            metric.kinds().iter().map(|&kind| open(kind)).collect::<Result<_, _>>()?;
        let Some(wdl) = open(Kind::Wdl)? else { return Ok(false) };
        let passes =
            |file: &Reader| file.check_pair(&wdl).and_then(|()| file.check_shards()).is_ok();
        Ok(files.iter().all(|file| file.as_ref().is_some_and(passes)))
    }
}

impl Plan {
    /// Every table, each after those that it depends on.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }
}

/// Refuses a table that needs more memory than there is, and else tells how much there is.
pub(crate) fn check_memory(
    generator: &Generator,
    table: Material,
    needed: u64,
) -> Result<u64, Error> {
    let available = generator.available_memory();
    check_room(table.to_string(), "memory", needed, available).map(|()| available)
}

/// Refuses `what` if it needs more of a resource than there is.
pub(crate) fn check_room(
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

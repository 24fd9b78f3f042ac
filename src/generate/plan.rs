//! Which tables a request needs, and what they will cost.

use std::num::NonZero;
use std::path::PathBuf;

use antitb_rules::{MAX_MEN, Material, Rules};
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader};

use crate::{estimate, memory};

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
    /// Bytes of its two files.
    pub disk: u64,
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
}

impl Generator {
    /// Builds in `folder`, on every core.
    pub fn new(folder: impl Into<PathBuf>, rules: Rules) -> Generator {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Generator { folder: folder.into(), rules, threads, memory: None }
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
        let jobs = Material::closure(materials.iter().copied()).into_iter().map(|material| {
            Ok(Job {
                material,
                sound: self.is_sound(material)?,
                seconds: estimate::seconds(material),
                memory: memory::floor(material, self.threads),
                disk: estimate::disk(material),
            })
        });
        Ok(Plan { generator: self.clone(), jobs: jobs.collect::<Result<_, _>>()? })
    }

    /// Whether both files of a table are there, belong together and pass their checksums.
    pub(crate) fn is_sound(&self, material: Material) -> Result<bool, Error> {
        let [wdl, dtz] = Kind::ALL.map(|kind| {
            match Reader::open(kind.file(&self.folder, material, self.rules), kind, 0) {
                Err(Error::Missing(_) | Error::Damaged { .. }) => Ok(None),
                opened => opened.map(Some),
            }
        });
        let (Some(wdl), Some(dtz)) = (wdl?, dtz?) else { return Ok(false) };
        Ok(dtz
            .check_pair(&wdl)
            .and_then(|()| wdl.check_shards())
            .and_then(|()| dtz.check_shards())
            .is_ok())
    }
}

impl Plan {
    /// Every table, each after those that it depends on.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }
}

//! A folder of tables, as the library's users see it.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use antitb_rules::{MAX_MEN, Material, Position, Rules, Value, Wdl};
use antitb_support::files::file_system;

use super::catalog::Catalog;
use super::search::Prober;
use crate::error::Error;
use crate::format::Kind;
use crate::format::storage::{Mapping, Storage};

const DEFAULT_MEMORY: usize = 64 << 20;
/// For the files that are not mapped. Those of four men fit.
const DEFAULT_COPIED_BYTES: usize = 64 << 20;

/// A folder of tables.
///
/// Files are opened when first needed. Share one `Tablebase` between threads.
///
/// # Files that change
///
/// If a file is overwritten, cut short or deleted while in use, each answer is still right or else
/// an error. For that, files are read and checked, with up to 64 MiB of them and 32 descriptors kept.
/// That holds the WDL and DTZ files of four men. A larger file, or one for which there is no room, is
/// mapped instead, but only if it is write-protected, as the generator leaves it, and this process
/// could not write to it anyway, as root can. A warm probe of small or mapped files takes no lock and
/// allocates nothing. One of any other file takes a short lock, and may have to read a block.
///
/// Nobody may override the protection of a mapped file, as root and its owner can, and its disk or
/// share must not go away. [`Tablebase::without_mapping`] is safe even then.
///
/// ```
/// use antitb::{Rules, Tablebase, Wdl};
///
/// # let folder = antitb_generate::testing::tables(2).folder();
/// let tables = Tablebase::open(folder, Rules::Lichess);
/// let position = "8/8/8/3K4/8/8/8/5r2 b - - 69 90".parse()?;
/// assert_eq!(tables.wdl(&position)?, Wdl::Win);
/// assert_eq!(tables.value(&position)?.category(position.clock()), Wdl::CursedWin);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tablebase {
    pub(super) prober: Prober,
}

impl Tablebase {
    /// Uses the tables in `folder`, which must follow `rules`. Nothing is read yet.
    pub fn open(folder: impl Into<PathBuf>, rules: Rules) -> Tablebase {
        let storage = Storage::new(Mapping::Protected, DEFAULT_COPIED_BYTES);
        let catalog = Catalog::new(folder.into(), rules, storage);
        Tablebase { prober: Prober::new(catalog, DEFAULT_MEMORY) }
    }

    /// Sets the memory for unpacked tables and recent results, which is 64 MiB by default and is never
    /// exceeded.
    ///
    /// A table that is probed often is unpacked, for as long as there is room. Its next probes each
    /// do a piece of that, which for up to five men is about a millisecond at most. A short-lived
    /// thread waits for the system to supply the memory. All tables of up to four men fit in 1 GiB.
    #[must_use]
    pub fn with_memory(self, bytes: usize) -> Tablebase {
        self.reopened(self.prober.catalog.storage.clone(), bytes)
    }

    /// Maps no file, so that every answer is right or an error even if a disk goes away.
    ///
    /// A block is checked whenever it is read, and up to `cache_bytes` of blocks are kept, besides
    /// the [unpacked tables](Tablebase::with_memory). All of four men fit in 64 MiB.
    ///
    /// ```
    /// use antitb::{Rules, Tablebase, Wdl};
    ///
    /// # let folder = antitb_generate::testing::tables(2).folder();
    /// let tables = Tablebase::open(folder, Rules::Lichess).without_mapping(64 << 20);
    /// assert_eq!(tables.wdl(&"8/8/8/3K4/8/8/8/5r2 b".parse()?)?, Wdl::Win);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn without_mapping(self, cache_bytes: usize) -> Tablebase {
        self.reopened(Storage::new(Mapping::Never, cache_bytes), self.prober.memory)
    }

    /// Maps every file, also for root and where it is not write-protected.
    ///
    /// # Safety
    ///
    /// No file may be written to or cut short while this lives, as `cp` onto it does. A probe could
    /// then give a wrong value, or the system could end the process. A file may be deleted, or have
    /// another renamed over it.
    #[must_use]
    pub unsafe fn with_mapping(self) -> Tablebase {
        self.reopened(Storage::new(Mapping::Always, DEFAULT_COPIED_BYTES), self.prober.memory)
    }

    fn reopened(&self, storage: Storage, memory: usize) -> Tablebase {
        let catalog = Catalog::new(self.folder().to_owned(), self.rules(), storage);
        Tablebase { prober: Prober::new(catalog, memory) }
    }

    /// The folder of the tables.
    pub fn folder(&self) -> &Path {
        &self.prober.catalog.folder
    }

    /// The rules that the values follow.
    pub fn rules(&self) -> Rules {
        self.prober.catalog.rules
    }

    /// The result at clock 0. It needs no DTZ file.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// assert_eq!(tables.wdl(&"8/8/8/8/8/3K4/8/4k3 w".parse()?)?, antitb::Wdl::Win);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn wdl(&self, position: &Position) -> Result<Wdl, Error> {
        // A finished game has its result even without a table.
        self.prober.probe(position).or_else(|error| position.outcome(self.rules()).ok_or(*error))
    }

    /// The result at clock 0 and the exact distance.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// // 1. Kd2 Kxd2
    /// assert_eq!(tables.value(&"8/8/8/8/8/3K4/8/4k3 w".parse()?)?.dtz, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn value(&self, position: &Position) -> Result<Value, Error> {
        match position.outcome(self.rules()) {
            Some(wdl) => Ok(Value::finished(wdl)),
            None => self.prober.distance(position).map(Value::from_dtz).map_err(|error| *error),
        }
    }

    /// Unpacks a table now, with those that its captures lead to, and says whether it fitted the
    /// budget. That spares later probes the work.
    ///
    /// ```
    /// use antitb::{Rules, Tablebase};
    ///
    /// # let folder = antitb_generate::testing::tables(2).folder();
    /// let tables = Tablebase::open(folder, Rules::Lichess).with_memory(16 << 20);
    /// for table in tables.tables()? {
    ///     assert!(tables.preload(table)?);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn preload(&self, material: Material) -> Result<bool, Error> {
        let Prober { catalog, cache, .. } = &self.prober;
        cache.preload(catalog, catalog.by_material(material)?)
    }

    /// Looks again for files that were missing or damaged.
    pub fn refresh(&self) {
        self.prober.catalog.forget_failures();
    }

    /// The tables that have a WDL file in the folder, each after those that it depends on.
    pub fn tables(&self) -> Result<Vec<Material>, Error> {
        let names = match file_system().list(self.folder()) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            names => names.map_err(|cause| Error::io("read", self.folder(), cause))?,
        };
        let mut tables = Vec::new();
        for name in names {
            let stem = name
                .to_str()
                .and_then(|name| name.strip_suffix(Kind::Wdl.extension())?.strip_suffix('.'));
            let material = stem.and_then(|stem| stem.parse::<Material>().ok());
            tables.extend(material.filter(|material| {
                material.men() <= MAX_MEN && Some(&*material.table().to_string()) == stem
            }));
        }
        tables.sort();
        Ok(tables)
    }

    /// The most men up to which every table has a WDL file in the folder, or 0. A search that
    /// probes only positions of so many men never finds a table missing.
    ///
    /// It reads the folder, so ask once and not at every node.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables(2);
    /// assert_eq!(tables.complete_men()?, 2);
    /// # Ok::<(), antitb::Error>(())
    /// ```
    pub fn complete_men(&self) -> Result<usize, Error> {
        let found = self.tables()?;
        let is_complete = |&men: &usize| found.starts_with(&Material::all(men));
        Ok((2..=MAX_MEN).take_while(is_complete).last().unwrap_or(0))
    }
}

#[doc(hidden)]
impl Tablebase {
    /// Keeps the unpacked tables and the blocks that are read within so many bytes together.
    #[must_use]
    pub fn within(self, bytes: usize) -> Tablebase {
        let copied = (bytes / 4).min(DEFAULT_COPIED_BYTES);
        self.reopened(Storage::new(self.prober.catalog.storage.mapping, copied), bytes - copied)
    }

    /// Checks every checksum of a table's files, and says which it has.
    pub fn check_files(&self, material: Material) -> Result<Vec<Kind>, Error> {
        self.check_kinds(material, &Kind::ALL)
    }

    /// The same for some kinds of file.
    pub fn check_kinds(&self, material: Material, kinds: &[Kind]) -> Result<Vec<Kind>, Error> {
        let (table, mut found) = (self.prober.catalog.by_material(material)?, Vec::new());
        for &kind in kinds {
            match table.reader(kind).map_err(|error| *error) {
                Err(Error::Missing(_)) if kind == Kind::Dtw => continue,
                reader => reader?.check_shards()?,
            }
            found.push(kind);
        }
        Ok(found)
    }
}

impl fmt::Debug for Tablebase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tablebase")
            .field("folder", &self.folder())
            .field("rules", &self.rules())
            .finish_non_exhaustive()
    }
}

//! The prober: from a position to its value.

mod cache;
mod catalog;
mod distance;
mod ranking;
mod root;
mod search;
mod stats;
pub(crate) mod unpack;

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cache::Budget;
use catalog::Catalog;
pub use ranking::RankedMove;
pub use root::RootMove;
pub use stats::{SideStats, Stats};

use crate::Error;
use crate::format::Kind;
use crate::rules::{MAX_MEN, Material, Position, Rules, Value, Wdl};
use crate::simd::Simd;

const DEFAULT_MEMORY: usize = 64 << 20;

/// Errors are boxed within the search, whose results then fit in registers.
type Probed<T> = Result<T, Box<Error>>;

/// A folder of tables.
///
/// Files are mapped when first needed, and hold no descriptor. Share one `Tablebase` between
/// threads: a warm probe that finds its tables takes no lock and allocates nothing.
///
/// A mapped file may be deleted or replaced, as the generator does, but must not be overwritten in
/// place.
///
/// ```no_run
/// use antitb::{Rules, Tablebase, Wdl};
///
/// let tables = Tablebase::open("tables", Rules::Lichess);
/// let position = "8/8/8/3K4/8/8/8/5r2 b - - 69 90".parse()?;
/// assert_eq!(tables.wdl(&position)?, Wdl::Win);
/// assert_eq!(tables.value(&position)?.category(position.clock()), Wdl::CursedWin);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tablebase {
    catalog: Catalog,
    budget: Budget,
    simd: Simd,
}

impl Tablebase {
    /// Uses the tables in `folder`, which must follow `rules`. Nothing is read yet.
    pub fn open(folder: impl Into<PathBuf>, rules: Rules) -> Tablebase {
        Tablebase {
            catalog: Catalog::new(folder.into(), rules),
            budget: Budget::new(DEFAULT_MEMORY),
            simd: Simd::detect(),
        }
    }

    /// Sets the memory for unpacked tables, which is 64 MiB by default and is never exceeded.
    ///
    /// A table that is probed often is unpacked, by the probe that finds it so, for as long as
    /// there is room. All tables of up to four men fit in 1 GiB.
    #[must_use]
    pub fn with_memory(self, bytes: usize) -> Tablebase {
        let catalog = Catalog::new(self.folder().to_owned(), self.rules());
        Tablebase { catalog, budget: Budget::new(bytes), simd: self.simd }
    }

    /// Leaves tables of five men or more in their files: to unpack one can take seconds.
    #[cfg(feature = "cli")]
    pub(crate) fn without_long_waits(mut self) -> Tablebase {
        self.budget.most_men = 4;
        self
    }

    /// The folder of the tables.
    pub fn folder(&self) -> &Path {
        &self.catalog.folder
    }

    /// The rules that the values follow.
    pub fn rules(&self) -> Rules {
        self.catalog.rules
    }

    /// The result at clock 0. It needs no DTZ file.
    #[inline]
    pub fn wdl(&self, position: &Position) -> Result<Wdl, Error> {
        // A finished game has its result even without a table.
        self.probe(position).or_else(|error| position.outcome(self.rules()).ok_or(*error))
    }

    /// The result at clock 0 and the exact distance.
    pub fn value(&self, position: &Position) -> Result<Value, Error> {
        match position.outcome(self.rules()) {
            Some(wdl) => Ok(Value::finished(wdl)),
            None => self.distance(position).map(Value::from_dtz).map_err(|error| *error),
        }
    }

    /// Looks again for files that were missing or damaged.
    pub fn refresh(&self) {
        self.catalog.forget_failures();
    }

    /// The tables that have a WDL file in the folder, each after those that it depends on.
    pub fn tables(&self) -> Result<Vec<Material>, Error> {
        let failed = |cause| Error::io("read", self.folder(), cause);
        let entries = match self.folder().read_dir() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(failed)?,
        };
        let mut tables = Vec::new();
        for entry in entries {
            let name = entry.map_err(failed)?.file_name();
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

    /// Checks every checksum of a table's two files.
    pub(crate) fn check_files(&self, material: Material) -> Result<(), Error> {
        let table = self.catalog.by_material(material)?;
        Kind::ALL
            .into_iter()
            .try_for_each(|kind| table.reader(kind).map_err(|error| *error)?.check_shards())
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

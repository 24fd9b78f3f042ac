//! What can go wrong with tables. Each message names the file and the cure.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use antitb_rules::{MAX_MEN, Material, Rules};
use antitb_support::shell;

use crate::kind::Kind;

/// Why a table could not be read or built.
///
/// ```
/// # let tables = antitb_generate::testing::tables(2);
/// let start = tables.wdl(&antitb::Position::START);
/// assert!(matches!(start, Err(antitb::Error::TooManyMen { men: 32, .. })));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No table has this many men.
    #[error("{men} men are too many: tables have at most {MAX_MEN}")]
    #[non_exhaustive]
    TooManyMen {
        /// The number of men that was asked for.
        men: usize,
    },
    /// Something that was asked of a table can be had only for smaller ones.
    #[error("{material} has too many men: the most for {what} is {limit}")]
    #[non_exhaustive]
    TooLargeFor {
        /// The table.
        material: Material,
        /// What was asked for.
        what: &'static str,
        /// The most men that it allows.
        limit: usize,
    },
    /// A material in which one side has no men was named as a table.
    #[error("a side without men has won, so there is no such table")]
    OneSided,
    /// A file that the answer needs is not there.
    #[error("{}table {} is missing (no file {}); build it with: {}", if .0.is(Kind::Dtw) { "the depth to win of " } else { "" }, .0.material, .0.path.display(), .0.command())]
    Missing(Arc<TableFile>),
    /// A file is cut short, corrupt, or not the table that its name says.
    #[error("{} is damaged: {reason}; delete it, then rebuild it with: {}", file.path.display(), file.command())]
    #[non_exhaustive]
    Damaged {
        /// The file.
        file: Arc<TableFile>,
        /// What is wrong with it.
        reason: String,
    },
    /// A file was written by a later release.
    #[error("{} has format version {version}, which is newer than this antitb reads; upgrade antitb, or delete the file and run: {}", file.path.display(), file.command())]
    #[non_exhaustive]
    NewerVersion {
        /// The file.
        file: Arc<TableFile>,
        /// Its format version.
        version: u16,
    },
    /// A file was built under the other rule set.
    #[error("{} was built for {found} rules, not {}; pass --rules {found}, or keep each rule set in a folder of its own with --tables", file.path.display(), file.rules)]
    #[non_exhaustive]
    WrongRules {
        /// The file.
        file: Arc<TableFile>,
        /// The rules that it was built for.
        found: Rules,
    },
    /// The operating system refused to read or write.
    #[error("cannot {action} {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was being done, such as `read`.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        cause: Arc<io::Error>,
    },
    /// A request to generate does not fit, and was refused before any work.
    #[error("{what} needs {} MiB of {resource}, and {} MiB are available", needed.div_ceil(1 << 20), available >> 20)]
    #[non_exhaustive]
    DoesNotFit {
        /// The table or the set.
        what: String,
        /// `memory` or `disk`.
        resource: &'static str,
        /// Bytes needed.
        needed: u64,
        /// Bytes available.
        available: u64,
    },
}

#[doc(hidden)]
impl Error {
    /// See [`Error::TooManyMen`].
    pub fn too_many_men(men: usize) -> Error {
        Error::TooManyMen { men }
    }

    /// Refuses `what` if a material has more than `limit` men.
    pub fn check_men(
        materials: &[Material],
        what: &'static str,
        limit: usize,
    ) -> Result<(), Error> {
        let too_large = materials.iter().find(|material| material.men() > limit);
        too_large.map_or(Ok(()), |&material| Err(Error::TooLargeFor { material, what, limit }))
    }

    /// See [`Error::DoesNotFit`].
    pub fn does_not_fit(
        what: String,
        resource: &'static str,
        needed: u64,
        available: u64,
    ) -> Error {
        Error::DoesNotFit { what, resource, needed, available }
    }

    /// The system's refusal to do something with a file.
    pub fn io(action: &'static str, path: &Path, cause: io::Error) -> Error {
        Error::Io { action, path: path.to_owned(), cause: Arc::new(cause) }
    }
}

/// The file that an error is about.
///
/// ```
/// use antitb::{Error, Rules, Tablebase};
///
/// let tables = Tablebase::open("empty", Rules::Lichess);
/// let Err(Error::Missing(file)) = tables.wdl(&"8/8/8/3K4/8/8/8/5r2 b".parse()?) else { panic!() };
/// assert_eq!(file.command(), "antitb generate KvR --tables empty");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct TableFile {
    /// Where it is, or should be.
    pub path: PathBuf,
    /// The table that it should hold.
    pub material: Material,
    /// The rules that it should follow.
    pub rules: Rules,
}

/// What a suggested command needs at its end to run under these rules.
#[doc(hidden)]
pub fn rules_option(rules: Rules) -> String {
    if rules == Rules::default() { String::new() } else { format!(" --rules {rules}") }
}

impl TableFile {
    /// The shell command that builds the table.
    pub fn command(&self) -> String {
        let folder = shell::word(self.path.parent().unwrap_or(Path::new(".")));
        let mut command = format!("antitb generate {} --tables {folder}", self.material);
        if self.is(Kind::Dtw) {
            command += " --dtw";
        }
        command + &rules_option(self.rules)
    }

    fn is(&self, kind: Kind) -> bool {
        self.path.extension().is_some_and(|end| end == kind.extension())
    }
}

#[doc(hidden)]
impl TableFile {
    #[cold]
    pub fn damaged(self: &Arc<Self>, reason: impl Into<String>) -> Error {
        Error::Damaged { file: Arc::clone(self), reason: reason.into() }
    }
}

//! What can go wrong with a proof file.

use std::io;
use std::path::{Path, PathBuf};

use antitb_rules::Rules;

/// Why a proof or a book could not be read or written.
///
/// ```
/// use antitb::{Proof, ProofError};
///
/// assert!(matches!(Proof::open("no such file"), Err(ProofError::Io { action: "read", .. })));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProofError {
    /// The file is cut short, corrupt, or no proof at all.
    #[error("{name} is damaged{}: {reason}", if *is_foreign { ", or in another format" } else { "" })]
    #[non_exhaustive]
    Damaged {
        /// The file.
        name: String,
        /// What is wrong with it.
        reason: String,
        /// It does not start as a proof does, and may be a sound file of another program.
        is_foreign: bool,
    },
    /// The file was written by a later release.
    #[error("{name} has format version {version}, which is newer than this antitb reads")]
    #[non_exhaustive]
    NewerVersion {
        /// The file.
        name: String,
        /// Its format version.
        version: u16,
    },
    /// The proof holds under the other rule set.
    #[error("{name} was proved under {found} rules, not {wanted}; pass --rules {found}")]
    #[non_exhaustive]
    WrongRules {
        /// The file.
        name: String,
        /// The rules that it was proved under.
        found: Rules,
        /// The rules that were asked for.
        wanted: Rules,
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
        cause: io::Error,
    },
}

#[doc(hidden)]
impl ProofError {
    pub fn io(action: &'static str, path: &Path, cause: io::Error) -> ProofError {
        ProofError::Io { action, path: path.to_owned(), cause }
    }

    pub fn damaged(name: &str, reason: impl Into<String>) -> ProofError {
        ProofError::Damaged { name: name.into(), reason: reason.into(), is_foreign: false }
    }

    pub fn newer(name: &str, version: u16) -> ProofError {
        ProofError::NewerVersion { name: name.into(), version }
    }

    pub fn rules(name: &str, found: Rules, wanted: Rules) -> ProofError {
        ProofError::WrongRules { name: name.into(), found, wanted }
    }

    /// Watkins's files have no mark to know them by, and some of their names end in `.proof` too.
    pub(crate) fn foreign(name: &str) -> ProofError {
        let reason = "it does not start as antitb's proofs do; \
                      if it is one of Watkins's files, `antitb import` makes a proof of it";
        ProofError::Damaged { name: name.into(), reason: reason.into(), is_foreign: true }
    }

    pub fn unsound(name: &str) -> ProofError {
        ProofError::damaged(name, "its moves are no proof; antitb verify --proof shows where")
    }
}

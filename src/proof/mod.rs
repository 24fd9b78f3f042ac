//! Proofs that one side wins by force, and the files that hold them.

mod error;
pub(crate) mod format;
mod index;
mod key;
mod line;
mod strategy;
#[cfg(test)]
pub(crate) mod tests;
mod walk;
mod write;

use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use flate2::bufread::GzDecoder;
use memmap2::Mmap;

pub use error::ProofError;
pub(crate) use key::{Key, KeyMap};
pub(crate) use line::{Line, same_board};
pub(crate) use strategy::{Strategies, Strategy};
pub(crate) use write::{Claim, write_atomically};

use crate::rules::{Color, Material, Rules};
use format::{Catalog, Nodes};

/// The most plies that a proof may run on from its root.
pub(crate) const MAX_PLIES: usize = 1000;

/// Winning strategies from one or more positions, with an answer to every defence.
///
/// A look-up trusts what the file says of tables; `antitb verify --proof` trusts nothing.
/// The first look-up in each part of a proof indexes that part in memory. Clones share the index.
///
/// ```no_run
/// let repertoire = antitb::Proof::repertoire();
/// let after_e3_d5 = "rnbqkbnr/ppp1pppp/8/3p4/8/4P3/PPPP1PPP/RNBQKBNR w - - 0 2".parse()?;
/// assert_eq!(repertoire.winner(&after_e3_d5), Some(antitb::Color::White));
/// assert!(repertoire.winning_move(&after_e3_d5).is_some());
/// # Ok::<(), antitb::PositionError>(())
/// ```
#[derive(Clone)]
pub struct Proof(Arc<Contents>);

struct Contents {
    name: String,
    bytes: Bytes,
    catalog: Catalog,
    nodes: Range<usize>,
    /// One for each root.
    indexes: Vec<index::Tiers>,
}

const PACKED_REPERTOIRE: &[u8] = include_bytes!("e3.proof.gz");

enum Bytes {
    Mapped(Mmap),
    /// The repertoire, which is trusted.
    Embedded(Vec<u8>),
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Mapped(bytes) => bytes,
            Bytes::Embedded(bytes) | Bytes::Owned(bytes) => bytes,
        }
    }
}

/// A position that a proof wins, and the line that leads to it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Root {
    pub(crate) line: Line,
    pub(crate) winner: Color,
    /// The size of the proof. A transposition counts once where the clock is 0.
    pub(crate) positions: u64,
    /// The most plies from the root to a leaf.
    pub(crate) longest: u32,
    pub(crate) node: u32,
}

impl Proof {
    /// Maps a proof file and checks its checksums. The file must not be changed while it is open.
    pub fn open(path: impl AsRef<Path>) -> Result<Proof, ProofError> {
        let proof = Proof::open_unchecked(path.as_ref())?;
        proof.check_nodes()?;
        Ok(proof)
    }

    /// The lines after 1.e3 that come with antitb, under lichess rules. The first call unpacks them.
    pub fn repertoire() -> Proof {
        static REPERTOIRE: OnceLock<Proof> = OnceLock::new();
        let open = || {
            let mut bytes = Vec::new();
            GzDecoder::new(PACKED_REPERTOIRE).read_to_end(&mut bytes).expect("a test unpacks it");
            let bytes = Bytes::Embedded(bytes);
            Proof::parse("the 1.e3 repertoire".into(), bytes).expect("a test opens the repertoire")
        };
        REPERTOIRE.get_or_init(open).clone()
    }

    /// The rules under which the proof holds.
    pub fn rules(&self) -> Rules {
        self.0.catalog.rules
    }

    /// Leaves out [`Proof::check_nodes`], so that a checker can say where the damage lies.
    pub(crate) fn open_unchecked(path: &Path) -> Result<Proof, ProofError> {
        let failed = |cause| ProofError::io("read", path, cause);
        let file = File::open(path).map_err(failed)?;
        let bytes = if file.metadata().map_err(failed)?.is_file() {
            // SAFETY: antitb replaces a proof by renaming a new file over it, and never writes in
            // place. `open` asks the same of others.
            Bytes::Mapped(unsafe { Mmap::map(&file) }.map_err(failed)?)
        } else {
            return Err(failed(std::io::Error::other("it is not a regular file")));
        };
        Proof::parse(path.display().to_string(), bytes)
    }

    /// Opens a file, or every `*.proof` in a folder.
    pub(crate) fn open_all(path: &Path, rules: Rules) -> Result<Vec<Proof>, ProofError> {
        Proof::open_each(path, rules)?.collect()
    }

    pub(crate) fn open_each(
        path: &Path,
        rules: Rules,
    ) -> Result<impl Iterator<Item = Result<Proof, ProofError>>, ProofError> {
        let mut files = vec![path.to_owned()];
        if path.is_dir() {
            files = fs::read_dir(path)
                .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
                .map_err(|cause| ProofError::io("read", path, cause))?;
            files.retain(|file| file.extension().is_some_and(|e| e.eq_ignore_ascii_case("proof")));
            files.sort();
        }
        let open = move |file| Proof::open(file).and_then(|p| p.check_rules(rules).map(|()| p));
        Ok(files.into_iter().map(open))
    }

    /// Reads a proof from memory, without [`Proof::check_nodes`].
    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Result<Proof, ProofError> {
        Proof::parse("the proof".into(), Bytes::Owned(bytes))
    }

    fn parse(name: String, bytes: Bytes) -> Result<Proof, ProofError> {
        let (catalog, nodes) = format::parse(&name, &bytes)?;
        let indexes = catalog.roots.iter().map(index::Tiers::new).collect();
        Ok(Proof(Arc::new(Contents { name, bytes, catalog, nodes, indexes })))
    }

    pub(crate) fn check_nodes(&self) -> Result<(), ProofError> {
        format::check_nodes(self.name(), self.bytes(), self.nodes())
    }

    pub(crate) fn check_rules(&self, wanted: Rules) -> Result<(), ProofError> {
        if self.rules() == wanted {
            return Ok(());
        }
        Err(ProofError::WrongRules { name: self.name().into(), found: self.rules(), wanted })
    }

    /// What messages call the proof: its path, if it has one.
    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub(crate) fn roots(&self) -> &[Root] {
        &self.0.catalog.roots
    }

    /// The tables in which its lines end.
    pub(crate) fn tables(&self) -> &[Material] {
        &self.0.catalog.tables
    }

    pub(crate) fn nodes(&self) -> Nodes<'_> {
        Nodes(&self.0.bytes[self.0.nodes.clone()])
    }

    fn damaged(&self, reason: impl Into<String>) -> ProofError {
        ProofError::damaged(self.name(), reason)
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Proof({})", self.name())
    }
}

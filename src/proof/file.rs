//! An open proof file.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use antitb_rules::{Material, Rules};

use super::ProofError;
use super::format::{self, Catalog, Nodes, Root};
use super::tiers::Tiers;

/// Winning strategies from one or more positions, with an answer to every defence.
///
/// A look-up trusts what the file says of tables; `antitb verify --proof` trusts nothing.
/// The first look-up in each part of a proof indexes that part in memory. Clones share the index.
///
/// ```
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
    bytes: Arc<Vec<u8>>,
    /// The repertoire, which the tests have checked.
    is_trusted: bool,
    catalog: Catalog,
    nodes: Range<usize>,
    /// One for each root.
    indexes: Vec<Tiers>,
}

pub(super) const PACKED_REPERTOIRE: &[u8] = include_bytes!("e3.proof.zst");

impl Proof {
    /// Reads a proof file into memory, and checks its checksums.
    ///
    /// ```
    /// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/e4.proof");
    /// let proof = antitb::Proof::open(path)?;
    /// let after_e4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b".parse()?;
    /// assert_eq!(proof.winner(&after_e4), Some(antitb::Color::Black));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Proof, ProofError> {
        let proof = Proof::open_unchecked(path.as_ref())?;
        proof.check_nodes()?;
        Ok(proof)
    }

    /// The lines after 1.e3 that come with antitb, under lichess rules. The first call unpacks them.
    pub fn repertoire() -> Proof {
        static REPERTOIRE: OnceLock<Proof> = OnceLock::new();
        let open = || {
            let bytes = zstd::decode_all(PACKED_REPERTOIRE).expect("a test unpacks it");
            Proof::parse("the 1.e3 repertoire".into(), bytes, true)
                .expect("a test opens the repertoire")
        };
        REPERTOIRE.get_or_init(open).clone()
    }

    /// The rules under which the proof holds.
    pub fn rules(&self) -> Rules {
        self.0.catalog.rules
    }

    fn parse(name: String, bytes: Vec<u8>, is_trusted: bool) -> Result<Proof, ProofError> {
        let (catalog, nodes) = format::parse(&name, &bytes)?;
        Ok(Proof::new(name, bytes.into(), is_trusted, catalog, nodes))
    }

    fn new(
        name: String,
        bytes: Arc<Vec<u8>>,
        is_trusted: bool,
        catalog: Catalog,
        nodes: Range<usize>,
    ) -> Proof {
        let indexes = catalog.roots.iter().map(Tiers::new).collect();
        Proof(Arc::new(Contents { name, bytes, is_trusted, catalog, nodes, indexes }))
    }

    pub(super) fn tiers(&self, root: usize) -> &Tiers {
        &self.0.indexes[root]
    }

    pub(super) fn is_trusted(&self) -> bool {
        self.0.is_trusted
    }

    pub(super) fn damaged(&self, reason: impl Into<String>) -> ProofError {
        ProofError::damaged(self.name(), reason)
    }
}

#[doc(hidden)]
impl Proof {
    /// The repertoire, if it holds under these rules.
    pub fn repertoire_under(rules: Rules) -> Option<Proof> {
        (rules == Rules::Lichess).then(Proof::repertoire)
    }

    /// Leaves out [`Proof::check_nodes`], so that a checker can say where the damage lies.
    pub fn open_unchecked(path: &Path) -> Result<Proof, ProofError> {
        let failed = |cause| ProofError::io("read", path, cause);
        let name = path.display().to_string();
        let found = path.metadata().map_err(failed)?;
        if !found.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        // The header comes first, so that a large file of another kind is refused at once.
        let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
        (&file).take(format::HEADER_BYTES as u64).read_to_end(&mut bytes).map_err(failed)?;
        format::check_header(&name, &bytes, found.len())?;
        bytes.try_reserve_exact(found.len() as usize).map_err(|cause| failed(cause.into()))?;
        file.take(found.len()).read_to_end(&mut bytes).map_err(failed)?;
        Proof::parse(name, bytes, false)
    }

    /// The files that a path names: itself, or every `*.proof` in it.
    pub fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        let paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut files = paths.collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("proof")));
        files.sort();
        Ok(files)
    }

    /// Opens a file, or every `*.proof` in a folder. Each must hold under `rules`.
    pub fn open_each(path: &Path, rules: Rules) -> Vec<Result<Proof, ProofError>> {
        let open = |file| Proof::open(file).and_then(|p| p.check_rules(rules).map(|()| p));
        match Proof::files(path) {
            Ok(files) => files.into_iter().map(open).collect(),
            Err(cause) => vec![Err(ProofError::io("read", path, cause))],
        }
    }

    /// Reads a proof from memory, without [`Proof::check_nodes`].
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Proof, ProofError> {
        Proof::parse("the proof".into(), bytes, false)
    }

    pub fn check_nodes(&self) -> Result<(), ProofError> {
        format::check_nodes(self.name(), self.bytes(), self.nodes())
    }

    pub fn check_rules(&self, wanted: Rules) -> Result<(), ProofError> {
        if self.rules() == wanted {
            return Ok(());
        }
        Err(ProofError::WrongRules { name: self.name().into(), found: self.rules(), wanted })
    }

    /// What messages call the proof: its path, if it has one.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub fn roots(&self) -> &[Root] {
        &self.0.catalog.roots
    }

    /// The same proof with only some of its roots, so that the others are never indexed.
    pub fn with_roots(&self, mut keep: impl FnMut(&Root) -> bool) -> Proof {
        let Contents { name, bytes, is_trusted, catalog, nodes, .. } = &*self.0;
        let mut catalog = catalog.clone();
        catalog.roots.retain(|root| keep(root));
        Proof::new(name.clone(), bytes.clone(), *is_trusted, catalog, nodes.clone())
    }

    /// The tables in which its lines end.
    pub fn tables(&self) -> &[Material] {
        &self.0.catalog.tables
    }

    pub fn nodes(&self) -> Nodes<'_> {
        Nodes(&self.0.bytes[self.0.nodes.clone()])
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Proof({})", self.name())
    }
}

//! An open proof file.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use antitb_rules::{Material, Rules};

use super::cache::SubproofCache;
use super::remaining::Remaining;
use crate::format::catalogue::Catalogue;
use crate::format::header::{HEADER_BYTES, ProofHeader};
use crate::format::index::Index;
use crate::format::source::ByteSource;
use crate::format::unpack::unpack;
use crate::subproof::nodes::MAX_POSITIONS_PER_BYTE;
use crate::{Directory, KeyMap, ProofError, Root, Subproof, Visit};

/// Winning strategies from one or more positions, with an answer to every defence.
///
/// A look-up trusts what the file says of tables and of its other parts; `antitb verify --proof`
/// checks both. It reads only the part that it needs, and the parts that were used lately stay in
/// memory, up to 128 MiB. Clones share them.
///
/// ```
/// let repertoire = antitb::Proof::repertoire();
/// let after_e3_d5 = "rnbqkbnr/ppp1pppp/8/3p4/8/4P3/PPPP1PPP/RNBQKBNR w - - 0 2".parse()?;
/// assert_eq!(repertoire.winner(&after_e3_d5), Some(antitb::Color::White));
/// assert!(repertoire.winning_move(&after_e3_d5).is_some());
/// # Ok::<(), antitb::PositionError>(())
/// ```
#[derive(Clone)]
pub struct Proof(pub(super) Arc<OpenFile>);

pub(super) struct OpenFile {
    pub(super) source: ByteSource,
    header: ProofHeader,
    tables: Vec<Material>,
    roots: Vec<Root>,
    /// What is left on the board at each root.
    pub(super) at_roots: Vec<Remaining>,
    /// See [`Proof::rejected`]. They go by [`Root::top`].
    rejected: KeyMap<u32, Subproof>,
    directory_place: Range<u64>,
    directory: OnceLock<Directory>,
    pub(super) index: Index,
    pub(super) checked_pages: Box<[AtomicBool]>,
    pub(super) cache: SubproofCache,
    pub(super) first_fault: Mutex<Option<ProofError>>,
}

const REPERTOIRE: &[u8] = include_bytes!("../e3.proof");

impl Proof {
    /// The proofs that come with antitb, under lichess rules: White's wins after 1.e3, and Black's
    /// after first moves that lose.
    pub fn repertoire() -> Proof {
        static OPEN: OnceLock<Proof> = OnceLock::new();
        OPEN.get_or_init(Proof::unshared_repertoire).clone()
    }

    /// The rules under which the proof holds.
    pub fn rules(&self) -> Rules {
        self.0.header.rules
    }

    pub(crate) fn read(source: ByteSource) -> Result<Proof, ProofError> {
        Proof::read_with_rejected(source, KeyMap::default())
    }

    pub(crate) fn read_with_rejected(
        source: ByteSource,
        rejected: KeyMap<u32, Subproof>,
    ) -> Result<Proof, ProofError> {
        let header = ProofHeader::read(&source)?;
        source.check_length(header.length)?;
        let place = header.length.saturating_sub(header.catalogue_length.into())..header.length;
        let Some(Catalogue { tables, roots, parts: Some((directory_place, index)) }) =
            Catalogue::parse(&source.frame(place, "its list of roots")?)
        else {
            return Err(source.damaged("its list of roots is unreadable"));
        };
        Ok(Proof(Arc::new(OpenFile {
            checked_pages: index.unchecked_pages(&source),
            source,
            header,
            tables,
            at_roots: roots.iter().map(|root| Remaining::of(&root.line.end())).collect(),
            roots,
            rejected,
            directory_place,
            directory: OnceLock::new(),
            index,
            cache: SubproofCache::new(),
            first_fault: None.into(),
        })))
    }

    pub(crate) fn source(&self) -> &ByteSource {
        &self.0.source
    }
}

/// Refuses a claim of more positions than so many bytes may hold.
pub(crate) fn check_size(
    source: &ByteSource,
    positions: u64,
    bytes: u64,
) -> Result<(), ProofError> {
    if positions > MAX_POSITIONS_PER_BYTE.saturating_mul(bytes) {
        return Err(source.damaged("it claims more positions than a file of its size may hold"));
    }
    Ok(())
}

#[doc(hidden)]
impl Proof {
    /// The repertoire with a cache of its own, which is freed with it.
    pub fn unshared_repertoire() -> Proof {
        let source = ByteSource::of_bytes("the 1.e3 repertoire", REPERTOIRE.into());
        Proof::read(source).expect("a test opens the repertoire")
    }

    /// The repertoire, if it holds under these rules.
    pub fn repertoire_under(rules: Rules) -> Option<Proof> {
        (rules == Rules::Lichess).then(Proof::repertoire)
    }

    /// Reads the whole file, and checks its checksum.
    pub fn check_body(&self) -> Result<(), ProofError> {
        self.0.source.check_moves(HEADER_BYTES, self.0.header.body_checksum)
    }

    pub fn check_rules(&self, wanted: Rules) -> Result<(), ProofError> {
        if self.rules() == wanted {
            return Ok(());
        }
        Err(ProofError::rules(self.name(), self.rules(), wanted))
    }

    /// What messages call the proof: its path, if it has one.
    pub fn name(&self) -> &str {
        &self.0.source.name
    }

    /// The length of its file.
    pub fn bytes(&self) -> u64 {
        self.0.source.length
    }

    pub fn roots(&self) -> &[Root] {
        &self.0.roots
    }

    /// The sum of its roots' positions.
    pub fn positions(&self) -> u64 {
        self.roots().iter().fold(0, |sum, root| sum.saturating_add(root.positions))
    }

    /// The tables in which its lines end.
    pub fn tables(&self) -> &[Material] {
        &self.0.tables
    }

    /// The list of its subproofs, which is read on first use.
    pub fn directory(&self) -> Result<&Directory, ProofError> {
        let OpenFile { source, roots, directory_place: place, directory, .. } = &*self.0;
        if let Some(read) = directory.get() {
            return Ok(read);
        }
        // A subproof that no root leads to would give answers, and never be checked.
        let tops = || roots.iter().map(|root| root.top);
        let read = Directory::parse(&source.frame(place.clone(), "its list of subproofs")?)
            .filter(|read| read.below(tops()).count() == read.entries().len())
            .ok_or_else(|| source.damaged("its list of subproofs is unreadable"))?;
        Ok(directory.get_or_init(|| read))
    }

    /// Reads the subproof with a number.
    pub fn subproof(&self, number: u32) -> Result<Subproof, ProofError> {
        let source = &self.0.source;
        let entry = self.directory()?.entries().get(number as usize);
        let entry = entry.ok_or_else(|| source.damaged("it names a subproof that it lacks"))?;
        check_size(source, entry.positions, entry.place.end - entry.place.start)?;
        let (strategies, strategy) = unpack(&source.frame(entry.place.clone(), "a subproof")?)
            .ok_or_else(|| source.damaged("a subproof is unreadable"))?;
        let subproof = strategies.subproof(entry.start, entry.winner, strategy);
        Ok(Subproof { max_positions: entry.positions, ..subproof })
    }

    /// Reads the subproof that starts at a root.
    pub fn top(&self, root: &Root) -> Result<Subproof, ProofError> {
        if self.rejected(root).is_some() {
            return Err(ProofError::unsound(self.name()));
        }
        let (end, top) = (root.line.end(), self.subproof(root.top)?);
        if !top.start.repeats(&end) || (top.start.clock(), top.winner) != (end.clock(), root.winner)
        {
            return Err(self.0.source.damaged("a root and its subproof do not match"));
        }
        Ok(top)
    }

    /// The moves of a root that was found to be no proof as the file was opened. Look-ups know nothing
    /// of such a root. Its moves are kept only so that a checker can name the line that fails.
    pub fn rejected(&self, root: &Root) -> Option<&Subproof> {
        self.0.rejected.get(&root.top)
    }

    /// Visits every position, one subproof after another.
    pub fn walk(
        &self,
        mut visit: impl FnMut(&Subproof, Visit<'_>) -> Result<(), ProofError>,
    ) -> Result<(), ProofError> {
        let count = self.directory()?.entries().len() as u32;
        if self.roots().iter().any(|root| root.top >= count) {
            return Err(ProofError::unsound(self.name()));
        }
        for number in 0..count {
            let (subproof, mut visited) = (self.subproof(number)?, Ok(()));
            let visit = |position: Visit<'_>| {
                if visited.is_ok() {
                    visited = visit(&subproof, position);
                }
            };
            let extent = subproof.walk(self.rules(), |_| Some(0), visit);
            visited?;
            extent.ok_or_else(|| ProofError::unsound(self.name()))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Proof({})", self.name())
    }
}

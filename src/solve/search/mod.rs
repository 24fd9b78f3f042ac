//! The one search above the tables. It goes best first, toward the smallest proof for each side.
//!
//! It is a form of proof-number search. A [`Tree`] holds a [`Node`] for each position that has a
//! choice of moves, with a proof number for each side: the positions that its proof is guessed to
//! lack. A network gives a new node its numbers, where the classic search starts them at 1.
//!
//! A `Searcher` walks down from the root. At each node it backs the numbers up from the moves
//! (`backup`) and chooses where to go on (`select`), as `proving` or `playing` steers it. A node that
//! is solved leaves a `Win`, and the rest of it is garbage. Threads share the tree, and take no lock.

mod analogy;
mod arena;
mod backup;
mod collect;
mod edge;
mod estimate;
mod expand;
mod guide;
mod harvest;
mod inherit;
mod jobs;
mod node;
mod plant;
mod playing;
mod proving;
mod replay;
mod searcher;
mod select;
mod stored;
mod terminal;
mod transpositions;
mod tree;
mod win;
mod words;

use std::io;

use antitb_proof::write::Journal;
use antitb_proof::{Proof, ProofError};
use antitb_rules::{Color, Position};

pub(crate) use self::edge::{Link, Solved};
#[cfg(feature = "train")]
pub(crate) use self::estimate::{Estimate, Prospect};
pub(crate) use self::estimate::{Goal, NODES_PER_POSITION, trusted_value};
pub(crate) use self::harvest::Harvest;
pub use self::harvest::Progress;
pub(crate) use self::inherit::Inheritance;
pub(crate) use self::jobs::Jobs;
pub(crate) use self::node::{Branch, Node};
#[cfg(feature = "train")]
pub(crate) use self::searcher::{Halt, Searcher};
pub(crate) use self::terminal::TerminalTest;
pub(crate) use self::tree::Tree;
use crate::book::{Book, Keeper};
use crate::constants::Constants;
use crate::network::{Guess, Network};

/// Why a search gives no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// A table is damaged, or cannot be read.
    #[error(transparent)]
    Table(#[from] antitb_tables::Error),
    /// So is a proof, or it is for other rules.
    #[error(transparent)]
    Proof(#[from] ProofError),
    /// There is no room for the search.
    #[error("the system refuses the memory for the search: {0}")]
    Memory(#[from] io::Error),
}

/// All that steers a search. It decides how soon an answer comes, and never what is proved.
#[derive(Clone, Copy)]
pub struct Heuristics<'a> {
    pub network: &'a Network,
    pub constants: &'a Constants,
}

impl Default for Heuristics<'_> {
    fn default() -> Self {
        Heuristics { network: Network::built_in(), constants: &Constants::TUNED }
    }
}

/// Corrects the network's guess at a position.
pub(crate) type Teacher<'a> = &'a (dyn Fn(&Position, Guess) -> Guess + Sync);

/// Gives the winner of a position that a book has proved, and the size of the proof.
pub(crate) type Voucher<'a> = &'a (dyn Fn(&Position) -> Option<(Color, u32)> + Sync);

/// What stays the same throughout a search.
pub(crate) struct Task<'a> {
    pub(crate) heuristics: Heuristics<'a>,
    pub(crate) teacher: Option<Teacher<'a>>,
    pub(crate) terminal: TerminalTest<'a>,
    /// A return to one of these counts as a draw. They end with the root's parent.
    pub(crate) history: &'a [Position],
    pub(crate) root: Position,
    pub(crate) guide: Option<&'a Book>,
    pub(crate) proofs: &'a [Proof],
    pub(crate) voucher: Option<Voucher<'a>>,
    /// Takes the winner's large wins off the tree.
    pub(crate) journal: Option<&'a Journal>,
    /// So does this, into a book.
    pub(crate) keeper: Option<&'a Keeper<'a>>,
    pub(crate) jobs: Option<Jobs<'a>>,
}

impl<'a> Task<'a> {
    pub(crate) fn new(
        heuristics: Heuristics<'a>,
        terminal: TerminalTest<'a>,
        root: Position,
    ) -> Self {
        Task {
            heuristics,
            teacher: None,
            terminal,
            history: &[],
            root,
            guide: None,
            proofs: &[],
            voucher: None,
            journal: None,
            keeper: None,
            jobs: None,
        }
    }
}

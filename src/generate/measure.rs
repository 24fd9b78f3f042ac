//! What differs between solving a table for its results and distances, and for its depths to win.

use std::io;

use antitb_rules::Color;
use antitb_tables::Error;
use antitb_tables::format::Kind;
use antitb_tables::index::Rows;
use antitb_tables::planes::Solved;
use borsh::{BorshDeserialize, BorshSerialize};

use crate::histogram::Bin;
use crate::lookahead::SliceSpace;
use crate::retrograde::Field;
use crate::stored::StoredValues;
use crate::zugzwangs::Zugzwangs;

/// What the plies of a table count up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Metric {
    /// The next capture or pawn move. That gives the results too.
    Dtz,
    /// The end of the game.
    Dtw,
}

impl Metric {
    /// The files that it makes. The first has the summary.
    pub(crate) fn kinds(self) -> &'static [Kind] {
        match self {
            Metric::Dtz => &Kind::USUAL,
            Metric::Dtw => &[Kind::Dtw],
        }
    }
}

/// Why the work on a table ends early.
#[derive(Debug)]
pub(crate) enum Halt {
    Table(Error),
    Scratch(io::Error),
    /// A survey has seen all that it needs.
    Enough,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Table(error)
    }
}

impl From<io::Error> for Halt {
    fn from(cause: io::Error) -> Halt {
        Halt::Scratch(cause)
    }
}

/// The steps before and after the retrograde iteration of a stage.
pub(crate) trait Measure: Sync {
    /// What a pawn move needs to know of one side to move in a slice.
    type Values: BorshSerialize + BorshDeserialize + Send + Sync;

    /// Values for so many rows, which are yet to be entered.
    fn new_values(rows: usize) -> Self::Values;

    /// Fills the sets from which the iteration starts, and counts what is decided without it.
    /// `solved` has, by side to move, all that a push leads to.
    fn look_ahead(
        &self,
        field: Field<'_>,
        solved: [&dyn Solved<Self::Values>; 2],
        space: &mut SliceSpace,
    ) -> Result<Vec<Bin>, Halt>;

    /// Adds a solved stage, perhaps the first, to one side's values.
    fn enter_values(
        &self,
        field: Field<'_>,
        turn: Color,
        is_first: bool,
        values: &mut Self::Values,
    ) -> io::Result<()>;

    /// Hands `take` what the files store of each block of a solved chunk, and gives its zugzwangs.
    fn pick_stored(
        &self,
        field: Field<'_>,
        chunk: Rows,
        take: impl Fn(Rows, StoredValues) -> io::Result<()>,
    ) -> io::Result<Zugzwangs>;
}

//! What differs between solving a table for its results and distances, and for its depths to win.

use std::io;

use antitb_rules::Color;
use antitb_tables::Error;
use antitb_tables::index::Rows;
use antitb_tables::planes::{Region, Solved};
use borsh::{BorshDeserialize, BorshSerialize};

use super::stage::{SliceSpace, Stage};
use crate::counting::histogram::Bin;
use crate::counting::zugzwangs::Zugzwangs;
use crate::storing::stored_values::StoredValues;

/// Why the work on a table ends early.
#[derive(Debug)]
pub(crate) enum EarlyEnd {
    Table(Error),
    Scratch(io::Error),
    /// A scan has seen all that it needs.
    Enough,
}

impl From<Error> for EarlyEnd {
    fn from(error: Error) -> EarlyEnd {
        EarlyEnd::Table(error)
    }
}

impl From<io::Error> for EarlyEnd {
    fn from(cause: io::Error) -> EarlyEnd {
        EarlyEnd::Scratch(cause)
    }
}

/// The steps before and after the retrograde iteration of a stage.
pub(crate) trait Measure: Sync {
    /// What a pawn move needs to know of one side to move in a slice.
    type Values: BorshSerialize + BorshDeserialize + Send + Sync;

    /// Values for so many rows, which are yet to be entered.
    fn new_values(rows: usize) -> Self::Values;

    /// Fills the sets from which the iteration starts, and counts what is decided without it.
    /// `solved` has, by side to move, all that a push leads to. The first stage of a slice also gets
    /// the `new` values of those sides that are kept, to enter what it learns on the way.
    fn look_ahead(
        &self,
        stage: Stage<'_>,
        solved: [&dyn Solved<Self::Values>; 2],
        new: [Option<&mut Self::Values>; 2],
        space: &mut SliceSpace,
    ) -> Result<Vec<Bin>, EarlyEnd>;

    /// Adds a solved stage to one side's values.
    fn enter_values(
        &self,
        stage: Stage<'_>,
        turn: Color,
        values: &mut Self::Values,
    ) -> io::Result<()>;

    /// Whether other tables want the values of a side to move.
    fn hands_over(&self, _: Color) -> bool {
        false
    }

    /// Gives them those of a solved slice.
    fn hand_over(&self, _: Region<'_>, _: &mut [Self::Values; 2]) {}

    /// Hands `take` what the files store of each block of a solved chunk, and gives its zugzwangs.
    fn pick_stored(
        &self,
        stage: Stage<'_>,
        chunk: Rows,
        take: impl Fn(Rows, StoredValues) -> io::Result<()>,
    ) -> io::Result<Zugzwangs>;
}

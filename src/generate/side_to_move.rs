//! What is known of one side to move while a slice is being solved.

use antitb_rules::{Color, Square, Wdl};
use antitb_support::stored_as;
use antitb_tables::index::LocalRow;
use antitb_tables::planes::{Plane, Row, Side, Values, Word};

/// Most losses take this many plies, so they go unrecorded.
pub(crate) const USUAL_LOSS: u16 = 2;

/// Positions of one word that are lost in `ply` plies. Files store no distance of a win, so only
/// losses are recorded.
#[derive(Clone, Copy)]
pub(crate) struct Loss {
    pub(crate) bits: u64,
    word: u8,
    pub(crate) ply: u16,
}

stored_as!(Loss { bits, word, ply });

impl Loss {
    #[inline(always)]
    pub(crate) fn new(word: Word, bits: u64, ply: u16) -> Loss {
        Loss { bits, word: word.square().index() as u8, ply }
    }

    #[inline(always)]
    pub(crate) fn word(&self) -> Word {
        Word::of(Square::at(self.word.into()))
    }
}

/// One side to move in one stage of a slice.
pub(crate) struct SideToMove<'a> {
    pub(crate) color: Color,
    pub(crate) side: &'a mut Side,
    /// The positions that piece moves don't decide, where these are more than `side.forced`.
    pub(crate) excluded: Option<Plane>,
    /// The best pawn move of each position.
    pub(crate) pushes: Option<Values>,
    /// By row, in the order of their plies.
    pub(crate) losses: &'a mut [Vec<Loss>],
}

impl SideToMove<'_> {
    /// The positions that piece moves don't decide.
    pub(crate) fn excluded(&self) -> &[Row] {
        self.excluded.as_deref().unwrap_or(&self.side.forced)
    }

    /// Whether a capture or a pawn move may lead to a cursed win or a blessed loss.
    pub(crate) fn has_cursed(&self) -> bool {
        self.side.values.has_cursed() || self.pushes.as_ref().is_some_and(Values::has_cursed)
    }
}

/// The positions in which one side has no move.
pub(crate) struct Stalemates {
    /// `None` if the side has no pawn, and so always a move.
    pub(crate) positions: Option<Plane>,
    pub(crate) result: Wdl,
}

impl Stalemates {
    #[inline(always)]
    pub(crate) fn row(&self, row: LocalRow) -> &Row {
        self.positions.as_ref().map_or(&Row::EMPTY, |plane| &plane[row])
    }

    /// The positions, if there can be any and they have this result.
    pub(crate) fn with_result(&self, result: Wdl) -> Option<&[Row]> {
        self.positions.as_deref().filter(|_| self.result == result)
    }
}

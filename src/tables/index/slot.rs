//! A man's place in an order.

use super::subscript::subscript;

/// A man's place in an [`Order`](crate::index::Order). It indexes orders and placements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub(super) usize);

subscript!(Slot);

impl Slot {
    /// How many slots come before it.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0
    }

    /// The slot before this one, which must not be the first.
    #[inline(always)]
    pub(crate) fn previous(self) -> Slot {
        Slot(self.0 - 1)
    }
}

/// What a man's square selects in a plane, and so what changes when it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// The row, together with the other outer men.
    Outer,
    /// The word within the row.
    RowMan,
    /// The bit within the word.
    WordMan,
}

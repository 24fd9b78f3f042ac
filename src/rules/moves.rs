//! Moves, packed into sixteen bits.

use std::fmt;

use super::{Role, Square};

/// A move. It prints in UCI notation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(u16);

/// Holds the moves of any position: sixteen men have at most 27 each.
pub(crate) type MoveList = arrayvec::ArrayVec<Move, 432>;

impl Move {
    #[inline(always)]
    pub(crate) const fn new(from: Square, to: Square, promotion: Option<Role>) -> Move {
        let promotion = match promotion {
            Some(role) => role as u16 + 1,
            None => 0,
        };
        Move(from.index() as u16 | (to.index() as u16) << 6 | promotion << 12)
    }

    /// The square that the man leaves.
    #[inline(always)]
    pub const fn from(self) -> Square {
        Square::at(self.0 as usize)
    }

    /// The square on which the man lands.
    #[inline(always)]
    pub const fn to(self) -> Square {
        Square::at(self.0 as usize >> 6)
    }

    /// What the pawn becomes, if this is a promotion.
    #[inline(always)]
    pub fn promotion(self) -> Option<Role> {
        Role::PIECES.get(usize::from(self.0 >> 12).wrapping_sub(1)).copied()
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.from(), self.to())?;
        match self.promotion() {
            Some(role) => write!(f, "{}", role.letter().to_ascii_lowercase()),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! Moves, packed into sixteen bits.

use std::fmt;

use super::{Role, Square};

/// A move. It prints in UCI notation.
///
/// ```
/// let position: antitb::Position = "8/P7/8/8/8/8/8/1n6 w".parse()?;
/// let crowning = position.parse_uci("a7a8k").unwrap();
/// assert_eq!(crowning.to().to_string(), "a8");
/// assert_eq!(crowning.promotion(), Some(antitb::Role::King));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(u16);

/// Holds the moves of any position: sixteen men have at most 27 each.
pub type MoveList = arrayvec::ArrayVec<Move, 432>;

impl Move {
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
        // No promotion is 0, which wraps to an index past the end.
        Role::PIECES.get(usize::from(self.0 >> 12).wrapping_sub(1)).copied()
    }
}

#[doc(hidden)]
impl Move {
    #[inline(always)]
    pub const fn new(from: Square, to: Square, promotion: Option<Role>) -> Move {
        let promotion = match promotion {
            Some(role) => role as u16 + 1,
            None => 0,
        };
        Move(from.index() as u16 | (to.index() as u16) << 6 | promotion << 12)
    }

    /// The top bit is never set, and no move has all bits clear.
    #[inline(always)]
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    #[inline(always)]
    pub const fn from_bits(bits: u16) -> Move {
        Move(bits)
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

//! Colours, roles and squares.

use std::fmt;
use std::ops::Not;

/// One of the two sides.
///
/// ```
/// use antitb::{Color, Position};
///
/// assert_eq!(!Position::START.turn(), Color::Black);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Color {
    /// The side whose pawns move toward the eighth rank.
    White,
    /// The side whose pawns move toward the first rank.
    Black,
}

#[doc(hidden)]
impl Color {
    pub const ALL: [Color; 2] = [Color::White, Color::Black];

    /// `white` or `black`.
    pub const fn name(self) -> &'static str {
        ["white", "black"][self as usize]
    }

    /// The rank, from 0, that is this side's `rank`-th.
    #[inline(always)]
    pub const fn relative_rank(self, rank: u8) -> u8 {
        match self {
            Color::White => rank,
            Color::Black => 7 - rank,
        }
    }

    /// The squares of this side's `rank`-th rank, from 0.
    #[inline(always)]
    pub const fn rank_mask(self, rank: u8) -> u64 {
        0xff << (8 * self.relative_rank(rank))
    }

    /// Moves every square of `set` one rank forward.
    #[inline(always)]
    pub const fn advance(self, set: u64) -> u64 {
        match self {
            Color::White => set << 8,
            Color::Black => set >> 8,
        }
    }
}

impl Not for Color {
    type Output = Color;

    #[inline(always)]
    fn not(self) -> Color {
        match self {
            Color::White => Color::Black,
            Color::Black => Color::White,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["White", "Black"][*self as usize])
    }
}

/// A kind of man, in the order in which materials name them.
///
/// ```
/// use antitb::Role;
///
/// assert_eq!(Role::from_letter('n'), Some(Role::Knight));
/// assert_eq!(Role::Knight.letter(), 'N');
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Role {
    King,
    Queen,
    Rook,
    Bishop,
    Knight,
    Pawn,
}

impl Role {
    /// The upper-case English letter.
    pub const fn letter(self) -> char {
        b"KQRBNP"[self as usize] as char
    }

    /// Reads an English letter of either case.
    pub fn from_letter(letter: char) -> Option<Role> {
        let letter = letter.to_ascii_uppercase();
        Role::ALL.into_iter().find(|role| role.letter() == letter)
    }
}

#[doc(hidden)]
impl Role {
    pub const ALL: [Role; 6] = {
        use Role::*;
        [King, Queen, Rook, Bishop, Knight, Pawn]
    };

    /// Every role but the pawn, and so every promotion.
    pub const PIECES: [Role; 5] = {
        use Role::*;
        [King, Queen, Rook, Bishop, Knight]
    };
}

/// A square, numbered from a1 = 0 and b1 = 1 to h8 = 63.
///
/// ```
/// let e4 = antitb::Square::from_name("e4").unwrap();
/// assert_eq!((e4.index(), e4.to_string()), (28, "e4".into()));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The square with this number, if it is below 64.
    pub const fn new(index: u8) -> Option<Square> {
        if index < 64 { Some(Square(index)) } else { None }
    }

    /// Reads a name such as `e4`, in either case.
    pub fn from_name(name: &str) -> Option<Square> {
        let &[file, rank] = name.as_bytes() else {
            return None;
        };
        let (file, rank) = (file.to_ascii_lowercase().wrapping_sub(b'a'), rank.wrapping_sub(b'1'));
        (file < 8 && rank < 8).then(|| Square(8 * rank + file))
    }

    /// The square's number.
    #[inline(always)]
    pub const fn index(self) -> usize {
        // The mask lets the compiler drop bounds checks.
        self.0 as usize & 63
    }
}

#[doc(hidden)]
impl Square {
    /// The square numbered by the low six bits of `index`.
    #[inline(always)]
    pub const fn at(index: usize) -> Square {
        Square(index as u8 & 63)
    }

    /// The lowest square of a set that is not empty.
    #[inline(always)]
    pub const fn first_of(set: u64) -> Square {
        Square::at(set.trailing_zeros() as usize)
    }

    #[inline(always)]
    pub const fn bit(self) -> u64 {
        1 << self.index()
    }

    pub const fn file(self) -> u8 {
        self.0 & 7
    }

    #[inline(always)]
    pub const fn rank(self) -> u8 {
        self.0 >> 3
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", (b'a' + self.file()) as char, self.rank() + 1)
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// XOR with this takes a square's number to the same file and the opposite rank.
pub const MIRROR_RANKS: usize = 0o70;
/// XOR with this takes a pawn's double step, either way: ranks 1 and 3, or 6 and 4, counted from 0,
/// differ in one bit.
pub(crate) const DOUBLE_STEP: usize = 0o20;

/// The second to the seventh rank.
pub const PAWN_SQUARES: u64 = 0x00ff_ffff_ffff_ff00;

/// The squares of a bitboard, lowest first.
#[inline(always)]
pub fn squares(set: u64) -> Squares {
    Squares(set)
}

pub struct Squares(u64);

impl Iterator for Squares {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        if self.0 == 0 {
            return None;
        }
        let square = Square::first_of(self.0);
        // Subtracting 1 borrows from the lowest set bit, and changes none above it.
        self.0 &= self.0 - 1;
        Some(square)
    }
}

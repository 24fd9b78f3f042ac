//! Results and distances, always for the side to move.

use std::fmt;
use std::ops::Neg;

/// The game is drawn after this many plies without a capture or pawn move.
pub const CLOCK_LIMIT: u32 = 100;

/// Win, draw or loss at clock 0. `as i32` gives -2 to 2.
///
/// ```
/// use antitb::Wdl;
///
/// assert_eq!(-Wdl::CursedWin, Wdl::BlessedLoss);
/// assert!(Wdl::Win > Wdl::CursedWin && Wdl::Win as i32 == 2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(i8)]
pub enum Wdl {
    /// Lost.
    Loss = -2,
    /// Lost but for the fifty-move rule.
    BlessedLoss = -1,
    /// Drawn.
    Draw = 0,
    /// Won but for the fifty-move rule.
    CursedWin = 1,
    /// Won.
    Win = 2,
}

/// The result at a position's own clock. It has the same five values as the result at clock 0.
pub type Category = Wdl;

impl Wdl {
    /// `loss`, `blessed-loss`, `draw`, `cursed-win` or `win`.
    pub const fn name(self) -> &'static str {
        ["loss", "blessed-loss", "draw", "cursed-win", "win"][self.index()]
    }
}

#[doc(hidden)]
impl Wdl {
    /// Worst first.
    pub const ALL: [Wdl; 5] = [Wdl::Loss, Wdl::BlessedLoss, Wdl::Draw, Wdl::CursedWin, Wdl::Win];

    /// The place in [`Wdl::ALL`].
    #[inline(always)]
    pub const fn index(self) -> usize {
        (self as i8 + 2) as usize
    }

    /// The distance that a capture, a pawn move or the game's last move scores with this result.
    #[inline]
    pub const fn zeroing_dtz(self) -> i32 {
        const LATE: i32 = CLOCK_LIMIT as i32 + 1;
        [-1, -LATE, 0, LATE, 1][self.index()]
    }
}

impl Neg for Wdl {
    type Output = Wdl;

    #[inline(always)]
    fn neg(self) -> Wdl {
        match self {
            Wdl::Loss => Wdl::Win,
            Wdl::BlessedLoss => Wdl::CursedWin,
            Wdl::Draw => Wdl::Draw,
            Wdl::CursedWin => Wdl::BlessedLoss,
            Wdl::Win => Wdl::Loss,
        }
    }
}

impl fmt::Display for Wdl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A position's result and exact distance, whatever its clock.
///
/// ```
/// use antitb::Wdl;
///
/// # let tables = antitb_generate::testing::tables(2);
/// let value = tables.value(&"8/8/8/3K4/8/8/8/5r2 b".parse()?)?;
/// assert_eq!((value.wdl, value.dtz), (Wdl::Win, 32));
/// assert_eq!([68, 69].map(|clock| value.category(clock)), [Wdl::Win, Wdl::CursedWin]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Value {
    /// The result at clock 0.
    pub wdl: Wdl,
    /// Plies to the next capture, pawn move or end of the game under best play: positive for a
    /// win, negative for a loss, and 0 for a draw or a finished game. 100 is added where the
    /// fifty-move rule strikes only after that move.
    pub dtz: i32,
}

impl Value {
    /// The result when `clock` plies have passed since the last capture or pawn move.
    #[inline]
    pub fn category(self, clock: u32) -> Category {
        let in_time = self.dtz == 0 || clock.saturating_add(self.dtz.unsigned_abs()) <= CLOCK_LIMIT;
        match self.wdl {
            Wdl::Win if !in_time => Wdl::CursedWin,
            Wdl::Loss if !in_time => Wdl::BlessedLoss,
            wdl => wdl,
        }
    }
}

#[doc(hidden)]
impl Value {
    /// Nothing checks that the two agree.
    pub const fn new(wdl: Wdl, dtz: i32) -> Value {
        Value { wdl, dtz }
    }

    /// The value of a game that is over.
    pub const fn finished(wdl: Wdl) -> Value {
        Value { wdl, dtz: 0 }
    }

    /// The value of a game that goes on.
    #[inline]
    pub const fn from_dtz(dtz: i32) -> Value {
        let is_in_time = dtz.unsigned_abs() <= CLOCK_LIMIT;
        let wdl = match dtz {
            0 => Wdl::Draw,
            1.. if is_in_time => Wdl::Win,
            1.. => Wdl::CursedWin,
            _ if is_in_time => Wdl::Loss,
            _ => Wdl::BlessedLoss,
        };
        Value { wdl, dtz }
    }

    /// The distance that a move scores when it leaves the opponent with this value.
    #[inline]
    pub fn score_of_move(self, zeroing: bool) -> i32 {
        if zeroing || self.dtz == 0 {
            (-self.wdl).zeroing_dtz()
        } else {
            -self.dtz - self.dtz.signum()
        }
    }

    /// Orders the scores of moves: quick wins are greatest, and quick losses least.
    pub fn preference(score: i32) -> i32 {
        score.signum() * (i32::MAX - score.abs())
    }
}

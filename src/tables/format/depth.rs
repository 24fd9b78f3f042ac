//! The depth to win: the plies to the end of the game, whatever the fifty-move rule says.

use antitb_rules::Wdl;

/// Tables of up to so many men can have depths.
pub const MOST_DTW_MEN: usize = 5;

/// A depth to win, for the side to move. A better one is greater.
///
/// ```
/// use antitb_tables::format::Depth;
///
/// assert!(Depth::won(2) > Depth::won(4) && Depth::lost(3) > Depth::lost(1));
/// assert_eq!(Depth::won(2).before(), Depth::lost(3));
/// assert_eq!([Depth::lost(3), Depth::DRAW, Depth::won(0)].map(Depth::dtw), [-3, 0, 0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth(pub(crate) i16);

impl Depth {
    /// Neither side can force the end.
    pub const DRAW: Depth = Depth(0);
    /// The best of no moves. Any move is better.
    pub const WORST: Depth = Depth::lost(0);

    /// A win in so many plies.
    #[inline(always)]
    pub const fn won(plies: u16) -> Depth {
        Depth(i16::MAX - plies as i16)
    }

    /// A loss in so many plies.
    #[inline(always)]
    pub const fn lost(plies: u16) -> Depth {
        Depth(-Depth::won(plies).0)
    }

    /// A game that is over.
    #[inline(always)]
    pub fn finished(result: Wdl) -> Depth {
        Depth(i16::MAX * (result as i16).signum())
    }

    /// What a move is worth that leaves the opponent with this.
    #[inline(always)]
    pub fn before(self) -> Depth {
        Depth(self.0.signum() - self.0)
    }

    /// The plies of a win or a loss.
    #[inline(always)]
    pub fn plies(self) -> u16 {
        (i16::MAX - self.0.abs()) as u16
    }

    /// The plies with the sign of the result.
    #[inline(always)]
    pub fn dtw(self) -> i32 {
        i32::from(self.0.signum()) * i32::from(self.plies())
    }

    /// What a symbol of a DTW file means for a position that is lost, or else won. No game is long
    /// enough for the upper half of the plies.
    #[inline(always)]
    pub fn from_symbol(plies: u16, is_lost: bool) -> Option<Depth> {
        (plies < 1 << 14).then(|| if is_lost { Depth::lost(plies) } else { Depth::won(plies) })
    }
}

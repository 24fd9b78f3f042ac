//! The boards of a look ahead, laid out so that vectors find the attacks on several at once.

use antitb_rules::Color::{self, Black, White};
use antitb_rules::attacks;

use super::army::Army;

/// The boards in a vector of 256 bits.
const LANES: usize = 4;
/// Four for each of the most moves that a position can have, and what is skipped to fill vectors.
const CAPACITY: usize = 4 * (432 + 2 * LANES);

type Sets = [u64; CAPACITY];

/// What one side can do on a board.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) men: u64,
    pub(super) attacks: u64,
    /// The empty squares that it can move to, but for a pawn's double step.
    pub(super) moves: u64,
}

/// Each array is by colour.
#[repr(align(32))]
pub(super) struct Boards {
    armies: [[Sets; 5]; 2],
    men: [Sets; 2],
    attacks: [Sets; 2],
    moves: [Sets; 2],
    /// The boards before this one have their views.
    seen: usize,
    len: usize,
}

impl Boards {
    pub(super) fn new() -> Box<Boards> {
        let pair = [[0; CAPACITY]; 2];
        Box::new(Boards {
            armies: [[[0; _]; 5]; 2],
            men: pair,
            attacks: pair,
            moves: pair,
            seen: 0,
            len: 0,
        })
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        (self.seen, self.len) = (0, 0);
    }

    /// Adds a board, and gives its number.
    #[inline(always)]
    pub(super) fn push(&mut self, armies: [Army; 2]) -> usize {
        for (stored, army) in self.armies.iter_mut().zip(armies) {
            stored.iter_mut().zip(army.sets()).for_each(|(sets, set)| sets[self.len] = set);
        }
        self.len += 1;
        self.len - 1
    }

    #[inline(always)]
    pub(super) fn army(&self, board: usize, color: Color) -> Army {
        let [a, b, c, d, e] = &self.armies[color as usize];
        Army::from_sets([a[board], b[board], c[board], d[board], e[board]])
    }

    /// Works out the views of the boards that are new.
    #[inline(always)]
    pub(super) fn look(&mut self) {
        self.len = self.len.next_multiple_of(LANES);
        self.look_for(White);
        self.look_for(Black);
        self.seen = self.len;
    }

    #[inline(always)]
    fn look_for(&mut self, color: Color) {
        for board in self.seen..self.len.min(CAPACITY) {
            let army = self.army(board, color);
            let occupied = army.men() | self.army(board, !color).men();
            let attacked = army.attacks(color, occupied);
            let reached = attacked & !attacks::pawns(color, army.pawns) | color.advance(army.pawns);
            self.men[color as usize][board] = army.men();
            self.attacks[color as usize][board] = attacked;
            self.moves[color as usize][board] = reached & !occupied;
        }
    }

    #[inline(always)]
    pub(super) fn view(&self, board: usize, color: Color) -> View {
        let side = color as usize;
        View {
            men: self.men[side][board],
            attacks: self.attacks[side][board],
            moves: self.moves[side][board],
        }
    }
}

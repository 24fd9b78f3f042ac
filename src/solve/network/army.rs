//! One side's men by how they attack, which is all that a look ahead needs of a position.

use antitb_rules::{Color, Position, Role, Square, attacks};

const NOT_A: u64 = !0x0101_0101_0101_0101;
const NOT_H: u64 = NOT_A.rotate_right(1);
const NOT_AB: u64 = NOT_A & NOT_A << 1;
const NOT_GH: u64 = NOT_H & NOT_H >> 1;
/// East, north, north-east and north-west, as shifts to the left; to the right they are the opposites.
const STEPS: [u64; 4] = [1, 8, 9, 7];
/// The squares that a step each way can land on without leaving by one edge and entering by the other.
const AFTER_LEFT: [u64; 4] = [NOT_A, !0, NOT_A, NOT_H];
const AFTER_RIGHT: [u64; 4] = [NOT_H, !0, NOT_H, NOT_A];

/// A queen is both `straight` and `diagonal`.
#[derive(Clone, Copy)]
pub(super) struct Army {
    pub(super) pawns: u64,
    knights: u64,
    kings: u64,
    straight: u64,
    diagonal: u64,
}

impl Army {
    #[inline(always)]
    pub(super) fn of(position: &Position, color: Color) -> Army {
        let men = |role| position.men(color, role);
        Army {
            pawns: men(Role::Pawn),
            knights: men(Role::Knight),
            kings: men(Role::King),
            straight: men(Role::Rook) | men(Role::Queen),
            diagonal: men(Role::Bishop) | men(Role::Queen),
        }
    }

    #[inline(always)]
    pub(super) fn sets(self) -> [u64; 5] {
        [self.pawns, self.knights, self.kings, self.straight, self.diagonal]
    }

    #[inline(always)]
    pub(super) fn from_sets([pawns, knights, kings, straight, diagonal]: [u64; 5]) -> Army {
        Army { pawns, knights, kings, straight, diagonal }
    }

    #[inline(always)]
    pub(super) fn men(self) -> u64 {
        self.pawns | self.knights | self.kings | self.straight | self.diagonal
    }

    #[inline(always)]
    fn map(self, change: impl Fn(u64) -> u64) -> Army {
        let Army { pawns, knights, kings, straight, diagonal } = self;
        let (pawns, knights, kings) = (change(pawns), change(knights), change(kings));
        Army { pawns, knights, kings, straight: change(straight), diagonal: change(diagonal) }
    }

    #[inline(always)]
    pub(super) fn without(self, squares: u64) -> Army {
        self.map(|set| set & !squares)
    }

    #[inline(always)]
    pub(super) fn moved(self, from: u64, to: u64) -> Army {
        self.map(|set| set ^ if set & from != 0 { from | to } else { 0 })
    }

    #[inline(always)]
    pub(super) fn with(self, role: Role, square: u64) -> Army {
        let only_if = |roles: u32| u64::from(roles >> role as u32 & 1).wrapping_neg() & square;
        let just = |role: Role| 1 << role as u32;
        Army {
            pawns: self.pawns | only_if(just(Role::Pawn)),
            knights: self.knights | only_if(just(Role::Knight)),
            kings: self.kings | only_if(just(Role::King)),
            straight: self.straight | only_if(just(Role::Rook) | just(Role::Queen)),
            diagonal: self.diagonal | only_if(just(Role::Bishop) | just(Role::Queen)),
        }
    }

    /// Every square that it attacks, without a branch. Sliders go by Kogge and Stone's fill.
    #[inline(always)]
    pub(super) fn attacks(self, color: Color, occupied: u64) -> u64 {
        let sliders = [self.straight, self.straight, self.diagonal, self.diagonal];
        let mut reach = [0; 4];
        for lane in 0..4 {
            let (step, mut left, mut right) = (STEPS[lane], sliders[lane], sliders[lane]);
            let (mut open_left, mut open_right) =
                (!occupied & AFTER_LEFT[lane], !occupied & AFTER_RIGHT[lane]);
            for length in [step, 2 * step, 4 * step] {
                left |= open_left & left << length;
                right |= open_right & right >> length;
                open_left &= open_left << length;
                open_right &= open_right >> length;
            }
            reach[lane] = (left | self.kings) << step & AFTER_LEFT[lane]
                | (right | self.kings) >> step & AFTER_RIGHT[lane];
        }
        let one_file = self.knights << 1 & NOT_A | self.knights >> 1 & NOT_H;
        let two_files = self.knights << 2 & NOT_AB | self.knights >> 2 & NOT_GH;
        let leaps = one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8;
        reach[0] | reach[1] | reach[2] | reach[3] | leaps | attacks::pawns(color, self.pawns)
    }

    /// Its men that attack a square.
    #[inline(always)]
    pub(super) fn attackers(self, color: Color, square: Square, occupied: u64) -> u64 {
        let reach = |role| attacks::of(!color, role, square, occupied);
        reach(Role::King) & self.kings
            | reach(Role::Rook) & self.straight
            | reach(Role::Bishop) & self.diagonal
            | reach(Role::Knight) & self.knights
            | reach(Role::Pawn) & self.pawns
    }
}

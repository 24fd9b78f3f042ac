//! The squares that men attack. Every table is built at compile time and all fit in 112 KiB.
//!
//! Sliders use *kindergarten bitboards*: one multiplication packs the occupancy of a line into six
//! bits, which index a table. The two squares at the ends of a line never block anything.

use super::{Color, Role, Square};

/// A step as (files to the right, ranks up).
type Step = (i8, i8);

const KING_STEPS: [Step; 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (-1, 1), (1, -1)];
const KNIGHT_STEPS: [Step; 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

/// The squares of the a-file.
pub const FILE_A: u64 = 0x0101_0101_0101_0101;
/// The squares of the h-file.
pub const FILE_H: u64 = FILE_A << 7;
const FILE_B: u64 = FILE_A << 1;
/// Leaves the top six bits of a product.
const TOP_SIX: u32 = 58;
/// The diagonal c2-h7, with bits 10, 19, …, 55. Multiplying by it sums six shifted copies of the
/// a-file, and the copy shifted by 64 - 9 * rank puts that rank's square, bit 8 * rank, on bit
/// 64 - rank. So a2 to a7 land on bits 63 to 58. No two terms meet, so nothing carries.
const FILE_GATHER: u64 = 0x0080_4020_1008_0400;

/// The squares reached by repeating each step up to `reach` times, stopping on `occupied`.
const fn walk(from: usize, steps: &[Step], reach: usize, occupied: u64) -> u64 {
    let mut reached = 0;
    let mut direction = 0;
    while direction < steps.len() {
        let (mut file, mut rank) = ((from % 8) as i8, (from / 8) as i8);
        let mut taken = 0;
        while taken < reach {
            file += steps[direction].0;
            rank += steps[direction].1;
            if file < 0 || file > 7 || rank < 0 || rank > 7 {
                break;
            }
            let bit = 1 << (8 * rank + file);
            reached |= bit;
            if occupied & bit != 0 {
                break;
            }
            taken += 1;
        }
        direction += 1;
    }
    reached
}

const fn on_empty_board(steps: &[Step], reach: usize) -> [u64; 64] {
    let mut table = [0; 64];
    let mut from = 0;
    while from < 64 {
        table[from] = walk(from, steps, reach, 0);
        from += 1;
    }
    table
}

/// By [`Reach`].
static UNBLOCKED: [[u64; 64]; 7] = [
    on_empty_board(&KING_STEPS, 1),
    on_empty_board(&KING_STEPS, 7),
    on_empty_board(KING_STEPS.split_at(4).0, 7),
    on_empty_board(KING_STEPS.split_at(4).1, 7),
    on_empty_board(&KNIGHT_STEPS, 1),
    on_empty_board(&[(-1, 1), (1, 1)], 1),
    on_empty_board(&[(-1, -1), (1, -1)], 1),
];
static RANK: [u64; 64] = on_empty_board(&[(1, 0), (-1, 0)], 7);
static RISING: [u64; 64] = on_empty_board(&[(1, 1), (-1, -1)], 7);
static FALLING: [u64; 64] = on_empty_board(&[(-1, 1), (1, -1)], 7);

/// By file and the occupancy of files b to g: the files attacked, repeated on every rank.
static ACROSS_FILES: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut at = 0;
    while at < 512 {
        let (file, inner) = (at / 64, at % 64);
        table[file][inner] = walk(file, &[(1, 0), (-1, 0)], 7, (inner as u64) << 1) * FILE_A;
        at += 1;
    }
    table
};

/// By rank and the gathered occupancy of the a-file: the squares attacked on that file.
static ALONG_FILE: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut at = 0;
    while at < 512 {
        let (rank, inner) = (at / 64, at as u64 % 64);
        let mut occupied = 0u64;
        let mut bit = 0;
        while bit < 6 {
            occupied |= (inner >> bit & 1) << (8 * bit + 8);
            bit += 1;
        }
        let gathered = (occupied.wrapping_mul(FILE_GATHER) >> TOP_SIX) as usize;
        table[rank][gathered] = walk(8 * rank, &[(0, 1), (0, -1)], 7, occupied);
        at += 1;
    }
    table
};

/// For two squares on one line, the part of it that lies between them or else behind the second.
const fn line_parts(between: bool) -> [[u64; 64]; 64] {
    let mut table = [[0; 64]; 64];
    let mut at = 0;
    while at < 64 * 8 {
        let (from, step) = (at / 8, KING_STEPS[at % 8]);
        let mut rest = walk(from, &[step], 7, 0);
        while rest != 0 {
            let to = rest.trailing_zeros() as usize;
            table[from][to] = if between {
                walk(from, &[step], 7, 1 << to) ^ 1 << to
            } else {
                walk(to, &[step], 7, 0)
            };
            rest &= rest - 1;
        }
        at += 1;
    }
    table
}

static BETWEEN: [[u64; 64]; 64] = line_parts(true);
static BEHIND: [[u64; 64]; 64] = line_parts(false);
/// The same, by the second square first.
static HIDDEN_BY: [[u64; 64]; 64] = {
    let (mut table, mut at) = ([[0; 64]; 64], 0);
    while at < 64 * 64 {
        table[at % 64][at / 64] = BEHIND[at / 64][at % 64];
        at += 1;
    }
    table
};

/// Attacks along a line that has at most one square on each file.
///
/// Multiplying by a file copies each square to every rank above it, so the eighth rank shows the
/// line's occupancy by file. The b-file also moves it one file up, which pushes h off the board
/// and leaves b to g in the top six bits.
#[inline(always)]
fn along(line: u64, from: Square, occupied: u64) -> u64 {
    let inner = (occupied & line).wrapping_mul(FILE_B) >> TOP_SIX;
    ACROSS_FILES[from.index() & 7][inner as usize] & line
}

#[inline(always)]
pub(crate) fn rook(from: Square, occupied: u64) -> u64 {
    let file = from.index() & 7;
    let inner = (occupied >> file & FILE_A).wrapping_mul(FILE_GATHER) >> TOP_SIX;
    ALONG_FILE[from.index() >> 3][inner as usize] << file
        | along(RANK[from.index()], from, occupied)
}

#[inline(always)]
pub(crate) fn bishop(from: Square, occupied: u64) -> u64 {
    along(RISING[from.index()], from, occupied) | along(FALLING[from.index()], from, occupied)
}

#[inline(always)]
pub(crate) fn king(from: Square) -> u64 {
    Reach::King.unblocked(from)
}

#[inline(always)]
pub(crate) fn knight(from: Square) -> u64 {
    Reach::Knight.unblocked(from)
}

/// The squares that one pawn attacks.
#[inline(always)]
pub fn pawn(color: Color, from: Square) -> u64 {
    Reach::of(color, Role::Pawn).unblocked(from)
}

/// The squares that any of `pawns` attacks.
#[inline(always)]
pub fn pawns(color: Color, pawns: u64) -> u64 {
    color.advance((pawns & !FILE_A) >> 1 | (pawns & !FILE_H) << 1)
}

/// The squares that a man attacks, up to and including the first of `occupied` on each ray.
#[inline(always)]
pub fn of(color: Color, role: Role, from: Square, occupied: u64) -> u64 {
    match role {
        Role::King => king(from),
        Role::Queen => rook(from, occupied) | bishop(from, occupied),
        Role::Rook => rook(from, occupied),
        Role::Bishop => bishop(from, occupied),
        Role::Knight => knight(from),
        Role::Pawn => pawn(color, from),
    }
}

/// How a man attacks. It gives [`of`] without a branch, for callers whose roles are too varied to predict.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub enum Reach {
    #[default]
    King,
    Queen,
    Rook,
    Bishop,
    Knight,
    WhitePawn,
    BlackPawn,
}

impl Reach {
    /// That of a man.
    #[inline(always)]
    pub fn of(color: Color, role: Role) -> Reach {
        use Reach::*;
        let is_black_pawn = (role == Role::Pawn) & (color == Color::Black);
        [King, Queen, Rook, Bishop, Knight, WhitePawn, BlackPawn]
            [role as usize + usize::from(is_black_pawn)]
    }

    /// The squares that it attacks on an empty board.
    #[inline(always)]
    pub fn unblocked(self, from: Square) -> u64 {
        UNBLOCKED[self as usize][from.index()]
    }

    /// The squares that it attacks: those, but for the ones that are hidden from a queen.
    #[inline(always)]
    pub fn attacks(self, from: Square, occupied: u64) -> u64 {
        let hidden = Reach::Queen.unblocked(from) ^ (rook(from, occupied) | bishop(from, occupied));
        self.unblocked(from) & !hidden
    }
}

/// For each other square, the squares strictly between it and `from`: none unless they share a line.
#[inline(always)]
pub fn between(from: Square) -> &'static [u64; 64] {
    &BETWEEN[from.index()]
}

/// For each other square, the squares that a man there would hide from a slider on `from`.
#[inline(always)]
pub fn behind(from: Square) -> &'static [u64; 64] {
    &BEHIND[from.index()]
}

/// For each square of a slider, the squares that a man on `blocker` hides from it.
#[inline(always)]
pub fn hidden_by(blocker: Square) -> &'static [u64; 64] {
    &HIDDEN_BY[blocker.index()]
}

/// For each square of a man, what it attacks on an empty board.
#[inline(always)]
pub fn unblocked(color: Color, role: Role) -> &'static [u64; 64] {
    &UNBLOCKED[Reach::of(color, role) as usize]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(20_000))]

        #[test]
        fn table_attacks_equal_a_walk_along_each_ray(from in 0..64usize, a: u64, b: u64) {
            let (square, occupied) = (Square::at(from), a & b);
            prop_assert_eq!(rook(square, occupied), walk(from, &KING_STEPS[..4], 7, occupied));
            prop_assert_eq!(bishop(square, occupied), walk(from, &KING_STEPS[4..], 7, occupied));
            for (color, role) in Color::ALL.into_iter().flat_map(|color| Role::ALL.map(|role| (color, role))) {
                prop_assert_eq!(Reach::of(color, role).attacks(square, occupied), of(color, role, square, occupied));
            }
        }
    }
}

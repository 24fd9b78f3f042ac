//! What the network sees of a position: a list of row numbers, from the mover's side of the board.
//!
//! Antichess turns on who must capture and who can wait, which a small network cannot read from
//! squares alone. So each piece also reports what it can do, and each side its totals.

use antitb_rules::{Color, Position, Role, Square, attacks, squares};
use arrayvec::ArrayVec;

/// By role, whether the man is attacked, and square.
const PLACES: usize = 6 * 2 * 64;
/// By role, whether the piece is attacked, and its captures, offers and safe moves.
const STATES: usize = 5 * 2 * 3 * 3 * 4;
/// The values of a side's totals: captures, quiet moves, safe moves, offers and safe pawn steps.
const TOTALS: [usize; 5] = [8, 56, 40, 16, 9];
const ALL_TOTALS: usize = TOTALS[0] + TOTALS[1] + TOTALS[2] + TOTALS[3] + TOTALS[4];
/// Totals have one set of rows for when the mover must capture, and one for when not.
const PER_SIDE: usize = PLACES + STATES + 2 * ALL_TOTALS;
/// After the rows of the two sides come those for their numbers of men.
pub(crate) const ROWS: usize = 2 * PER_SIDE + 16 * 16;

pub(crate) struct Features {
    /// Two for each man at most, and the totals.
    pub(crate) rows: ArrayVec<u16, 76>,
    pub(crate) must_capture: bool,
}

/// One side's pieces, each with the squares that it attacks.
type Pieces = ArrayVec<(Role, Square, u64), 16>;

impl Features {
    #[inline(always)]
    pub(crate) fn of(position: &Position) -> Features {
        let (us, them) = (position.turn(), !position.turn());
        let (mut ours, mut theirs) = (Pieces::new(), Pieces::new());
        let (by_us, by_them) =
            (survey(position, us, &mut ours), survey(position, them, &mut theirs));
        let must_capture = by_us & position.side(them) != 0 || position.en_passant().is_some();
        let mut features = Features { rows: ArrayVec::new(), must_capture };
        features.add_side(position, us, &ours, by_them);
        features.add_side(position, them, &theirs, by_us);
        let men = |color| position.side(color).count_ones().saturating_sub(1) as usize;
        features.add(2 * PER_SIDE + 16 * men(us) + men(them));
        features
    }

    #[inline(always)]
    fn add(&mut self, row: usize) {
        self.rows.push(row as u16);
    }

    #[inline(always)]
    fn add_side(&mut self, position: &Position, color: Color, pieces: &Pieces, attacked: u64) {
        let base = usize::from(color != position.turn()) * PER_SIDE;
        let flip = 56 * position.turn() as usize;
        let (victims, empty) = (position.side(!color), !position.occupied());
        let kind =
            |role: Role, at: Square| 2 * role as usize + (attacked >> at.index() & 1) as usize;
        let count = |set: u64| set.count_ones() as usize;

        let pawns = position.men(color, Role::Pawn);
        for at in squares(pawns) {
            self.add(base + 64 * kind(Role::Pawn, at) + (at.index() ^ flip));
        }
        let single = color.advance(pawns) & empty;
        let steps = single | color.advance(single & color.rank_mask(2)) & empty;
        let safe_steps = count(steps & !attacked);
        let mut captures = count(attacks::pawns(color, pawns) & victims);
        let (mut quiet, mut safe, mut offers) = (count(steps), safe_steps, steps & attacked);
        for &(role, at, reach) in pieces {
            let (takes, moves) = (count(reach & victims), count(reach & empty));
            let safe_moves = count(reach & empty & !attacked);
            let state = (takes.min(2) * 3 + (moves - safe_moves).min(2)) * 4
                + safe_moves.div_ceil(2).min(3);
            self.add(base + 64 * kind(role, at) + (at.index() ^ flip));
            self.add(base + PLACES + 36 * kind(role, at) + state);
            (captures, quiet, safe) = (captures + takes, quiet + moves, safe + safe_moves);
            offers |= reach & empty & attacked;
        }

        let mut first = base + PLACES + STATES + usize::from(self.must_capture) * ALL_TOTALS;
        let totals = [captures, quiet, safe, count(offers), safe_steps];
        for (total, values) in totals.into_iter().zip(TOTALS) {
            self.add(first + total.min(values - 1));
            first += values;
        }
    }

    /// The features of the position's mirror image, in which the a-file is the h-file.
    #[cfg(feature = "train")]
    pub(crate) fn mirror(&mut self) {
        for row in &mut self.rows {
            let (side, place) = (usize::from(*row) / PER_SIDE, usize::from(*row) % PER_SIDE);
            if side < 2 && place < PLACES {
                *row = (side * PER_SIDE + (place ^ 7)) as u16;
            }
        }
    }
}

/// Lists a side's pieces, and gives the squares that its men attack.
#[inline(always)]
fn survey(position: &Position, color: Color, pieces: &mut Pieces) -> u64 {
    let pawns = position.men(color, Role::Pawn);
    let mut attacked = attacks::pawns(color, pawns);
    for at in squares(position.side(color) ^ pawns) {
        let role = position.role_at(at);
        let reach = attacks::of_any(color, role, at, position.occupied());
        attacked |= reach;
        pieces.push((role, at, reach));
    }
    attacked
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::{games, seeded};
    use proptest::prelude::*;

    use super::*;

    fn sorted(mut features: Features) -> Vec<u16> {
        features.rows.sort_unstable();
        features.rows.to_vec()
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn both_colours_see_the_same_rows(game in games()) {
            for position in game.positions().take(game.moves.len()) {
                let features = Features::of(&position);
                prop_assert_eq!(features.must_capture, position.has_capture());
                let rows = sorted(features);
                prop_assert!(rows.iter().all(|&row| usize::from(row) < ROWS));
                prop_assert_eq!(rows, sorted(Features::of(&position.with_colors_swapped())));
            }
        }
    }

    #[test]
    fn mirrored_rows_are_those_of_the_mirrored_board() {
        let of = |fen: &str| Features::of(&fen.parse().unwrap());
        let mut features = of("rn2k3/p1p5/8/6q1/8/4P3/PP6/R1B3N1 b");
        features.mirror();
        assert_eq!(sorted(features), sorted(of("3k2nr/5p1p/8/1q6/8/3P4/6PP/1N3B1R b")));
    }

    #[test]
    fn thirty_two_pieces_fit() {
        let position = "qqqqqqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQQQQQ w".parse().unwrap();
        assert_eq!(Features::of(&position).rows.len(), 75);
    }
}

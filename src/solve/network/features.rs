//! What the network sees of a position, as numbers of rows of weights. The mover is always White.
//!
//! Antichess turns on who must capture and who can wait, which a small network cannot read from
//! squares alone. So each man also reports what it can do, and each side its totals.

use antitb_rules::{Color, Position, Role, Square, attacks, squares};

use super::army::Army;

/// Row 0 stands for an empty square. Then come those of each side.
const FIRST: usize = 1;
/// By role, whether the man is attacked, and square.
const PLACES: usize = 6 * 2 * 64;
/// By role, whether the piece is attacked, and its captures, offers and safe moves.
const PIECE_STATES: usize = 5 * 2 * 3 * 3 * 4;
/// By rank, what awaits its step, and whether a pawn is ahead on its file, or beside that, and
/// whether it can capture.
const PAWN_STATES: usize = 6 * 3 * 2 * 2 * 2;
/// The values of a side's totals: captures, quiet moves, safe moves, offers, safe pawn steps, and the
/// steps that its pawns can make in a row.
const TOTALS: [usize; 6] = [8, 56, 40, 16, 9, 24];
const ALL_TOTALS: usize = 8 + 56 + 40 + 16 + 9 + 24;
/// Totals have one set of rows for when the mover must capture, and one for when not.
const PER_SIDE: usize = PLACES + PIECE_STATES + PAWN_STATES + 2 * ALL_TOTALS;
/// Then come those for the two sides' numbers of men, and last those for the fifty-move clock.
const MEN: usize = FIRST + 2 * PER_SIDE;
const CLOCK: usize = MEN + 16 * 16;
/// The clock has a row from 0, and from each of these. A short one shares the first, so that a quiet
/// move does not look like a step toward a draw.
const CLOCK_STEPS: [u32; 8] = [6, 12, 20, 35, 55, 75, 87, 94];
pub(crate) const ROWS: usize = CLOCK + 1 + CLOCK_STEPS.len();
/// Positions with more men than each of these have upper layers of their own.
const MEN_STEPS: [u32; 4] = [6, 9, 13, 18];
pub(crate) const HEADS: usize = 2 * (1 + MEN_STEPS.len());

/// Each feature keeps its place from one position to the next, so that changes are easy to find.
#[derive(Clone)]
pub(crate) struct Features {
    pub(crate) occupied: u64,
    /// By square, a man's place and its state.
    pub(crate) men: [[u16; 2]; 64],
    pub(crate) totals: [u16; 2 * TOTALS.len() + 2],
    /// By square, or [`NO_ROLE`].
    roles: [u8; 64],
    pub(crate) must_capture: bool,
    /// The squares that the other side attacks.
    pub(crate) attacked: u64,
}

impl Features {
    pub(crate) const NONE: Features = Features {
        occupied: 0,
        men: [[0; 2]; 64],
        totals: [0; _],
        roles: [NO_ROLE as u8; 64],
        must_capture: false,
        attacked: 0,
    };

    #[inline(always)]
    pub(crate) fn of(position: &Position) -> Features {
        let (us, them) = (Color::White, Color::Black);
        let (by_us, by_them) = (
            Army::of(position, us).attacks(us, position.occupied()),
            Army::of(position, them).attacks(them, position.occupied()),
        );
        let must_capture = by_us & position.side(them) != 0 || position.en_passant().is_some();
        let mut features = Features {
            occupied: position.occupied(),
            must_capture,
            attacked: by_them,
            ..Features::NONE
        };
        features.add_side(position, us, by_them);
        features.add_side(position, them, by_us);
        let men = |color| position.side(color).count_ones().saturating_sub(1) as usize;
        let clock = CLOCK_STEPS.iter().filter(|&&step| position.clock() >= step).count();
        features.totals[2 * TOTALS.len()] = (MEN + 16 * men(us) + men(them)) as u16;
        features.totals[2 * TOTALS.len() + 1] = (CLOCK + clock) as u16;
        features
    }

    #[inline(always)]
    fn add_side(&mut self, position: &Position, color: Color, attacked: u64) {
        let base = FIRST + color as usize * PER_SIDE;
        let (victims, empty) = (position.side(!color), !position.occupied());
        let count = |set: u64| set.count_ones() as usize;

        let pawns = position.men(color, Role::Pawn);
        let back = |set| (!color).advance(set);
        let single = color.advance(pawns) & empty;
        let steps = single | color.advance(single & color.rank_mask(2)) & empty;
        let (free, safe_ahead) = (back(empty), back(empty & !attacked));
        let mut behind_pawns = back(position.men(!color, Role::Pawn));
        let mut runs = single & !attacked;
        for _ in 0..4 {
            behind_pawns |= back(behind_pawns);
            runs |= color.advance(runs) & empty & !attacked;
        }
        let beside_pawns = attacks::pawns(color, back(behind_pawns));
        let takers = attacks::pawns(!color, victims) & pawns;
        for at in squares(pawns) {
            let on = |set: u64| (set >> at.index() & 1) as usize;
            let rank = usize::from(color.relative_rank(at.rank())) - 1;
            let state = (3 * rank + on(free) + on(safe_ahead)) * 8
                + 4 * on(behind_pawns)
                + 2 * on(beside_pawns)
                + on(takers);
            self.roles[at.index()] = Role::Pawn as u8;
            let place = 64 * (2 * Role::Pawn as usize + on(attacked)) + at.index();
            self.men[at.index()] =
                [place, PLACES + PIECE_STATES + state].map(|row| (base + row) as u16);
        }

        let safe_steps = count(steps & !attacked);
        let (mut captures, mut quiet, mut safe) = (count(takers), count(steps), safe_steps);
        let mut offers = steps & attacked;
        for at in squares(position.side(color) ^ pawns) {
            let role = position.role_at(at);
            self.roles[at.index()] = role as u8;
            let reach = attacks::Reach::of(color, role).attacks(at, position.occupied());
            let kind = 2 * role as usize + (attacked >> at.index() & 1) as usize;
            let (takes, moves) = (count(reach & victims), count(reach & empty));
            let safe_moves = count(reach & empty & !attacked);
            let state = (takes.min(2) * 3 + (moves - safe_moves).min(2)) * 4
                + safe_moves.div_ceil(2).min(3);
            self.men[at.index()] =
                [64 * kind + at.index(), PLACES + 36 * kind + state].map(|row| (base + row) as u16);
            (captures, quiet, safe) = (captures + takes, quiet + moves, safe + safe_moves);
            offers |= reach & empty & attacked;
        }

        let mut first = base + PER_SIDE - ALL_TOTALS * (1 + usize::from(self.must_capture));
        let totals = [captures, quiet, safe, count(offers), safe_steps, count(runs)];
        for at in 0..TOTALS.len() {
            self.totals[color as usize * TOTALS.len() + at] =
                (first + totals[at].min(TOTALS[at] - 1)) as u16;
            first += TOTALS[at];
        }
    }

    #[inline(always)]
    pub(super) fn role_at(&self, square: Square) -> usize {
        self.roles[square.index()].into()
    }

    /// Which set of upper layers is used.
    #[inline(always)]
    pub(crate) fn head(&self) -> usize {
        let men = self.occupied.count_ones();
        2 * MEN_STEPS.iter().filter(|&&step| men > step).count() + usize::from(self.must_capture)
    }
}

pub(super) const NO_ROLE: usize = Role::ALL.len();

//! The value of the best pawn move that captures nothing, for whole rows at once.

use antitb_rules::{Color, Move, Square, attacks, squares};
use antitb_support::kernel;

use super::captures::Captures;
use super::grid::Source;
use super::level::Level;
use super::masks::{squares_in_row, standing};
use super::pawn_steps::{front_is_empty, gains_of_push, seventh_rank};
use super::promotions::Promotions;
use super::row::Row;
use super::values::{Side, Values};
use super::workers::Workers;
use crate::error::Error;
use crate::index::{Layout, LocalRow, Rows, Slot, Symmetry, TableRow};

/// Finds the opponent's values in a solved row, and the row's place among them.
type Solved<'a> = &'a (dyn Fn(TableRow) -> (&'a Values, LocalRow) + Sync);

/// The pawn moves of one side of a table, but for captures.
pub struct Pushes<'a> {
    layout: &'a Layout,
    turn: Color,
    promotions: Promotions,
    /// The opponent's captures, which decide a double step that allows en passant.
    replies: &'a Captures<'a>,
}

impl<'a> Pushes<'a> {
    /// Reads the promotion tables. `None` if the side has no pawn.
    pub fn new(
        layout: &'a Layout,
        turn: Color,
        replies: &'a Captures<'a>,
        source: Source<'_>,
        workers: Workers,
    ) -> Result<Option<Pushes<'a>>, Error> {
        if layout.order().pawn_slots(turn).next().is_none() {
            return Ok(None);
        }
        let promotions = Promotions::new(layout, turn, source, workers)?;
        Ok(Some(Pushes { layout, turn, promotions, replies }))
    }

    pub(crate) fn without_promotions(
        layout: &'a Layout,
        turn: Color,
        replies: &'a Captures<'a>,
    ) -> Pushes<'a> {
        Pushes { layout, turn, promotions: Promotions::none(), replies }
    }

    /// The best push in each position of `stage` that has no capture; no push counts as a loss.
    /// `cursed` says whether any values that `solved` gives have cursed planes.
    pub fn evaluate(
        &self,
        rows: Rows,
        own: &Side,
        stage: &Row,
        solved: Solved<'_>,
        cursed: bool,
        workers: Workers,
    ) -> Values {
        let cursed = cursed || self.promotions.values.has_cursed() || self.replies.has_cursed();
        let mut values = Values::new(rows.count(), cursed);
        workers.fill(&mut values.planes, |row, best| {
            kernel!(workers.simd, best_pushes, || {
                let asked = Row::from_fn(|i| stage[i] & !own.forced[row][i]);
                self.evaluate_row(rows.table_row(row), &asked, solved, Level::needed(cursed), best);
                for best in best {
                    **best &= &asked;
                }
            });
        });
        values.drop_unused_cursed_planes();
        values
    }

    #[inline(always)]
    fn evaluate_row(
        &self,
        row: TableRow,
        asked: &Row,
        solved: Solved<'_>,
        levels: &[Level],
        best: &mut [&mut Row],
    ) {
        let (layout, turn) = (self.layout, self.turn);
        if let Some(at) = self.promotions.find(row) {
            for (best, &level) in best.iter_mut().zip(levels) {
                **best = self.promotions.values.at_least(level)[at];
            }
        }
        for pawn in layout.order().pawn_slots(turn) {
            let free = front_is_empty(layout, row, pawn);
            for (ranks, from) in [(1, !seventh_rank(turn)), (2, second_rank(turn))] {
                if squares_in_row(layout, row, pawn) & from == 0 {
                    continue;
                }
                let Some((next, symmetry)) = self.row_after(row, pawn, ranks) else { break };
                // A push onto an inner man leads to no position, which counts as won and so gains
                // nothing.
                let mut able = standing(layout, row, pawn, from);
                able.update(|i, bits| bits & free[i] & asked[i]);
                if ranks == 2 {
                    self.settle_en_passant(row, pawn, &mut able, levels, best);
                }
                let (replies, at) = solved(next);
                for (best, level) in best.iter_mut().zip(levels) {
                    let replies = replies.at_least(level.opposite())[at].preimage(symmetry);
                    let gained = gains_of_push(layout.order(), pawn, ranks, &replies);
                    best.update(|i, bits| bits | gained[i] & able[i]);
                }
            }
        }
    }

    /// The row after a pawn has advanced, unless an outer man stands where it would land.
    #[inline(always)]
    fn row_after(&self, row: TableRow, pawn: Slot, ranks: usize) -> Option<(TableRow, Symmetry)> {
        let mut placement = self.layout.placement(row);
        let distance = 8 * ranks as i8 * if self.turn == Color::White { 1 } else { -1 };
        placement[pawn] = placement[pawn].wrapping_add_signed(distance);
        let address = self.layout.address(&placement);
        self.layout.is_possible(address).then(|| self.layout.locate(address))
    }

    /// Values the double steps of `able` that allow en passant, and takes them out of it.
    #[inline(always)]
    fn settle_en_passant(
        &self,
        row: TableRow,
        pawn: Slot,
        able: &mut Row,
        levels: &[Level],
        best: &mut [&mut Row],
    ) {
        let (layout, turn) = (self.layout, self.turn);
        for from in squares(squares_in_row(layout, row, pawn) & second_rank(turn)) {
            let passed = Square::first_of(turn.advance(from.bit()));
            let (to, beside) =
                (Square::first_of(turn.advance(passed.bit())), attacks::pawn(turn, passed));
            for enemy in layout.order().pawn_slots(!turn) {
                if squares_in_row(layout, row, enemy) & beside == 0 {
                    continue;
                }
                let mut exposed = standing(layout, row, pawn, from.bit());
                let waiting = standing(layout, row, enemy, beside);
                exposed.update(|i, bits| bits & waiting[i] & able[i]);
                able.remove(&exposed);
                self.enter_one_by_one(row, &exposed, (from, to), levels, best);
            }
        }
    }

    /// Values a double step in the `exposed` positions by the captures that must follow. Tables
    /// hold no position with an en passant right, but few arise.
    #[inline(always)]
    fn enter_one_by_one(
        &self,
        row: TableRow,
        exposed: &Row,
        (from, to): (Square, Square),
        levels: &[Level],
        best: &mut [&mut Row],
    ) {
        exposed.for_each(
            #[inline(always)]
            |key| {
                let position = self.layout.order().position(self.layout.key(row) | key, self.turn);
                if position.occupied() & to.bit() == 0 {
                    let wdl = -self.replies.best(&position.after(Move::new(from, to, None)));
                    for (best, level) in best.iter_mut().zip(levels) {
                        best.insert_if(key, level.is_met_by(wdl));
                    }
                }
            },
        );
    }
}

/// The rank from which a side's pawns may step twice.
#[inline(always)]
fn second_rank(color: Color) -> u64 {
    color.rank_mask(1)
}

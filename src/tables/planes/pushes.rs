//! The value of the best pawn move that captures nothing, for whole rows at once.

use std::ops::Range;

use antitb_rules::{Color, Material, Move, Role, Square, attacks, squares};
use antitb_support::kernel;

use super::tactics::front_is_empty;
use super::{Captures, Half, Level, Row, Side, Source, Values, View, Workers, if_holds};
use crate::error::Error;
use crate::index::{Layout, Symmetry};

/// The opponent's values in a solved row, and the row's place among them.
pub(crate) type Solved<'a> = &'a (dyn Fn(usize) -> (&'a Values, usize) + Sync);

/// The pawn moves of one side of a table.
pub struct Pushes<'a> {
    layout: &'a Layout,
    turn: Color,
    /// The rows in which a pawn may promote, and the best promotion in each.
    promoting: Vec<usize>,
    promotions: Values,
    /// The opponent's captures, which decide a double step that allows en passant.
    replies: &'a Captures<'a>,
}

fn pawn_slots(layout: &Layout, color: Color) -> impl Iterator<Item = usize> + Clone {
    let men = layout.order().men();
    (0..men.len()).filter(move |&slot| men[slot].is_pawn() && men[slot].color == color)
}

/// The placements in which the man in `slot` stands on `set`.
#[inline(always)]
pub fn standing(layout: &Layout, row: usize, slot: usize, set: u64) -> Row {
    match slot.checked_sub(layout.order().outer()) {
        None => Row([if_holds(set, layout.placement(row)[slot].into()); 64]),
        Some(0) => Row::from_fn(|i| if_holds(set, i)),
        Some(_) => Row([set; 64]),
    }
}

/// The squares on which the man in `slot` may stand in a row.
#[inline(always)]
fn origins(layout: &Layout, row: usize, slot: usize) -> u64 {
    if slot < layout.order().outer() { 1 << layout.placement(row)[slot] } else { !0 }
}

/// Turns the opponent's wins after a pawn's move of so many ranks into the mover's gains before it.
/// An outer pawn's move is a change of row, which the caller has made.
#[inline(always)]
fn gains(layout: &Layout, slot: usize, ranks: usize, replies: &Row) -> Row {
    let color = layout.order().men()[slot].color;
    let distance = if color == Color::White { 8 * ranks } else { 64 - 8 * ranks };
    match slot.checked_sub(layout.order().outer()) {
        None => Row::from_fn(|i| !replies[i]),
        Some(0) => Row::from_fn(|i| !replies[i + distance]),
        Some(_) => Row::from_fn(|i| !replies[i].rotate_right(distance as u32)),
    }
}

impl<'a> Pushes<'a> {
    /// `None` if the side has no pawn. The five promotion tables are read one at a time and only
    /// their best is kept, because together they are larger than the table itself.
    pub fn new(
        layout: &'a Layout,
        turn: Color,
        replies: &'a Captures<'a>,
        source: Source<'_>,
        workers: Workers,
    ) -> Result<Option<Pushes<'a>>, Error> {
        let slots = pawn_slots(layout, turn);
        let Some(first_slot) = slots.clone().next() else { return Ok(None) };
        let may_promote = |row, slot| {
            let to = turn.advance(origins(layout, row, slot) & turn.rank_mask(6));
            to & !layout.occupied(row) != 0
        };
        let promoting: Vec<_> = (0..layout.rows())
            .filter(|&row| slots.clone().any(|slot| may_promote(row, slot)))
            .collect();
        let mut promotions = Values::new(promoting.len(), false);
        let (outer, all_slots) = (layout.order().outer(), Vec::from_iter(0..layout.order().len()));
        for role in Role::PIECES {
            let promoted = |slot: usize| {
                let mut men = layout.order().men().to_vec();
                men[slot].role = role;
                men
            };
            let material =
                Material::from_list(promoted(first_slot).iter().map(|man| (man.color, man.role)));
            let (half, swapped) = Half::of(material, !turn);
            let grid = source(half)?;
            if grid.values.is_fine() {
                promotions.refine(workers);
            }
            let levels = Level::all(promotions.is_fine());
            for slot in slots.clone() {
                let view = View::new(grid.clone(), swapped, &promoted(slot), &all_slots, workers);
                workers.fill(
                    promotions.planes.iter_mut().map(|plane| &mut plane[..]),
                    |at, best| {
                        let row = promoting[at];
                        if !may_promote(row, slot) {
                            return;
                        }
                        let mut placement = layout.placement(row);
                        placement[slot] = 8 * turn.relative_rank(7) + placement[slot] % 8;
                        kernel!(workers.simd, best_promotions, || {
                            let mut replies = [Row::EMPTY; 4];
                            view.gather(&placement, outer, &mut replies.each_mut());
                            let able = standing(layout, row, slot, turn.rank_mask(6));
                            for (best, level) in best.iter_mut().zip(levels) {
                                let gained = gains(
                                    layout,
                                    slot,
                                    1,
                                    &replies[level.opposite().place(view.is_fine())],
                                );
                                best.update(|i, word| word | gained[i] & able[i]);
                            }
                        },);
                    },
                );
            }
        }
        promotions.coarsen();
        Ok(Some(Pushes { layout, turn, promoting, promotions, replies }))
    }

    /// The pawn moves of a side, but for its promotions.
    pub(crate) fn without_promotions(
        layout: &'a Layout,
        turn: Color,
        replies: &'a Captures<'a>,
    ) -> Pushes<'a> {
        Pushes { layout, turn, promoting: Vec::new(), promotions: Values::new(0, false), replies }
    }

    /// The best pawn move in each position of `stage` that has no capture; no move counts as a loss.
    /// `fine` says whether any row that `solved` gives is.
    pub fn evaluate(
        &self,
        rows: Range<usize>,
        own: &Side,
        stage: &Row,
        solved: Solved<'_>,
        fine: bool,
        workers: Workers,
    ) -> Values {
        let fine = fine || self.promotions.is_fine() || self.replies.is_fine();
        let mut values = Values::new(rows.len(), fine);
        workers.fill(values.planes.iter_mut().map(|plane| &mut plane[..]), |row, best| {
            kernel!(workers.simd, best_pushes, || {
                let asked = Row::from_fn(|i| stage[i] & !own.forced[row][i]);
                self.evaluate_row(rows.start + row, &asked, solved, Level::all(fine), best);
                for best in best {
                    best.update(|i, word| word & asked[i]);
                }
            },);
        });
        values.coarsen();
        values
    }

    #[inline(always)]
    fn evaluate_row(
        &self,
        row: usize,
        asked: &Row,
        solved: Solved<'_>,
        levels: &[Level],
        best: &mut [&mut Row],
    ) {
        let (layout, turn) = (self.layout, self.turn);
        if let Ok(at) = self.promoting.binary_search(&row) {
            for (best, &level) in best.iter_mut().zip(levels) {
                **best = self.promotions.at_least(level)[at];
            }
        }
        for slot in pawn_slots(layout, turn) {
            let free = front_is_empty(layout, row, slot);
            for (ranks, from) in [(1, !turn.rank_mask(6)), (2, turn.rank_mask(1))] {
                if origins(layout, row, slot) & from == 0 {
                    continue;
                }
                let Some((next, symmetry)) = self.row_after(row, slot, ranks) else { break };
                let mut able = standing(layout, row, slot, from);
                able.update(|i, word| word & free[i] & asked[i]);
                if ranks == 2 {
                    self.settle_en_passant(row, slot, &mut able, levels, best);
                }
                let (replies, at) = solved(next);
                for (best, level) in best.iter_mut().zip(levels) {
                    let gained = gains(
                        layout,
                        slot,
                        ranks,
                        &replies.at_least(level.opposite())[at].preimage(symmetry),
                    );
                    best.update(|i, word| word | gained[i] & able[i]);
                }
            }
        }
    }

    /// The row after a pawn has advanced, unless an outer man stands where it would land.
    #[inline(always)]
    fn row_after(&self, row: usize, slot: usize, ranks: usize) -> Option<(usize, Symmetry)> {
        let mut placement = self.layout.placement(row);
        let distance = 8 * ranks as i8 * if self.turn == Color::White { 1 } else { -1 };
        placement[slot] = placement[slot].wrapping_add_signed(distance);
        let address = self.layout.address(&placement);
        self.layout.is_possible(address).then(|| self.layout.locate(address))
    }

    /// Values the double steps of `able` that allow en passant, and takes them out of it. Tables
    /// hold no position with that right; so few arise that they are valued one at a time.
    #[inline(always)]
    fn settle_en_passant(
        &self,
        row: usize,
        slot: usize,
        able: &mut Row,
        levels: &[Level],
        best: &mut [&mut Row],
    ) {
        let (layout, turn) = (self.layout, self.turn);
        for from in squares(origins(layout, row, slot) & turn.rank_mask(1)) {
            let passed = Square::first_of(turn.advance(from.bit()));
            let (to, beside) =
                (Square::first_of(turn.advance(passed.bit())), attacks::pawn(turn, passed));
            for other in
                pawn_slots(layout, !turn).filter(|&other| origins(layout, row, other) & beside != 0)
            {
                let (mut exposed, waiting) =
                    (standing(layout, row, slot, from.bit()), standing(layout, row, other, beside));
                exposed.update(|i, word| word & waiting[i] & able[i]);
                able.update(|i, word| word & !exposed[i]);
                exposed.for_each(
                    #[inline(always)]
                    |key| {
                        let position = layout.order().position(layout.key(row) | key, turn);
                        if position.occupied() & to.bit() == 0 {
                            let wdl =
                                -self.replies.value(&position.after(Move::new(from, to, None)));
                            for (best, level) in best.iter_mut().zip(levels) {
                                best.insert_if(key, level.is_met_by(wdl));
                            }
                        }
                    },
                );
            }
        }
    }
}

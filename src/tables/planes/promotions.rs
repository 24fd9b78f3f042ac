//! The value of the best promotion that captures nothing.

use antitb_rules::{Color, Role};
use antitb_support::kernel;

use super::grid::{Half, Source};
use super::level::Level;
use super::masks::{squares_in_row, standing};
use super::pawn_steps::{gains_of_push, seventh_rank};
use super::row::Row;
use super::values::Values;
use super::view::View;
use super::workers::Workers;
use crate::error::Error;
use crate::index::{Layout, LocalRow, Man, Slot, TableRow};

/// The best promotion in each position of the rows that may have one.
pub(super) struct Promotions {
    /// In rising order. The planes hold only these.
    rows: Vec<TableRow>,
    pub(super) values: Values,
}

impl Promotions {
    pub(super) fn none() -> Promotions {
        Promotions { rows: Vec::new(), values: Values::new(0, false) }
    }

    /// The promotions of a side that has a pawn. The five tables are read one at a time and only
    /// their best is kept, because together they are larger than the table itself.
    pub(super) fn new(
        layout: &Layout,
        turn: Color,
        source: Source<'_>,
        workers: Workers,
    ) -> Result<Promotions, Error> {
        let order = layout.order();
        let (pawns, slots) =
            (Vec::from_iter(order.pawn_slots(turn)), Vec::from_iter(order.slots()));
        let has_promotion = |&row: &TableRow| pawns.iter().any(|&p| may_promote(layout, row, p));
        let rows: Vec<_> = layout.rows().iter().filter(has_promotion).collect();
        let mut promotions = Promotions { values: Values::new(rows.len(), false), rows };
        for role in Role::PIECES {
            let promoted = |pawn: Slot| {
                let mut men = order.men().to_vec();
                men[pawn].role = role;
                men
            };
            let (half, swapped) = Half::of(Man::material(promoted(pawns[0])), !turn);
            let grid = source(half)?;
            if grid.values.has_cursed() {
                promotions.values.add_cursed_planes(workers);
            }
            for &pawn in &pawns {
                let view = View::new(grid.clone(), swapped, &promoted(pawn), &slots, workers);
                promotions.enter(layout, pawn, &view, workers);
            }
        }
        promotions.values.drop_unused_cursed_planes();
        Ok(promotions)
    }

    /// Raises the values to those of one pawn's promotion into the table of `view`.
    fn enter(&mut self, layout: &Layout, pawn: Slot, view: &View, workers: Workers) {
        let (order, levels) = (layout.order(), self.values.levels());
        let turn = order[pawn].color;
        workers.fill(&mut self.values.planes, |at, best| {
            let row = self.rows[at];
            if !may_promote(layout, row, pawn) {
                return;
            }
            let mut placement = layout.placement(row);
            placement[pawn] = 8 * turn.relative_rank(7) + placement[pawn] % 8;
            kernel!(workers.simd, best_promotions, || {
                let mut replies = [Row::EMPTY; Level::ALL.len()];
                view.gather(&placement, order.row_man(), &mut replies.each_mut());
                let able = standing(layout, row, pawn, seventh_rank(turn));
                for (best, level) in best.iter_mut().zip(levels) {
                    let replies = &replies[level.opposite().place(view.has_cursed())];
                    let gained = gains_of_push(order, pawn, 1, replies);
                    best.update(|i, bits| bits | gained[i] & able[i]);
                }
            });
        });
    }

    /// A row's place in the planes, if it may have a promotion.
    #[inline(always)]
    pub(super) fn find(&self, row: TableRow) -> Option<LocalRow> {
        self.rows.binary_search(&row).ok().map(LocalRow)
    }
}

/// Whether the outer men let a pawn promote in some position of a row.
fn may_promote(layout: &Layout, row: TableRow, pawn: Slot) -> bool {
    let turn = layout.order()[pawn].color;
    let to = turn.advance(squares_in_row(layout, row, pawn) & seventh_rank(turn));
    to & !layout.occupied(row) != 0
}

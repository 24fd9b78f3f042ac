//! The value of the best promotion that captures nothing.
//!
//! Five tables follow, each larger than the pawn's own, but only their positions with the new piece
//! on the last rank matter. Just those are kept, in the order of the pawn's table, and of the five
//! values only the worst for the opponent.

use antitb_rules::Role;
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::index::{Layout, Rows, TableRow};
use antitb_tables::planes::masks::standing;
use antitb_tables::planes::pawn_steps::{add_pushes_avoiding, pushed, seventh_rank};
use antitb_tables::planes::{QuietPositions, Row, RowValues, Solved, Values};

use crate::planning::promoting::{Promoting, ROLES, promoted_slices};

pub(crate) type Slices = Vec<(Rows, Values)>;

/// The opponent's values after the best promotion of some pawns.
pub(crate) struct Promotion {
    pub(crate) promoting: Promoting,
    /// The rows after the promotion, which are the same for every role.
    pub(crate) layout: Layout,
    /// By the squares of the outer pawns and of the new piece.
    pub(crate) replies: Slices,
    /// The roles whose tables are yet to lower them.
    pub(crate) lacking: Vec<Role>,
}

impl Promotion {
    /// One that no table has lowered yet, for the table of some `pawns`.
    pub(crate) fn new(pawns: &Layout, promoting: Promoting, simd: Simd) -> Promotion {
        let layout = Layout::new(promoting.order(pawns.order(), ROLES[0]));
        let slices = promoted_slices(&layout, pawns.order().outer_pawns());
        let replies = slices.into_iter().map(|rows| (rows, Values::new(rows.count()))).collect();
        let mut promotion = Promotion { promoting, layout, replies, lacking: ROLES.into() };
        promotion.mark_reached(pawns, simd);
        promotion
    }

    /// Marks as won the positions that a promotion can reach, which is only where the pawn's side
    /// has no capture. The rest stay lost, and so cost no work to unpack.
    fn mark_reached(&mut self, before: &Layout, simd: Simd) {
        let Promotion { promoting, layout: after, replies, .. } = self;
        let (turn, quiet) = (promoting.turn, QuietPositions::new(before.order(), promoting.turn));
        kernel!(simd, mark_promotions, || for row in before.rows().iter() {
            for (pawn, placement) in promoting.placements_after(before, row) {
                let Some((next, symmetry)) = after.find(&placement) else { continue };
                let mut able = standing(before, row, pawn, seventh_rank(turn));
                quiet.keep(&before.placement(row), &mut able);
                let (reached, mut spare) = (pushed(before.order(), (pawn, 1), &able), Row::EMPTY);
                let at = replies.partition_point(|(rows, _)| rows.end_before(next));
                let (rows, values) = &mut replies[at];
                let reached = reached.preimage(symmetry.inverse(), &mut spare);
                values.raise_to_win(rows.local(next), reached);
            }
        });
    }

    /// Raises the positions `asked`, in a row of the pawns' table, to their best promotion.
    #[inline(always)]
    pub(crate) fn raise(&self, layout: &Layout, row: TableRow, asked: &Row, best: &mut RowValues) {
        let turn = self.promoting.turn;
        for (pawn, placement) in self.promoting.placements_after(layout, row) {
            let Some((next, symmetry)) = self.layout.find(&placement) else { continue };
            let (replies, at): (&Values, _) = self.replies.find(next);
            let (able, mut spare) =
                (standing(layout, row, pawn, seventh_rank(turn)).and(asked), Row::EMPTY);
            best.update(
                replies.has_cursed_in(at),
                #[inline(always)]
                |level, best| {
                    let replies = replies.row((at, symmetry), level.opposite(), &mut spare);
                    add_pushes_avoiding(layout.order(), (pawn, 1), replies, &able, best);
                },
            );
        }
    }
}

//! The moves that need no retrograde iteration: captures, pawn moves, and those that end the game.

use antitb_rules::{Color, Wdl};
use antitb_support::kernel;
use antitb_tables::index::{LocalRow, Rows};
use antitb_tables::planes::masks::valid;
use antitb_tables::planes::mobility::{may_be_stuck, stalemates};
use antitb_tables::planes::{
    Captured, Captures, Packed, Pushes, Region, Row, RowValues, SparsePlane, Workers,
};

use crate::solving::promotion::Promotion;

/// The positions of a stage in which one side has no move.
pub(crate) struct Stalemates {
    pub(crate) positions: SparsePlane,
    pub(crate) result: Wdl,
}

impl Stalemates {
    pub(crate) fn find(
        (region, chunks, workers): (&Region<'_>, &[Rows], Workers),
        stage: &Row,
        (turn, captures): (Color, &Captures),
        result: Wdl,
    ) -> Stalemates {
        let (layout, mut positions) = (region.layout, SparsePlane::default());
        let search = |chunk: Rows| {
            let (mut found, mut captured) = (Packed::default(), Captured::default());
            kernel!(region.simd, find_stalemates, || for row in chunk.iter() {
                let stuck = stalemates(layout, row, turn, &valid(layout, row).and(stage));
                if !stuck.nonempty_words().is_empty() {
                    captures.evaluate(&layout.placement(row), &mut captured);
                    found.push(region.rows.local(row), &stuck.and(&captured.quiet));
                }
            });
            found
        };
        if may_be_stuck(layout.order(), turn) {
            workers.map(chunks.to_vec(), search).iter().for_each(|found| positions.extend(found));
        }
        Stalemates { positions, result }
    }

    /// The positions, if there are any and they have this result.
    #[inline(always)]
    pub(crate) fn with_result(&self, result: Wdl) -> Option<&SparsePlane> {
        (self.result == result && !self.positions.is_empty()).then_some(&self.positions)
    }
}

/// One side's zeroing moves in a stage of a slice.
pub(crate) struct Zeroing<'a> {
    pub(crate) region: Region<'a>,
    pub(crate) turn: Color,
    pub(crate) captures: &'a Captures,
    /// `None` if the side has no pawn.
    pub(crate) pushes: Option<Pushes<'a>>,
    pub(crate) promotions: &'a [Promotion],
    pub(crate) stalemates: &'a Stalemates,
    /// The opponent's stalemates, if they lose.
    pub(crate) mates: Option<&'a SparsePlane>,
}

impl Zeroing<'_> {
    /// Whether a position without captures can be decided in less than two plies.
    pub(crate) fn has_quick_wins(&self) -> bool {
        self.pushes.is_some() || self.mates.is_some()
    }

    /// Raises positions without a capture to their best zeroing move, or their result if the game is
    /// over.
    #[inline(never)]
    pub(crate) fn raise(&self, row: LocalRow, quiet: &Row, best: &mut RowValues) {
        let (region, in_table) = (&self.region, self.region.table_row(row));
        kernel!(region.simd, best_quiet_zeroing, || {
            if let Some(pushes) = &self.pushes {
                pushes.raise(in_table, quiet, best);
            }
            for promotion in self.promotions {
                promotion.raise(region.layout, in_table, quiet, best);
            }
            if let Some(mates) = self.mates {
                let mut others = *quiet;
                region.remove_reaching(row, self.turn, mates, &mut others, quiet.nonempty_words());
                best.set(&quiet.without(&others), Wdl::Win);
            }
            let over = self.stalemates.positions.packed_row(row);
            if !over.words.is_empty() {
                best.set(&over.unpack(), self.stalemates.result);
            }
        });
    }
}

//! A solved table as seen from another, whose men come in another order.

use std::sync::Arc;

use antitb_rules::Square;
use antitb_support::kernel;
use antitb_support::pause::pause;
use antitb_support::simd::Simd;

use super::grid::Grid;
use super::level::Level;
use super::reorder::{Reordering, Slots, match_men};
use super::row_values::RowValues;
use super::values::Values;
use crate::index::{Layout, LocalRow, Man, Order, Placement, Slot, Symmetry};
use crate::planes::sets::row::Row;
use crate::planes::sets::word::Word;

/// A row of the viewed grid, and the symmetry that takes the viewer's inner men there.
type Located = (LocalRow, Symmetry);

/// So many rows are copied in about a tenth of a millisecond.
const ROWS_PER_PIECE: usize = 64;

/// A grid that is addressed by the placements of the viewing table.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) grid: Arc<Grid>,
    men: Reordering,
}

impl View {
    /// Views `grid` as the men in `slots` of `men`. It is copied unless the last two of them are
    /// its inner men, and it has their colours.
    pub(crate) async fn new(
        grid: Arc<Grid>,
        swapped: bool,
        men: &[Man],
        slots: &[Slot],
        simd: Simd,
    ) -> View {
        let matched = match_men(grid.layout.order(), swapped, men, slots);
        let mut view = View { grid, men: Reordering { slots: matched, swapped } };
        let inner = slots.len() - 2;
        // A promoted man must have the place that it has with any other role.
        let is_promotion = slots.iter().any(|&slot| men[slot].is_promoted);
        if view.men.slots[inner..] == slots[inner..] && !swapped && !is_promotion {
            return view;
        }
        if let Some(halfway) = halfway(view.men.word_man(), slots) {
            view = view.copy(men, &halfway, simd).await;
        }
        view.copy(men, slots, simd).await
    }

    /// The memory of the copy that [`View::new`] makes on its way from a grid of `order`, if any.
    pub(crate) fn passing_bytes(
        order: &Order,
        swapped: bool,
        men: &[Man],
        slots: &[Slot],
    ) -> usize {
        let word_man = match_men(order, swapped, men, slots)[slots.len() - 1];
        let bytes = |slots: Slots| Grid::bytes(&Order::new(slots.iter().map(|&slot| men[slot])));
        halfway(word_man, slots).map_or(0, bytes)
    }

    /// The same grid, for a viewer that has in the slots `to` the men that this one has in `from`.
    pub(crate) fn moved(&self, from: &[Slot], to: &[Slot]) -> View {
        let moved = |slot| to[from.iter().position(|own| own == slot).expect("it views these men")];
        let men = Reordering { slots: self.men.slots.iter().map(moved).collect(), ..self.men };
        View { grid: self.grid.clone(), men }
    }

    /// Copies the values into the order of `slots`, in which the word man stays an inner man.
    async fn copy(&self, men: &[Man], slots: &[Slot], simd: Simd) -> View {
        let layout = Layout::in_pieces(Order::new(slots.iter().map(|&slot| men[slot]))).await;
        let (outer, inner) = slots.split_at(slots.len() - 2);
        let (Grid { layout: own, values: from }, mut found) = (&*self.grid, RowValues::won());
        let mut values = Values::in_pieces(layout.rows().count()).await;
        for row in layout.rows().iter() {
            let mut placement = Placement::default();
            for (&slot, square) in outer.iter().zip(layout.placement(row)) {
                placement[slot] = square;
            }
            kernel!(simd, reorder_men, || {
                self.men.read(
                    (own, own.rows(), from),
                    (placement, [inner[0], inner[1]]),
                    &mut found,
                );
                values.set(row.in_whole_table(), &found);
            });
            if (row.0 + 1) % ROWS_PER_PIECE == 0 {
                pause().await;
            }
        }
        let men = Reordering { slots: slots.iter().copied().collect(), swapped: false };
        View { grid: Arc::new(Grid { layout, values }), men }
    }

    /// Lowers each value to that of a view that differs only in the role of a promoted man.
    pub(crate) async fn keep_worse(&mut self, other: &View, simd: Simd) {
        let (own, other) = (&self.grid, &other.grid.values);
        let mut worse = Values::in_pieces(own.layout.rows().count()).await;
        for row in own.layout.rows().iter() {
            let at = (row.in_whole_table(), Symmetry::IDENTITY);
            kernel!(simd, keep_worse, || {
                let (mut values, mut spare) = (RowValues::won(), Row::EMPTY);
                for from in [&own.values, other] {
                    values.update(
                        from.has_cursed_in(at.0),
                        #[inline(always)]
                        |level, row| *row &= from.row(at, level, &mut spare),
                    );
                }
                worse.set(at.0, &values);
            });
            if (row.0 + 1) % ROWS_PER_PIECE == 0 {
                pause().await;
            }
        }
        self.grid = Arc::new(Grid { layout: own.layout.clone(), values: worse });
    }

    /// Finds the row in which the grid's outer men stand as in `placement`.
    #[inline(always)]
    pub(crate) fn locate(&self, placement: &Placement) -> Located {
        let (row, symmetry) = self.men.locate(&self.grid.layout, placement);
        (row.in_whole_table(), symmetry)
    }

    /// The word of a located row in which the grid's row man stands as in `placement`.
    #[inline(always)]
    pub(crate) fn word(
        &self,
        (row, symmetry): Located,
        placement: &Placement,
        level: Level,
    ) -> u64 {
        symmetry.preimage(self.grid.values.word(row, self.word_at(symmetry, placement), level))
    }

    /// Starts to bring that word into the processor's cache.
    #[inline(always)]
    pub(crate) fn prefetch_word(&self, (row, symmetry): Located, placement: &Placement) {
        self.grid.values.prefetch_word(row, self.word_at(symmetry, placement));
    }

    #[inline(always)]
    fn word_at(&self, symmetry: Symmetry, placement: &Placement) -> Word {
        Word::of(Square::at(placement[self.men.row_man()].into())).image(symmetry)
    }
}

/// The order that a grid with this `word_man` passes through on its way to that of `slots`, if any.
/// Words can't be split cheaply, so the new word man first becomes the row man.
fn halfway(word_man: Slot, slots: &[Slot]) -> Option<Slots> {
    let inner = [word_man, slots[slots.len() - 1]];
    let outer = slots.iter().filter(|slot| !inner.contains(slot));
    (!slots[slots.len() - 2..].contains(&word_man)).then(|| outer.chain(&inner).copied().collect())
}

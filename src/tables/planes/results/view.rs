//! A solved table as seen from another, whose men come in another order.

use std::sync::Arc;

use antitb_rules::{MAX_MEN, MIRROR_RANKS, Square};
use antitb_support::kernel;
use antitb_support::pause::pause;
use antitb_support::simd::Simd;
use arrayvec::ArrayVec;

use super::grid::Grid;
use super::level::Level;
use super::row_values::RowValues;
use super::values::Values;
use crate::index::{Layout, LocalRow, Man, Order, Placement, Slot, Symmetry, address_of};
use crate::planes::sets::row::Row;
use crate::planes::sets::word::Word;

pub(crate) type Slots = ArrayVec<Slot, MAX_MEN>;

/// A row of the viewed grid, and the symmetry that takes the viewer's inner men there.
type Located = (LocalRow, Symmetry);

/// So many rows are copied in about a tenth of a millisecond.
const ROWS_PER_PIECE: usize = 64;

/// A grid that is addressed by the placements of the viewing table.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) grid: Arc<Grid>,
    /// For each of the grid's men, its slot in the viewer's placements.
    slots: Slots,
    /// Whether the grid has the colours exchanged.
    swapped: bool,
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
        let mut view =
            View { slots: match_men(grid.layout.order(), swapped, men, slots), grid, swapped };
        let inner = slots.len() - 2;
        // A promoted man must have the place that it has with any other role.
        let is_promotion = slots.iter().any(|&slot| men[slot].is_promoted);
        if view.slots[inner..] == slots[inner..] && !swapped && !is_promotion {
            return view;
        }
        if let Some(halfway) = halfway(view.word_man(), slots) {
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
        View { slots: self.slots.iter().map(moved).collect(), ..self.clone() }
    }

    /// The viewer's slot of the grid's row man.
    #[inline(always)]
    fn row_man(&self) -> Slot {
        self.slots[self.slots.len() - 2]
    }

    fn word_man(&self) -> Slot {
        self.slots[self.slots.len() - 1]
    }

    /// Copies the values into the order of `slots`, in which the word man stays an inner man.
    async fn copy(&self, men: &[Man], slots: &[Slot], simd: Simd) -> View {
        let layout = Layout::in_pieces(Order::new(slots.iter().map(|&slot| men[slot]))).await;
        let (outer, inner) = slots.split_at(slots.len() - 2);
        let swaps_inner_men = inner[0] == self.word_man();
        let row_man = inner[usize::from(swaps_inner_men)];
        let mut values = Values::in_pieces(layout.rows().count()).await;
        for row in layout.rows().iter() {
            let mut placement = Placement::default();
            for (&slot, square) in outer.iter().zip(layout.placement(row)) {
                placement[slot] = square;
            }
            kernel!(simd, reorder_men, || {
                let mut gathered = self.gather(placement, row_man);
                if swaps_inner_men {
                    gathered.update(
                        false,
                        #[inline(always)]
                        |_, row| row.swap_inner_men(),
                    );
                }
                values.set(row.in_whole_table(), &gathered);
            });
            if (row.0 + 1) % ROWS_PER_PIECE == 0 {
                pause().await;
            }
        }
        let slots = slots.iter().copied().collect();
        View { grid: Arc::new(Grid { layout, values }), slots, swapped: false }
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

    #[inline(always)]
    fn address(&self, placement: &Placement) -> usize {
        let mirror = MIRROR_RANKS as u8 * u8::from(self.swapped);
        address_of(self.slots[..self.slots.len() - 2].iter().map(|&slot| placement[slot] ^ mirror))
    }

    /// Finds the row in which the grid's outer men stand as in `placement`.
    #[inline(always)]
    pub(crate) fn locate(&self, placement: &Placement) -> Located {
        self.locate_address(self.address(placement))
    }

    #[inline(always)]
    fn locate_address(&self, address: usize) -> Located {
        let (row, symmetry) = self.grid.layout.locate(address);
        (row.in_whole_table(), symmetry.after_turning(self.swapped))
    }

    /// The word of a located row in which the grid's row man stands as in `placement`.
    #[inline(always)]
    pub(crate) fn word(
        &self,
        (row, symmetry): Located,
        placement: &Placement,
        level: Level,
    ) -> u64 {
        let word = Word::of(Square::at(placement[self.row_man()].into()));
        symmetry.preimage(self.grid.values.word(row, word.image(symmetry), level))
    }

    /// One row, with any man as the row man. Unless that is the grid's own, each word comes from
    /// another of its rows.
    #[inline(always)]
    fn gather(&self, mut placement: Placement, row_man: Slot) -> RowValues {
        let (from, mut values) = (&self.grid.values, RowValues::won());
        if self.row_man() == row_man {
            let (located, mut spare) = (self.locate(&placement), Row::EMPTY);
            values.update(
                from.has_cursed_in(located.0),
                #[inline(always)]
                |level, row| *row &= from.row(located, level, &mut spare),
            );
            return values;
        }
        // The row man's square is one digit of the address, which mirroring only permutes.
        let first = self.address(&placement);
        placement[row_man] = 1;
        let stride = self.address(&placement) ^ first;
        let word = Word::of(Square::at(placement[self.row_man()].into()));
        let mut sources = [(LocalRow(0), word); 64];
        let (mut symmetries, mut impossible) = (Row::EMPTY, 0);
        for i in Word::all() {
            let address = first ^ (i.index() * stride);
            let (row, symmetry) = self.locate_address(address);
            sources[i.index()] = (row, word.image(symmetry));
            symmetries[i] = symmetry.number().into();
            impossible |= u64::from(!self.grid.layout.is_possible(address)) << i.index();
        }
        values.update(
            from.has_cursed(),
            #[inline(always)]
            |level, row| {
                from.gather_words(&sources, level, row);
                row.update(|i, bits| Symmetry::preimage_by_number(symmetries[i], bits));
                *row |= &Row::row_man_on(impossible);
            },
        );
        values
    }
}

/// The order that a grid with this `word_man` passes through on its way to that of `slots`, if any.
/// Words can't be split cheaply, so the new word man first becomes the row man.
fn halfway(word_man: Slot, slots: &[Slot]) -> Option<Slots> {
    let inner = [word_man, slots[slots.len() - 1]];
    let outer = slots.iter().filter(|slot| !inner.contains(slot));
    (!slots[slots.len() - 2..].contains(&word_man)).then(|| outer.chain(&inner).copied().collect())
}

/// For each man of `order`, one of `slots` that has such a man in `men`. Like men are matched from
/// the back, so that inner men stay inner where they can.
pub(crate) fn match_men(order: &Order, swapped: bool, men: &[Man], slots: &[Slot]) -> Slots {
    let (mut free, mut matched) = (slots.to_vec(), Slots::new());
    for man in order.men().iter().rev() {
        let man = (if swapped { !man.color } else { man.color }, man.role);
        let at = free.iter().rposition(|&slot| (men[slot].color, men[slot].role) == man);
        matched.insert(0, free.remove(at.expect("the grid has these men")));
    }
    matched
}

//! A solved table as seen from another, whose men come in another order.

use std::sync::Arc;

use antitb_rules::{MAX_MEN, MIRROR_RANKS, Square};
use antitb_support::kernel;
use arrayvec::ArrayVec;

use super::grid::Grid;
use super::level::Level;
use super::row::Row;
use super::values::Values;
use super::word::Word;
use super::workers::Workers;
use crate::index::{Layout, LocalRow, Man, Order, Placement, Slot, Symmetry, address_of};

type Slots = ArrayVec<Slot, MAX_MEN>;

/// A row of the viewed grid, and the symmetry that takes the viewer's inner men there.
type Located = (LocalRow, Symmetry);

/// A grid that is addressed by the placements of the viewing table.
#[derive(Clone)]
pub(super) struct View {
    grid: Arc<Grid>,
    /// For each of the grid's men, its slot in the viewer's placements.
    slots: Slots,
    /// Whether the grid has the colours exchanged.
    swapped: bool,
}

impl View {
    /// Views `grid` as the men in `slots` of `men`. The grid is copied if need be, so that the last
    /// of them is its word man.
    pub(super) fn new(
        grid: Arc<Grid>,
        swapped: bool,
        men: &[Man],
        slots: &[Slot],
        workers: Workers,
    ) -> View {
        let view =
            View { slots: match_men(grid.layout.order(), swapped, men, slots), grid, swapped };
        let word_man = slots[slots.len() - 1];
        if view.slots.last() == Some(&word_man) {
            return view;
        }
        // Words can't be split cheaply, so the man first becomes the row man.
        view.reorder(view.slots_with_row_man(word_man), true, workers)
    }

    /// The same view, copied if need be so that whole rows of `row_man` can be read at once.
    pub(super) fn with_row_man(self, row_man: Slot, workers: Workers) -> View {
        if self.row_man() == row_man {
            return self;
        }
        self.reorder(self.slots_with_row_man(row_man), false, workers)
    }

    /// The viewer's slot of the grid's row man.
    #[inline(always)]
    fn row_man(&self) -> Slot {
        self.slots[self.slots.len() - 2]
    }

    fn slots_with_row_man(&self, row_man: Slot) -> Slots {
        let mut slots = self.slots.clone();
        slots.retain(|slot| *slot != row_man);
        slots.insert(slots.len() - 1, row_man);
        slots
    }

    /// Copies the values into the order of `slots`, which keeps the word man, and then exchanges
    /// the inner men if `swaps_inner_men`.
    fn reorder(&self, mut slots: Slots, swaps_inner_men: bool, workers: Workers) -> View {
        let outer = slots.len() - 2;
        let row_man = slots[outer];
        if swaps_inner_men {
            slots.swap(outer, outer + 1);
        }
        let men = self.grid.layout.order().men();
        let man = |slot| men[self.slots.iter().position(|own| own == slot).expect("a viewed slot")];
        let layout = Layout::new(Order::new(slots.iter().map(man)));
        let unswapped = View { swapped: false, ..self.clone() };
        let mut values = Values::new(layout.rows().count(), self.has_cursed());
        workers.fill(&mut values.planes, |row, out| {
            let (mut placement, row) = (Placement::default(), layout.rows().table_row(row));
            for (&slot, square) in slots[..outer].iter().zip(layout.placement(row)) {
                placement[slot] = square;
            }
            kernel!(workers.simd, reorder_men, || {
                unswapped.gather(&placement, row_man, out);
                for row in out.iter_mut().filter(|_| swaps_inner_men) {
                    row.swap_inner_men();
                }
            });
        });
        View { grid: Arc::new(Grid { layout, values }), slots, swapped: self.swapped }
    }

    pub(super) fn has_cursed(&self) -> bool {
        self.grid.values.has_cursed()
    }

    #[inline(always)]
    fn address(&self, placement: &Placement) -> usize {
        let mirror = MIRROR_RANKS as u8 * u8::from(self.swapped);
        address_of(self.slots[..self.slots.len() - 2].iter().map(|&slot| placement[slot] ^ mirror))
    }

    /// Finds the row in which the grid's outer men stand as in `placement`.
    #[inline(always)]
    pub(super) fn locate(&self, placement: &Placement) -> Located {
        let (row, symmetry) = self.grid.layout.locate(self.address(placement));
        (row.in_whole_table(), symmetry.after_turning(self.swapped))
    }

    #[inline(always)]
    pub(super) fn row(&self, (row, symmetry): Located, level: Level) -> Row {
        self.grid.values.at_least(level)[row].preimage(symmetry)
    }

    /// The word of a located row in which the grid's row man stands as in `placement`.
    #[inline(always)]
    pub(super) fn word(
        &self,
        (row, symmetry): Located,
        placement: &Placement,
        level: Level,
    ) -> u64 {
        let word = Word::of(Square::at(placement[self.row_man()].into()));
        symmetry.preimage(self.grid.values.at_least(level)[row][word.image(symmetry)])
    }

    /// Fills one row for each of the grid's levels, with any man as the row man. Unless that is the
    /// grid's own, each word comes from another of its rows.
    #[inline(always)]
    pub(super) fn gather(&self, placement: &Placement, row_man: Slot, out: &mut [&mut Row]) {
        let levels = self.grid.values.levels();
        let mut placement = *placement;
        if self.row_man() == row_man {
            let located = self.locate(&placement);
            for (row, &level) in out.iter_mut().zip(levels) {
                **row = self.row(located, level);
            }
            return;
        }
        for i in Word::all() {
            placement[row_man] = i.index() as u8;
            let possible = self.grid.layout.is_possible(self.address(&placement));
            let located = self.locate(&placement);
            for (row, &level) in out.iter_mut().zip(levels) {
                row[i] = if possible { self.word(located, &placement, level) } else { !0 };
            }
        }
    }
}

/// For each man of `order`, one of `slots` that has such a man in `men`. Like men are matched from
/// the back, so that inner men stay inner where they can.
fn match_men(order: &Order, swapped: bool, men: &[Man], slots: &[Slot]) -> Slots {
    let (mut free, mut matched) = (slots.to_vec(), Slots::new());
    for man in order.men().iter().rev() {
        let man = Man { color: if swapped { !man.color } else { man.color }, ..*man };
        let at = free.iter().rposition(|&slot| men[slot] == man).expect("the grid has these men");
        matched.insert(0, free.remove(at));
    }
    matched
}

//! Whole tables in memory, and views of them with the men in another order.

use std::sync::Arc;

use antitb_rules::{Color, MAX_MEN, Material, Position, Wdl};
use antitb_support::kernel;
use arrayvec::ArrayVec;

use super::{Level, Plane, Row, Values, Workers};
use crate::index::{Layout, Man, Order, Placement, Symmetry};

/// The values of every position with one side to move.
pub struct Grid {
    pub layout: Layout,
    pub values: Values,
}

/// Where a table keeps the positions of some material and side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Half {
    pub table: Material,
    pub turn: Color,
}

impl Half {
    /// The half, and whether it has the colours exchanged. A table with the same men on both
    /// sides keeps only White to move.
    pub fn of(material: Material, turn: Color) -> (Half, bool) {
        let table = material.table();
        let swapped = table != material || table.is_symmetric() && turn == Color::Black;
        (Half { table, turn: if swapped { !turn } else { turn } }, swapped)
    }

    pub fn turns(table: Material) -> &'static [Color] {
        &Color::ALL[..if table.is_symmetric() { 1 } else { 2 }]
    }
}

impl Grid {
    /// The memory of a grid without its layout, at most.
    pub fn bytes(order: &Order, fine: bool) -> usize {
        Level::all(fine).len() * Plane::bytes(Layout::most_rows(order))
    }

    /// The memory that this grid holds, with its layout.
    pub fn held_bytes(&self) -> usize {
        Grid::bytes(self.layout.order(), self.values.is_fine()) + Layout::bytes(self.layout.order())
    }

    /// The value of a position of this half; see [`Half::of`] for `swapped`.
    #[inline(always)]
    pub fn wdl(&self, position: &Position, swapped: bool) -> Wdl {
        let key = self.layout.order().key(position, swapped);
        let address =
            key >> 16 & 63 | key >> 18 & 63 << 6 | key >> 20 & 63 << 12 | key >> 22 & 63 << 18;
        let (row, symmetry) = self.layout.locate(address as usize);
        self.values.wdl(row, symmetry.bytes(key))
    }
}

/// A grid as seen from another table, whose men it addresses by their slots there.
#[derive(Clone)]
pub struct View {
    grid: Arc<Grid>,
    /// For each of the grid's men, its slot in the viewer's placements.
    slots: ArrayVec<usize, MAX_MEN>,
    swapped: bool,
}

impl View {
    /// Views `grid` as the men in `slots` of `men`, with the last of them as the word man.
    pub fn new(
        grid: Arc<Grid>,
        swapped: bool,
        men: &[Man],
        slots: &[usize],
        workers: Workers,
    ) -> View {
        // Like men are matched from the back, so that inner men stay inner where they can.
        let mut free = slots.to_vec();
        let mut matched = ArrayVec::<usize, MAX_MEN>::new();
        for man in grid.layout.order().men().iter().rev() {
            let man = Man { color: if swapped { !man.color } else { man.color }, ..*man };
            let at =
                free.iter().rposition(|&slot| men[slot] == man).expect("the grid has these men");
            matched.insert(0, free.remove(at));
        }
        let view = View { grid, slots: matched, swapped };
        let (last, word_man) = (slots.len() - 1, slots[slots.len() - 1]);
        if view.slots[last] == word_man {
            return view;
        }
        let mut order = view.slots.clone();
        order.retain(|slot| *slot != word_man);
        order.insert(last - 1, word_man);
        view.rebuild(&order, true, workers)
    }

    /// The same view, copied if need be so that whole rows of `row_man` can be read at once.
    pub(crate) fn with_row_man(self, row_man: usize, workers: Workers) -> View {
        let place = self.slots.len() - 2;
        if self.slots[place] == row_man {
            return self;
        }
        let mut order = self.slots.clone();
        order.retain(|slot| *slot != row_man);
        order.insert(place, row_man);
        self.rebuild(&order, false, workers)
    }

    /// Copies the values into `order`, which keeps the word man, and then exchanges the inner men
    /// if `transposed`.
    fn rebuild(&self, order: &[usize], transposed: bool, workers: Workers) -> View {
        let outer = order.len() - 2;
        let mut slots: ArrayVec<usize, MAX_MEN> = order.iter().copied().collect();
        if transposed {
            slots.swap(outer, outer + 1);
        }
        let men = self.grid.layout.order().men();
        let man = |slot: &usize| {
            men[self.slots.iter().position(|own| own == slot).expect("a viewed slot")]
        };
        let layout = Layout::new(Order::new(slots.iter().map(man)));
        let unswapped = View { swapped: false, ..self.clone() };
        let mut values = Values::new(layout.rows(), self.is_fine());
        workers.fill(values.planes.iter_mut().map(|plane| &mut plane[..]), |row, out| {
            let mut placement = Placement::default();
            for (&slot, square) in order[..outer].iter().zip(layout.placement(row)) {
                placement[slot] = square;
            }
            kernel!(workers.simd, reorder_men, || {
                unswapped.gather(&placement, order[outer], out);
                for row in out.iter_mut().filter(|_| transposed) {
                    row.transpose();
                }
            },);
        });
        View { grid: Arc::new(Grid { layout, values }), slots, swapped: self.swapped }
    }

    pub fn is_fine(&self) -> bool {
        self.grid.values.is_fine()
    }

    #[inline(always)]
    fn address(&self, placement: &Placement) -> usize {
        let outer = &self.slots[..self.slots.len() - 2];
        outer.iter().fold(0, |sum, &slot| {
            sum << 6 | usize::from(placement[slot] ^ (56 * u8::from(self.swapped)))
        })
    }

    /// Finds the row in which the outer men stand as in `placement`.
    #[inline(always)]
    pub(crate) fn locate(&self, placement: &Placement) -> (usize, Symmetry) {
        let (row, symmetry) = self.grid.layout.locate(self.address(placement));
        (row, symmetry.after_turning(self.swapped))
    }

    #[inline(always)]
    pub fn row(&self, (row, symmetry): (usize, Symmetry), level: Level) -> Row {
        self.grid.values.at_least(level)[row].preimage(symmetry)
    }

    /// The word of a located row in which the row man stands as in `placement`.
    #[inline(always)]
    pub fn word(
        &self,
        (row, symmetry): (usize, Symmetry),
        placement: &Placement,
        level: Level,
    ) -> u64 {
        let square = placement[self.slots[self.slots.len() - 2]];
        symmetry.preimage(self.grid.values.at_least(level)[row][symmetry.square(square.into())])
    }

    /// Fills one row for each of the view's levels, with any man as the row man.
    #[inline(always)]
    pub(crate) fn gather(&self, placement: &Placement, row_man: usize, out: &mut [&mut Row]) {
        let levels = Level::all(self.is_fine());
        let mut placement = *placement;
        if self.slots[self.slots.len() - 2] == row_man {
            let place = self.locate(&placement);
            for (row, &level) in out.iter_mut().zip(levels) {
                **row = self.row(place, level);
            }
            return;
        }
        for i in 0..64 {
            placement[row_man] = i as u8;
            let possible = self.grid.layout.is_possible(self.address(&placement));
            let place = self.locate(&placement);
            for (row, &level) in out.iter_mut().zip(levels) {
                row[i] = if possible { self.word(place, &placement, level) } else { !0 };
            }
        }
    }
}

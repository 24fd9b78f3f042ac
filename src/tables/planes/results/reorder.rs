//! Reads solved rows as another order of their men would have them.

use antitb_rules::{MAX_MEN, MIRROR_RANKS, Square};
use arrayvec::ArrayVec;

use super::row_values::RowValues;
use super::values::Values;
use crate::index::{
    Layout, LocalRow, Man, Order, Placement, Rows, Slot, Symmetry, TableRow, address_of,
};
use crate::planes::sets::row::Row;
use crate::planes::sets::word::Word;

pub(crate) type Slots = ArrayVec<Slot, MAX_MEN>;

/// Where a table's men are in the placements of a *viewer*, which has them in another order.
#[derive(Clone)]
pub struct Reordering {
    /// For each of the table's men, its slot in the viewer's placements.
    pub(super) slots: Slots,
    /// Whether the table has the colours exchanged.
    pub(super) swapped: bool,
}

impl Reordering {
    /// For a table of some `order`, whose viewer has the same men.
    pub fn new(order: &Order, swapped: bool, viewer: &Order) -> Reordering {
        let slots = match_men(order, swapped, viewer.men(), &Slots::from_iter(viewer.slots()));
        Reordering { slots, swapped }
    }

    /// The same for values whose [inner men are exchanged](Values::exchange_inner_men).
    pub fn with_inner_men_exchanged(&self) -> Reordering {
        let (mut slots, count) = (self.slots.clone(), self.slots.len());
        slots.swap(count - 2, count - 1);
        Reordering { slots, ..*self }
    }

    /// The viewer's slot of the table's row man.
    #[inline(always)]
    pub(super) fn row_man(&self) -> Slot {
        self.slots[self.slots.len() - 2]
    }

    /// The viewer's slot of the table's word man.
    #[inline(always)]
    pub fn word_man(&self) -> Slot {
        self.slots[self.slots.len() - 1]
    }

    #[inline(always)]
    fn address(&self, placement: &Placement) -> usize {
        let mirror = MIRROR_RANKS as u8 * u8::from(self.swapped);
        address_of(self.slots[..self.slots.len() - 2].iter().map(|&slot| placement[slot] ^ mirror))
    }

    /// The table's row in which its outer men stand as in `placement`, and the symmetry that takes
    /// the viewer's inner men there.
    #[inline(always)]
    pub(super) fn locate(&self, layout: &Layout, placement: &Placement) -> (TableRow, Symmetry) {
        let (row, symmetry) = layout.locate(self.address(placement));
        (row, symmetry.after_turning(self.swapped))
    }

    /// Some row of the table that has positions of a row of the viewer.
    pub fn some_row(&self, layout: &Layout, viewer: &Layout, row: TableRow) -> TableRow {
        let (order, mut placement) = (viewer.order(), viewer.placement(row));
        let mut free = antitb_rules::squares(antitb_rules::PAWN_SQUARES & !viewer.occupied(row));
        for slot in [order.row_man(), order.word_man()] {
            placement[slot] = free.next().expect("the board has room").index() as u8;
        }
        self.locate(layout, &placement).0
    }

    /// Sets `found` to the row of the viewer whose outer men stand as in `placement`. `values` has
    /// the `rows` of the table that it is made from.
    ///
    /// Words can't be split cheaply, so the table's word man must be one of the viewer's `inner` men.
    #[inline(always)]
    pub fn read(
        &self,
        table @ (layout, rows, values): (&Layout, Rows, &Values),
        (placement, inner): (Placement, [Slot; 2]),
        found: &mut RowValues,
    ) {
        let exchanges_inner_men = inner[0] == self.word_man();
        let row_man = inner[usize::from(exchanges_inner_men)];
        found.reset();
        if self.row_man() == row_man {
            let ((row, symmetry), mut spare) = (self.locate(layout, &placement), Row::EMPTY);
            found.update(
                values.has_cursed_in(rows.local(row)),
                #[inline(always)]
                |level, found| {
                    let met = values.row((rows.local(row), symmetry), level, &mut spare);
                    found.update(|i, _| met[i]);
                },
            );
        } else {
            self.gather(table, placement, row_man, found);
        }
        if exchanges_inner_men {
            found.update(
                false,
                #[inline(always)]
                |_, row| row.swap_inner_men(),
            );
        }
    }

    /// A row whose row man is an outer man of the table, so that each word comes from another row.
    #[inline(always)]
    fn gather(
        &self,
        (layout, rows, values): (&Layout, Rows, &Values),
        mut placement: Placement,
        row_man: Slot,
        found: &mut RowValues,
    ) {
        // The row man's square is one digit of the address, which mirroring only permutes.
        placement[row_man] = 0;
        let first = self.address(&placement);
        placement[row_man] = 1;
        let stride = self.address(&placement) ^ first;
        let word = Word::of(Square::at(placement[self.row_man()].into()));
        let images = [0, 1, 2, 3, 4, 5, 6, 7].map(|n| word.image(Symmetry::numbered(n)));
        let mut sources = [(LocalRow(0), word); 64];
        let (mut symmetries, mut impossible, mut used) = (Row::EMPTY, 0, 0);
        for i in Word::all() {
            let address = first ^ (i.index() * stride);
            if !layout.is_possible(address) {
                impossible |= i.bit();
                continue;
            }
            let (row, symmetry) = layout.locate(address);
            let number = symmetry.after_turning(self.swapped).number();
            sources[i.index()] = (rows.local(row), images[number as usize % 8]);
            values.prefetch_word(sources[i.index()].0, sources[i.index()].1);
            symmetries[i] = number.into();
            used |= number;
        }
        found.update(
            values.has_cursed(),
            #[inline(always)]
            |level, row| {
                values.gather_words(&sources, level, row);
                if used != Symmetry::IDENTITY.number() {
                    row.update(|i, bits| Symmetry::preimage_by_number(symmetries[i], bits));
                }
                *row |= &Row::row_man_on(impossible);
            },
        );
    }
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

//! Solved tables in memory.

use std::sync::Arc;

use antitb_rules::{Color, Material, Wdl};

use super::level::Level;
use super::values::Values;
use crate::error::Error;
use crate::index::{Key, Layout, Order, Symmetry, TableRow};
use crate::planes::sets::row::Row;

/// Where a table keeps the positions of some material and side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Half {
    /// The table.
    pub table: Material,
    /// The side to move, in the table's colours.
    pub turn: Color,
}

impl Half {
    /// The half, and whether it has the colours exchanged.
    pub fn of(material: Material, turn: Color) -> (Half, bool) {
        let table = material.table();
        let swapped = table != material || table.is_symmetric() && turn == Color::Black;
        (Half { table, turn: if swapped { !turn } else { turn } }, swapped)
    }

    /// The sides to move that a table keeps. With the same men on both sides that is only White.
    pub fn turns(table: Material) -> &'static [Color] {
        &Color::ALL[..if table.is_symmetric() { 1 } else { 2 }]
    }
}

/// Supplies the tables that captures and promotions lead to.
pub type Source<'a> = &'a (dyn Fn(Half) -> Result<Arc<Grid>, Error> + Sync);

/// The result of every position of a [`Half`].
pub struct Grid {
    /// Its rows.
    pub layout: Layout,
    /// Planes that hold all of them.
    pub values: Values,
}

impl Grid {
    /// The memory of a grid with its layout, but for the few values that the clock changes.
    pub fn bytes(order: &Order) -> usize {
        Values::bytes(Layout::most_rows(order)) + Layout::bytes(order)
    }

    /// The memory that this grid holds, with its layout.
    pub fn held_bytes(&self) -> usize {
        self.values.held_bytes() + Layout::bytes(self.layout.order())
    }

    /// The positions of a row that meet a level.
    #[inline(always)]
    pub fn at_least(&self, row: TableRow, level: Level) -> Row {
        let mut spare = Row::EMPTY;
        *self.values.row((row.in_whole_table(), Symmetry::IDENTITY), level, &mut spare)
    }

    /// The result of a position of this half.
    #[inline(always)]
    pub(crate) fn wdl_of_key(&self, key: Key) -> Wdl {
        let (row, symmetry) = self.layout.locate(Layout::address_of_key(key));
        self.values.wdl(row.in_whole_table(), symmetry.inner_squares(key))
    }
}

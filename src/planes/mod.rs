//! Sets of positions as bitmaps, and the moves between them, 4,096 positions at a time.
//!
//! The generator solves with these, and the prober unpacks whole tables with them.

mod captures;
pub(crate) mod digest;
mod grid;
mod plane;
pub(crate) mod pushes;
mod reach;
mod row;
pub(crate) mod steps;
pub(crate) mod tactics;
mod values;
mod workers;

pub(crate) use captures::{Captures, Side, Source};
pub(crate) use grid::{Grid, Half, View};
pub(crate) use plane::{Arena, Plane};
pub(crate) use reach::{Region, Targets};
pub(crate) use row::{Row, SQUARE, if_holds};
pub(crate) use values::{Level, Values};
pub(crate) use workers::Workers;

use crate::index::Layout;

/// The placements of a row that are positions: no two men share a square, and no pawn stands on
/// a back rank.
#[inline(always)]
pub(crate) fn valid(layout: &Layout, row: usize) -> Row {
    let (order, empty) = (layout.order(), !layout.occupied(row));
    let [words, bits] = [0, 1].map(|inner| order.men()[order.outer() + inner].domain() & empty);
    Row::from_fn(|i| if_holds(words, i) & bits & !SQUARE[i])
}

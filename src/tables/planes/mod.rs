//! Sets of positions as bitmaps, and the moves between them, 4,096 positions at a time.
//!
//! The generator solves with these, and the prober unpacks whole tables with them.

mod captures;
pub mod digest;
mod grid;
mod plane;
pub mod pushes;
mod reach;
mod row;
#[cfg(feature = "checkpoint")]
mod saved;
pub mod steps;
pub mod tactics;
mod values;
mod workers;

pub use captures::{Captures, Side, Source};
pub use grid::{Grid, Half, View};
pub(crate) use plane::Arena;
pub use plane::Plane;
pub use reach::{Region, Targets};
pub use row::{Row, SQUARE, if_holds};
pub use values::{Level, Values};
pub use workers::Workers;

use crate::index::Layout;

/// The placements of a row that are positions: no two men share a square, and no pawn stands on
/// a back rank.
#[inline(always)]
pub fn valid(layout: &Layout, row: usize) -> Row {
    let (order, empty) = (layout.order(), !layout.occupied(row));
    let [words, bits] = [0, 1].map(|inner| order.men()[order.outer() + inner].domain() & empty);
    Row::from_fn(|i| if_holds(words, i) & bits & !SQUARE[i])
}

//! The results of positions, held as sets.
//!
//! A `level` is a threshold such as "at least a draw", and each has the set of the positions that meet
//! it. `row_values` holds those sets for one row, `values` for many, and a `grid` for a whole table. A
//! `view` reads a grid with its men in another order, into which `reorder` turns whole rows.

pub(super) mod grid;
pub(super) mod level;
pub(super) mod reorder;
pub(super) mod row_values;
pub(super) mod values;
pub(super) mod view;

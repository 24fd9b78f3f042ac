//! Finds the value of every position of a table, by retrograde analysis.
//!
//! A `table` is solved one pawn `slice` at a time, and a slice one `stage` at a time. What is known of
//! a stage is kept in `sets` of positions. Each stage takes three steps:
//!
//! 1. Captures and pawn moves get their values from the smaller tables in the `cache`, and from the
//!    slices that are solved already. Those of a `promotion` are unpacked from files, unless they
//!    have come by a `handover`.
//! 2. The `retrograde` iteration follows the piece moves, one ply after another.
//! 3. The values that the files must store are picked out.
//!
//! The first and the last step depend on what the plies count, which a `measure` decides: `dtz` for
//! results and distances to zeroing, and `dtw` for depths to win.

pub(crate) mod cache;
pub(crate) mod dtw;
pub(crate) mod dtz;
mod frontier;
pub(crate) mod handover;
pub(crate) mod measure;
mod promotion;
mod retrograde;
pub(crate) mod sets;
pub(crate) mod slice;
pub(crate) mod stage;
pub(crate) mod table;
pub(crate) mod task;

//! Sets of positions as bitmaps, and the moves between them, 4,096 positions at a time.
//!
//! The generator solves with these, and the prober unpacks whole tables with them. Each folder uses
//! only those before it:
//!
//! 1. `sets` has the bitmaps: a [`Row`], a [`Plane`] of rows, and a [`Packed`] set.
//! 2. `results` spells wins, draws and losses with them, as [`Values`] or a whole table's [`Grid`].
//! 3. `zeroing` looks up the values of [`Captures`] and [`Pushes`], which reset the clock.
//! 4. `piece_moves` follows all other moves, within a [`Region`].
//! 5. `threats` finds the [`Threats`], and so the positions that a file leaves out.
//! 6. `depths` does for the depth to win what `results` and `zeroing` do for results.

mod depths;
pub mod digest;
mod piece_moves;
mod results;
#[cfg(feature = "checkpoint")]
mod saved;
mod sets;
mod threats;
mod zeroing;

pub use depths::captures::DepthCaptures;
pub use depths::rows::{DepthRow, DepthSource, Depths};
pub use piece_moves::mobility;
pub use piece_moves::region::Region;
pub use piece_moves::targets::Targets;
pub use results::grid::{Grid, Half, Source};
pub use results::level::Level;
pub use results::reorder::Reordering;
pub(crate) use results::reorder::{Slots, match_men};
pub use results::row_values::RowValues;
pub use results::values::{Values, ValuesPart};
pub use sets::listing::list_bits;
pub use sets::masks;
pub use sets::packed::{Packed, PackedRow, PackedRows, SparsePlane};
pub(crate) use sets::plane::Arena;
pub use sets::plane::Plane;
pub use sets::recycling::Recycling;
pub use sets::row::Row;
pub use sets::word::{Word, WordSet, all_if};
pub use sets::workers::Workers;
pub use threats::replies::{Replies, Workspace};
pub use threats::search::{Threats, has_bare_pawns};
pub use zeroing::capture::QuietPositions;
pub use zeroing::captures::{Captured, Captures};
pub use zeroing::pawn_steps;
pub use zeroing::pushes::{Pushes, Solved};

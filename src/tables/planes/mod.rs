//! Sets of positions as bitmaps, and the moves between them, 4,096 positions at a time.
//!
//! The generator solves with these, and the prober unpacks whole tables with them. From the
//! bottom up:
//!
//! - A [`Plane`] is a run of [`Row`]s, and a [`Packed`] set leaves out its empty words. [`Values`]
//!   are a few of each. A [`Grid`] has the values of one [`Half`] of a table.
//! - [`Captures`] and [`Pushes`] value the moves that reset the clock, from solved grids and slices.
//! - A [`Region`] follows piece moves, forward and back.
//! - [`Threats`] try those against the opponent's [`Replies`], and tell what a file leaves out.
//! - [`Depths`] and [`DepthCaptures`] are the grids and captures of the depth to win.

mod capture;
mod captures;
mod depth_captures;
mod depths;
pub mod digest;
mod fills;
mod grid;
mod level;
mod listing;
pub mod masks;
pub mod mobility;
mod packed;
pub mod pawn_steps;
mod plane;
mod pushes;
mod reach;
mod region;
mod replies;
mod row;
mod row_fills;
mod row_values;
#[cfg(feature = "checkpoint")]
mod saved;
mod targets;
mod threats;
mod values;
mod view;
mod word;
mod workers;

pub use captures::{Captured, Captures};
pub use depth_captures::DepthCaptures;
pub use depths::{DepthRow, DepthSource, Depths};
pub use grid::{Grid, Half, Source};
pub use level::Level;
pub use listing::list_bits;
pub use packed::{Packed, PackedRow, PackedRows, SparsePlane};
pub(crate) use plane::Arena;
pub use plane::Plane;
pub use pushes::{Pushes, Solved};
pub use region::Region;
pub use replies::{Replies, Workspace};
pub use row::Row;
pub use row_values::RowValues;
pub use targets::Targets;
pub use threats::{Threats, has_bare_pawns};
pub use values::{Values, ValuesPart};
pub(crate) use view::{Slots, match_men};
pub use word::{Word, WordSet, all_if};
pub use workers::Workers;

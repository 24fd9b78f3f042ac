//! Sets of positions as bitmaps, and the moves between them, 4,096 positions at a time.
//!
//! The generator solves with these, and the prober unpacks whole tables with them. From the
//! bottom up:
//!
//! - A [`Plane`] is a run of [`Row`]s, and [`Values`] are a few planes. A [`Grid`] has the values
//!   of one [`Half`] of a table.
//! - [`Captures`] and [`Pushes`] value the moves that reset the clock, from solved grids and slices.
//! - A [`Region`] follows piece moves, forward and back.
//! - [`Threats`] tell which positions a file leaves out.

mod capture;
mod captures;
pub mod digest;
mod fills;
mod grid;
mod level;
pub mod masks;
mod pawn_steps;
mod plane;
mod promotions;
mod pushes;
mod reach;
mod region;
mod row;
mod row_fills;
#[cfg(feature = "checkpoint")]
mod saved;
mod threats;
mod values;
mod view;
mod word;
mod workers;

pub use captures::Captures;
pub use grid::{Grid, Half, Source};
pub use level::Level;
pub(crate) use plane::Arena;
pub use plane::Plane;
pub use pushes::Pushes;
pub use reach::Targets;
pub use region::Region;
pub use row::Row;
pub(crate) use threats::has_bare_pawns;
pub use threats::{Threats, only_threats, stalemates};
pub use values::{Side, Values};
pub use word::{Word, WordSet, all_if};
pub use workers::Workers;

//! The game: men, moves, positions, materials and values.

pub(crate) mod attacks;
mod fen;
#[cfg(feature = "shakmaty")]
mod interop;
mod material;
mod men;
mod movegen;
mod moves;
mod position;
#[cfg(test)]
pub(crate) mod testing;
mod value;

pub(crate) use material::MAX_MEN;
pub use material::{Material, MaterialError};
pub use men::{Color, Role, Square};
pub(crate) use men::{PAWN_SQUARES, squares};
pub use moves::Move;
pub(crate) use moves::MoveList;
pub use position::{Bitboards, Position, PositionError, Rules};
pub(crate) use value::CLOCK_LIMIT;
pub use value::{Category, Value, Wdl};

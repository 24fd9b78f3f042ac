//! The game: men, moves, positions, materials, values, and every rule that ends a game.
//!
//! This is a part of `antitb`. Only what that crate exports and documents is kept from release to
//! release, so the methods that serve the other crates are hidden from its documentation.

#![warn(missing_docs)]

pub mod attacks;
mod draws;
mod fen;
#[cfg(feature = "shakmaty")]
pub mod interop;
mod line;
mod material;
mod men;
mod movegen;
mod moves;
mod position;
#[cfg(feature = "testing")]
pub mod testing;
mod value;

pub use draws::{Draw, Repetitions, SHORTEST_CYCLE, repeatable};
pub use fen::Fen;
pub use line::Line;
pub use material::{MAX_MEN, Material, MaterialError};
use men::DOUBLE_STEP;
pub use men::{Color, MIRROR_RANKS, PAWN_SQUARES, Role, Square, squares};
pub use moves::{Move, MoveList};
pub use position::{Bitboards, Position, PositionError, Rules};
pub use value::{CLOCK_LIMIT, Category, Value, Wdl};

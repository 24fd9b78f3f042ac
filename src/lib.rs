//! Endgame tablebases for antichess.

mod error;
mod rules;

pub use error::{Error, TableFile};
pub use rules::{
    Bitboards, Category, Color, Material, MaterialError, Move, Position, PositionError, Role,
    Rules, Square, Value, Wdl,
};

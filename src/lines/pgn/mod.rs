//! Reads games and lines: PGN, or one line of moves to a row.
//!
//! pgn-reader cannot do this. It hands over moves only as parsed SAN, so it has no place for UCI,
//! Polish or figurine notation, nor for the text of a move that is to be reported. It also hides
//! move numbers and the ends of rows, which are what tells bare lines apart.

mod game;
mod notation;
mod read;
#[cfg(test)]
mod tests;
mod tokens;
mod write;

pub use game::{Game, Node, Step};
pub use notation::numbered;
pub use read::{Unreadable, argument, games};
pub use write::{assert_round_trip, to_pgn};

/// The longest file of games that is read.
pub const MAX_FILE_BYTES: usize = 32 << 20;

//! From a position to its place in a table.
//!
//! A table lists its men in a fixed [`Order`]. The last is the *word man*, whose 64 squares are
//! the bits of a word; the one before it is the *row man*, whose squares are the 64 words of a row;
//! the rest are the *outer men*, whose placement a [`Layout`] turns into a row number.

mod layout;
mod order;
mod symmetry;

pub use layout::Layout;
pub use order::{Key, Man, Order, Placement};
pub use symmetry::Symmetry;

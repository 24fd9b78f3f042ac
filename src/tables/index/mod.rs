//! From a position to its place in a table.
//!
//! A table lists its men in a fixed [`Order`], in which each has a [`Slot`]. The last is the *word
//! man*, whose 64 squares are the bits of a word; the one before it is the *row man*, whose squares
//! are the 64 words of a row. These two are the *inner men*. The rest are the *outer men*, whose
//! placement a [`Layout`] turns into a [`TableRow`].

mod key;
mod layout;
mod numbering;
mod order;
mod rows;
mod slot;
mod subscript;
mod symmetry;

pub use key::{Key, Placement};
pub(crate) use key::{SQUARE_BITS, address_of, gather_squares};
pub use layout::Layout;
pub use order::{Man, Order};
pub use rows::{LocalRow, Rows, TableRow};
pub use slot::{Slot, SlotKind};
pub use symmetry::Symmetry;

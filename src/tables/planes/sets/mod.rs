//! Sets of positions, with one bit for each position.
//!
//! A `word` holds 64 positions, a `row` 64 words, and a `plane` many rows. A `packed` set leaves out its
//! empty words. `masks` are the sets that depend only on where the men stand.

pub(super) mod listing;
pub mod masks;
pub(super) mod packed;
pub(super) mod plane;
pub(super) mod recycling;
pub(super) mod row;
pub(super) mod word;
pub(super) mod workers;

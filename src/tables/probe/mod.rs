//! The prober: from a position to its value.
//!
//! The `catalog` finds the position's table. If the `cache` has unpacked that, the value is one
//! look-up, and so it is for a `recent` position. Otherwise `search` plays moves on a `board` to
//! settle what files leave out, and asks the file for the rest. All else is built on those answers.

mod board;
mod cache;
mod catalog;
mod depth;
mod distance;
mod heat;
mod longest;
mod numbering;
mod quickest;
mod ranking;
mod recent;
mod root;
mod roster;
mod search;
mod stats;
mod tablebase;

pub use longest::RealWin;
pub use ranking::RankedMove;
pub use root::RootMove;
pub use stats::{DepthStats, SideStats, Stats};
pub use tablebase::Tablebase;

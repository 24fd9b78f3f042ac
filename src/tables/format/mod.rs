//! The table files. docs/format.md specifies them.
//!
//! A file is a header and a run of *shards*, one for each side to move and placement of all but
//! the last three men. A shard is a decision tree over those three squares, and two *ribbons* that
//! answer what the tree cannot tell. Nothing is unpacked to read a value, and a position that is
//! left out costs no space.

mod answers;
mod copies;
mod depth;
pub mod directory;
mod equations;
pub mod header;
mod mix;
mod partition;
mod reader;
pub mod ribbon;
pub mod shard;
pub mod spot;
pub(crate) mod storage;
mod summary;

pub use depth::{Depth, MOST_DTW_MEN};
pub use equations::equations;
pub use mix::mix;
pub use partition::Sorter;
pub use reader::Reader;
pub use spot::{Spot, shard_men, shard_number};
pub use summary::{SideSummary, Summary};

pub use crate::kind::Kind;

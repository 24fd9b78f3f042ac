//! The table files. docs/format.md specifies them.
//!
//! A file is a header and a run of *shards*, one for each side to move and placement of all but
//! the last three men. A shard is a decision tree over those three squares, and two *ribbons* that
//! answer what the tree cannot tell. Nothing is unpacked to read a value, and a position that is
//! left out costs no space.

mod bytes;
#[cfg(feature = "generate")]
mod encode;
mod header;
mod reader;
mod ribbon;
mod shard;
#[cfg(feature = "generate")]
mod split;
mod spot;
mod summary;
#[cfg(feature = "generate")]
pub(crate) mod summed;
#[cfg(feature = "generate")]
mod weave;
#[cfg(feature = "generate")]
mod writer;

#[cfg(feature = "generate")]
pub(crate) use encode::{Entry, encode_shard};
pub(crate) use header::Kind;
pub(crate) use reader::Reader;
pub(crate) use spot::{Spot, shard_men, shard_number};
pub(crate) use summary::{SideSummary, Summary};
#[cfg(feature = "generate")]
pub(crate) use writer::{Shards, remove_abandoned_files, replace, write_file};

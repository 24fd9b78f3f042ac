//! Turns solved values into the files that `antitb_tables::format` reads.

mod shard;
mod split;
mod weave;
mod writer;

pub(crate) use shard::{Entry, encode_shard};
pub(crate) use writer::{Shards, write_file};

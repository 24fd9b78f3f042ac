//! Turns solved values into the files that `antitb_tables::format` reads.
//!
//! A `shard` is a `tree`, in which each `split` is the one that leaves the least `entropy`, and two
//! `ribbon`s for the choices that remain.

mod entropy;
mod entry;
mod ribbon;
mod shard;
mod split;
mod tree;
mod writer;

pub(crate) use entry::Entry;
pub(crate) use shard::encode_shard;
pub(crate) use writer::{Shards, write_file};

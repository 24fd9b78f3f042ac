//! Turns solved values into the files that `antitb_tables::format` reads.
//!
//! A `shard` is a `tree`, in which each `split` is the one that leaves the least `entropy` by a
//! `tally` of its spots, and two `ribbon`s for the `choices` that remain.

mod choices;
mod entropy;
mod groups;
mod ribbon;
mod shard;
mod split;
mod symbols;
mod tally;
mod tree;
mod writer;

pub(crate) use shard::encode_shard;
pub(crate) use symbols::Symbols;
pub(crate) use writer::write_file;

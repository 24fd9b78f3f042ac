//! Checks tables with a move generator and an index that the generator does not share.

pub(crate) mod bridge;

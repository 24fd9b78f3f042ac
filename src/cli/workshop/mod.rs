//! The commands for work on the search, which only builds with the feature `train` have.

pub(super) mod compare;
mod setup;
pub(super) mod train;
pub(super) mod trim;
pub(super) mod tune;

//! The generator: plans which tables to build, and builds them by retrograde analysis.
//!
//! From the top, each module calls the next: `run` carries out a `plan`, `table` solves one table,
//! and `slice` one pawn slice of it. There `lookahead` decides the first two plies, and `retrograde`
//! the rest. Then `stored` picks what the files need, `collector` gathers that by shard, and
//! `encode` writes it.
//!
//! That is the `dtz` metric. For `dtw` another `measure` takes the places of `lookahead` and
//! `stored`. A `survey` solves a table again to look at its values, as `find` does.
//!
//! This is a part of `antitb`. Only what that crate exports is kept from release to release.

#![warn(missing_docs)]

mod cache;
mod checkpoint;
mod collector;
mod dtw;
mod dtz;
mod encode;
mod estimate;
pub mod find;
mod frontier;
mod histogram;
mod lookahead;
mod measure;
mod memory;
mod outcome;
mod plan;
mod promotions;
mod retrograde;
mod run;
mod scratch;
mod sets;
mod slice;
mod spill_file;
mod stored;
pub mod survey;
mod table;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod waves;
mod zeroing;
mod zugzwangs;

#[cfg(test)]
mod example_tests;
#[cfg(test)]
mod resume_tests;
#[cfg(test)]
mod tests;

pub use plan::{Generator, Job, Plan};
pub use run::Progress;

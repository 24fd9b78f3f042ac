//! The generator: plans which tables to build, and builds them by retrograde analysis.
//!
//! `planning` lists the tables that are needed, and `run` takes them from a `queue` and builds each
//! with `one_table`. There `solving` finds the values, `counting` sums them up, and `storing` has `encode` compress
//! them and writes the files. What does not fit in memory meanwhile waits in `scratch`.
//!
//! A `scan` solves a built table again to look at all of its values, as `find` does.
//!
//! This is a part of `antitb`. Only what that crate exports is kept from release to release.

#![warn(missing_docs)]

mod counting;
mod encode;
pub mod find;
mod metric;
mod one_table;
mod planning;
mod queue;
mod run;
pub mod scan;
mod scratch;
mod solving;
mod storing;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;

pub use planning::plan::{Generator, Job, Plan};
pub use run::Progress;

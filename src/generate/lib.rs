//! The generator: plans which tables to build, and builds them by retrograde analysis.
//!
//! This is a part of `antitb`. Only what that crate exports is kept from release to release.

#![warn(missing_docs)]

mod checkpoint;
mod encode;
mod estimate;
mod game;
mod harvest;
mod library;
mod plan;
mod retrograde;
mod run;
mod slice;
mod table;
mod tally;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;

pub use plan::{Generator, Job, Plan, Progress};

//! Proofs that one side wins by force, and the files that hold them.
//!
//! This is a part of `antitb`. Only what that crate exports is kept from release to release.

#![warn(missing_docs)]

mod error;
mod file;
pub mod format;
mod index;
mod key;
mod strategy;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod tiers;
mod walk;
mod write;

pub use error::ProofError;
pub use file::Proof;
pub use format::{MAX_PLIES, Root};
pub use index::{Branch, Found};
pub use key::{Key, KeyMap};
pub use strategy::{Strategies, Strategy};
pub use walk::Visit;
pub use write::Claim;

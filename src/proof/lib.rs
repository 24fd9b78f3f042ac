//! Proofs that one side wins by force, and the files that hold them.
//!
//! A position at clock 0 has no history, so the proof below it stands alone. A file is cut at such
//! positions into [`Subproof`]s, each of which can be read, checked and indexed by itself.
//!
//! This is a part of `antitb`. Only what that crate exports is kept from release to release.

#![warn(missing_docs)]

mod catalog;
mod directory;
mod encode;
mod error;
mod file;
mod filter;
mod header;
mod index;
mod key;
mod lookup;
mod nodes;
mod positions;
mod recent;
mod source;
mod strategy;
mod subproof;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(test)]
mod tests;
mod unpack;
#[cfg(feature = "write")]
pub mod watkins;
#[cfg(feature = "write")]
pub mod write;

pub use catalog::Root;
pub use directory::{Directory, Listing};
pub use error::ProofError;
pub use file::Proof;
pub use key::{Key, KeyMap};
pub use lookup::Branch;
pub use nodes::{Edges, Node, Nodes};
pub use positions::{Found, Positions};
pub use strategy::{Strategies, Strategy};
pub use subproof::{MAX_PLIES, Subproof, Visit};

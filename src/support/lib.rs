//! What several crates of antitb share, and has nothing to do with the game.
//!
//! This is a part of `antitb`, and its interface may change in any release.

#![warn(missing_docs)]

#[cfg(feature = "checkpoint")]
pub mod checkpoint;
pub mod files;
pub mod partition;
pub mod pause;
pub mod shell;
pub mod simd;
#[cfg(feature = "sort")]
pub mod sort;
pub mod varint;

//! Checks tables and proofs with a move generator that the rest of antitb does not share.
//!
//! This is a part of `antitb`, and its interface may change in any release.

pub mod proof;
// The reader of Syzygy's files needs a file system.
#[cfg(not(target_family = "wasm"))]
mod tables;

#[cfg(not(target_family = "wasm"))]
pub use tables::{Digests, Report, Stop, Syzygy, Verifier};

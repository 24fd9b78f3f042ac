//! Search above the tables: [`prove`] finds proofs, [`engine`] finds good moves, and a network
//! steers both.
//!
//! This is a part of `antitb`, and its interface may change in any release.

pub mod engine;
mod math;
mod network;
pub mod prove;
mod search;
#[cfg(feature = "train")]
pub mod train;

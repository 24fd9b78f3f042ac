//! Search above the tables: [`prove`] finds proofs, [`analysis`] judges positions, and a network
//! steers both. A [`book`] keeps the top of a search. [`engine`] has what a game on a clock needs besides, and [`workshop`] what measures
//! a change.
//!
//! This is a part of `antitb`, and its interface may change in any release.

pub mod analysis;
pub mod book;
pub mod constants;
pub mod endings;
pub mod engine;
mod math;
pub mod memory;
mod network;
pub mod prove;
mod search;
#[cfg(feature = "train")]
pub mod train;
pub mod workshop;

pub use self::network::Network;
pub use self::search::Heuristics;

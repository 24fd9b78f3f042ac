//! Endgame tablebases for antichess.
//!
//! A [`Tablebase`] gives the exact [`Value`] of a [`Position`] of up to six men, fifty-move rule
//! included. With the feature `generate`, a `Generator` builds the tables.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
// Helpers that only the generator and the command use stay beside their types.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod engine;
mod error;
mod format;
#[cfg(feature = "generate")]
mod generate;
mod index;
#[cfg(feature = "cli")]
mod network;
mod planes;
mod probe;
mod proof;
mod rules;
#[cfg(feature = "cli")]
mod san;
#[cfg(feature = "cli")]
mod serve;
mod simd;
#[cfg(feature = "cli")]
mod solve;
#[cfg(any(feature = "train", all(test, feature = "cli")))]
#[cfg_attr(not(feature = "train"), allow(dead_code, reason = "only its tests run"))]
mod train;
#[cfg(feature = "cli")]
mod verify;

pub use error::{Error, TableFile};
#[cfg(feature = "generate")]
pub use generate::{Generator, Job, Plan, Progress};
pub use probe::{RankedMove, RootMove, SideStats, Stats, Tablebase};
pub use proof::{Proof, ProofError};
pub use rules::{
    Bitboards, Category, Color, Material, MaterialError, Move, Position, PositionError, Role,
    Rules, Square, Value, Wdl,
};

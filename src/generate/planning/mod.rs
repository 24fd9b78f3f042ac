//! Decides what to build, in which order, and at what cost. Nothing here solves a position.
//!
//! A `plan` lists the tables that a request needs. Each gets an `estimate` of its time and disk, and
//! the least `memory` in which it can be built, which the `machine` must have. Within a table, `waves`
//! orders the pawn slices, and `promoting` lists the promotions. Among tables, `handovers` decides the
//! order, and which values go straight from one to another, and `budget` shares the memory.

pub(crate) mod budget;
pub(crate) mod estimate;
pub(crate) mod handovers;
mod machine;
pub(crate) mod memory;
pub(crate) mod plan;
pub(crate) mod promoting;
pub(crate) mod waves;

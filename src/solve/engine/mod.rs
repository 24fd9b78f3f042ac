//! Playing a game: from proofs, from tables, and by search.

mod book;
mod cache;
mod clock;
mod endgame;
mod game;
mod listener;
mod principal;
pub mod score;
mod think;

pub use book::Book;
pub use cache::Cache;
pub use clock::{Budget, FALLBACK_TIME, Limits, Signals, Timer};
pub use endgame::Endgames;
pub use game::Game;
pub use listener::{Iteration, Listener};
pub use think::{Thinker, Thought};

/// Enough for the longest line of a proof, with a probe on top.
pub const STACK_BYTES: usize = 16 << 20;

//! Playing a game: from proofs, from tables, and by alpha-beta search with the solver beside it.

mod book;
mod cache;
mod clock;
mod endgame;
mod eval;
mod game;
mod listener;
pub mod score;
mod search;
mod think;

pub use book::Book;
pub use cache::Cache;
pub use clock::{Budget, FALLBACK_TIME, Limits, Signals, Timer};
pub use endgame::Endgames;
pub use game::Game;
pub use listener::{Iteration, Listener};
pub use search::STACK_BYTES;
pub use think::{Settings, Thinker};

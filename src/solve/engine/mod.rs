//! Playing a game: the clock, and what the engine keeps beside its analyser.

mod clock;
mod endgame;
mod game;
mod lag;
mod listener;
mod openings;
pub mod score;
mod think;

pub use clock::{FALLBACK_TIME, Lag, Limits, Signals, TimeBudget, Timer};
pub use endgame::Endgames;
pub use game::Game;
pub use lag::LagMeter;
pub use listener::Listener;
pub use openings::Openings;
pub use think::Thinker;

/// Enough for the longest line of a proof, with a probe on top.
pub const STACK_BYTES: usize = 16 << 20;

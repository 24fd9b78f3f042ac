//! Who wins a position, or else who stands better. The commands, the engine, the server and the
//! bindings all present the answer of [`Analyser::judge`], and [`Mistake::between`] compares two.
//!
//! A position, and each of its moves, is settled by the first of these that can: a rule that ends
//! the game, the tables, the stored proofs, the books, and the search.

mod analyser;
mod answer;
mod cache;
mod judge;
mod known;
mod lengths;
mod line;
mod look_up;
mod outcome;
#[cfg(test)]
mod play_tests;
mod principal;
mod question;
mod root;
mod rounds;
mod shorten;
mod standing;
#[cfg(test)]
mod tests;

pub use self::analyser::Analyser;
pub use self::answer::{Analysis, Candidate, Distances, Effort};
pub use self::cache::{Cache, Purpose};
pub use self::outcome::{Basis, Bounds, Outcome};
pub use self::question::{Budget, Question, Scope, Search};
pub use self::standing::{MISTAKE_POINTS, Mistake, NEARLY_WON, Standing, points_for};
pub use crate::search::SolveError;

//! What an analysis says.

#![warn(missing_docs)]

use antitb_rules::{Category, Draw, Material, Move, Position, Value, Wdl};

use super::outcome::{Basis, Outcome};
use super::standing::Standing;

/// What is known or guessed of a position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// `None` unless it is proved.
    pub outcome: Option<Outcome>,
    /// There is one wherever there is an outcome.
    pub by: Option<Basis>,
    /// White's expected points. Without an outcome it is an estimate, from 0.01 to 0.99.
    pub score: f32,
    /// The play that is expected. That of a win runs to the end of the game, unless it comes to a
    /// table that is missing.
    pub line: Vec<Move>,
    /// A win ends the game within so many plies, where that is known.
    pub plies: Option<u32>,
    /// Whether it is proved that there is no quicker win than that.
    pub plies_exact: bool,
    /// The legal moves, best first for the side to move. A finished game has none.
    pub moves: Vec<Candidate>,
    #[doc(hidden)]
    pub standing: Standing,
    #[doc(hidden)]
    pub distances: Distances,
    /// The name of the stored proof or the book that has the position.
    #[doc(hidden)]
    pub proof: Option<String>,
    /// A table that would tell more.
    #[doc(hidden)]
    pub missing: Option<Material>,
    /// The rule that has drawn the game, and after how many of its plies.
    #[doc(hidden)]
    pub draw: Option<(usize, Draw)>,
    #[doc(hidden)]
    pub effort: Effort,
}

/// A legal move, and what is known or guessed of the game after it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The move.
    pub mv: Move,
    /// `None` unless it is proved.
    pub outcome: Option<Outcome>,
    /// As in [`Analysis::score`].
    pub score: f32,
    /// Whether a book has this move for the side to move. Unless there is an outcome, its line is open.
    pub is_book_move: bool,
    /// The chance of a draw.
    #[doc(hidden)]
    pub draws: f32,
    /// Its lengths include the move.
    #[doc(hidden)]
    pub standing: Standing,
    #[doc(hidden)]
    pub distances: Distances,
    /// The positions of the stored proof that settles it, where they were counted.
    #[doc(hidden)]
    pub proof_size: Option<u64>,
    /// It starts with the move, and may go no further.
    #[doc(hidden)]
    pub line: Vec<Move>,
}

/// The tables' distances for the side to move, which know nothing of the clock or the game so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Distances {
    /// To the next capture, pawn move or end of the game.
    pub dtz: Option<i32>,
    /// To the end of the game.
    pub dtw: Option<i32>,
}

impl Distances {
    /// An outcome for the side to move in a position. They tell a draw that only the fifty-move rule
    /// brings about from a plain one.
    pub fn category(self, outcome: Outcome, position: &Position) -> Category {
        let by_tables = self.dtz.map(|dtz| Value::from_dtz(dtz).category(position.clock()));
        match (outcome, by_tables) {
            (Outcome::Won(winner), _) if winner == position.turn() => Wdl::Win,
            (Outcome::Won(_), _) => Wdl::Loss,
            (Outcome::Drawn, Some(late @ (Wdl::CursedWin | Wdl::BlessedLoss))) => late,
            (Outcome::Drawn, _) => Wdl::Draw,
        }
    }
}

/// What the search has spent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effort {
    /// 0 without a search.
    pub depth: u32,
    /// The positions that it has created.
    pub nodes: u64,
    /// Those of them that tables may have.
    pub table_hits: u64,
    /// The share of a move's usual time that the choice deserves: the more, the nearer its rival is.
    pub need: f32,
    /// More of it would change nothing that was asked.
    pub is_settled: bool,
    /// It has stopped because what it has proved fills its memory.
    pub is_out_of_memory: bool,
}

impl Analysis {
    /// One that says nothing of the moves.
    pub(super) fn of(standing: Standing) -> Analysis {
        let outcome = standing.outcome();
        Analysis {
            outcome,
            by: outcome.and(standing.by),
            score: standing.score,
            line: Vec::new(),
            plies: standing.plies,
            plies_exact: standing.has_exact_length(),
            moves: Vec::new(),
            standing,
            distances: Distances::default(),
            proof: None,
            missing: None,
            draw: None,
            effort: Effort { is_settled: outcome.is_some(), ..Effort::default() },
        }
    }
}

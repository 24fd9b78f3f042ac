//! What an analysis says.

#![warn(missing_docs)]

use antitb_rules::{Color, Move, Position, Wdl};

/// How a game ends under best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This side wins by force.
    Won(Color),
    /// Neither side can force a win.
    Drawn,
}

impl Outcome {
    /// `white`, `black` or `draw`.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Won(winner) => winner.name(),
            Outcome::Drawn => "draw",
        }
    }

    /// White's points.
    pub fn score(self) -> f32 {
        match self {
            Outcome::Won(Color::White) => 1.0,
            Outcome::Won(Color::Black) => 0.0,
            Outcome::Drawn => 0.5,
        }
    }

    /// `result` is that of the side to move, at its clock.
    pub(super) fn of(position: &Position, result: Wdl) -> Outcome {
        match result {
            Wdl::Win => Outcome::Won(position.turn()),
            Wdl::Loss => Outcome::Won(!position.turn()),
            _ => Outcome::Drawn,
        }
    }
}

/// What an outcome rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// The game is over.
    GameEnd,
    /// The tables have the position.
    Tables,
    /// A stored proof has it.
    Proof,
    /// The search has proved it.
    Search,
}

impl Basis {
    /// `end`, `tables`, `proof` or `search`.
    pub fn name(self) -> &'static str {
        ["end", "tables", "proof", "search"][self as usize]
    }

    #[doc(hidden)]
    pub fn in_words(self) -> &'static str {
        ["the end of the game", "the tables", "a stored proof", "search"][self as usize]
    }
}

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
    /// A win ends the game within so many plies, where that is known. There may be a quicker one.
    pub plies: Option<u32>,
    /// The legal moves, best first for the side to move. A finished game has none.
    pub moves: Vec<Candidate>,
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
    /// It starts with the move, and may go no further.
    #[doc(hidden)]
    pub line: Vec<Move>,
    /// As in [`Analysis::plies`], this move included.
    #[doc(hidden)]
    pub plies: Option<u32>,
    /// A table's distance to zeroing, this move included.
    #[doc(hidden)]
    pub dtz: Option<u32>,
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
    /// More of it would change nothing that was asked.
    pub is_settled: bool,
    /// It has stopped because what it has proved fills its memory.
    pub is_out_of_memory: bool,
}

impl Analysis {
    #[doc(hidden)]
    pub fn of_end(outcome: Outcome) -> Analysis {
        Analysis {
            outcome: Some(outcome),
            by: Some(Basis::GameEnd),
            score: outcome.score(),
            line: Vec::new(),
            plies: (outcome != Outcome::Drawn).then_some(0),
            moves: Vec::new(),
            effort: Effort { is_settled: true, ..Effort::default() },
        }
    }
}

/// Turns White's points into a side's, and back.
pub fn points_for(side: Color, score: f32) -> f32 {
    if side == Color::White { score } else { 1.0 - score }
}

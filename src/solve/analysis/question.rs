//! What is asked about a game so far, and what may be spent on the answer.

use std::time::Duration;

use antitb_proof::Subproof;
use antitb_rules::{Color, Move, Position};

use super::answer::{Analysis, Effort};

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub position: &'a Position,
    /// The game's earlier positions, oldest first.
    pub history: &'a [Position],
    /// Whether a draw by rule at an earlier position has ended the game, as it does in a line of
    /// moves. In a game that is being played, nobody may have claimed it.
    pub counts_earlier_draws: bool,
    /// The legal moves that count, if not all do. There must be one.
    pub moves: Option<&'a [Move]>,
    pub scope: Scope,
    /// Whether the time that is left after a proof goes to the shortest win or the longest defence.
    pub seeks_exact_length: bool,
    /// Whether the lines of wins go on through the proofs and tables, which takes milliseconds.
    pub whole_lines: bool,
    /// With one, it varies among the moves that the search finds about equal.
    pub seed: Option<u64>,
    pub budget: Budget<'a>,
    /// Cuts short what comes before and after the search.
    pub hurry: &'a dyn Fn() -> bool,
}

/// How much is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The result of the position alone, which is quickest to look up.
    Result,
    /// The search goes on until it has so many wins, and so many moves get a line.
    Lines(usize),
    /// It goes on until every move is settled.
    AllMoves,
}

#[derive(Clone, Copy)]
pub enum Budget<'a> {
    /// Only the rules, the tables, the stored proofs and what earlier searches have left.
    LookUp,
    /// For the moves that those leave open, a search.
    Search(Search<'a>),
    /// Under [`Scope::Result`], a search for one side's win, which counts if `is_sound` accepts it.
    Proof {
        winner: Color,
        should_stop: &'a (dyn Fn() -> bool + Sync),
        is_sound: &'a dyn Fn(&Subproof) -> bool,
    },
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// It is asked often, with what has been spent so far.
    pub should_stop: &'a (dyn Fn(Effort) -> bool + Sync),
    /// The longest that it may go on, if a clock is running.
    pub time: Option<Duration>,
    /// Whether a win that a player proves goes into the cache, to be played out with no more search.
    pub keeps_win: bool,
    /// Hears how the search stands, whenever there is news.
    pub report: Option<&'a dyn Fn(&Analysis)>,
}

impl<'a> Search<'a> {
    pub fn until(should_stop: &'a (dyn Fn(Effort) -> bool + Sync)) -> Search<'a> {
        Search { depth: None, nodes: None, should_stop, time: None, keeps_win: false, report: None }
    }
}

impl<'a> Question<'a> {
    /// Looks up the best move and its whole line.
    pub fn new(position: &'a Position, history: &'a [Position]) -> Question<'a> {
        Question {
            position,
            history,
            counts_earlier_draws: false,
            moves: None,
            scope: Scope::Lines(1),
            seeks_exact_length: true,
            whole_lines: true,
            seed: None,
            budget: Budget::LookUp,
            hurry: &|| false,
        }
    }

    /// The same at the end of a line of moves, all of whose positions are in `history`.
    pub fn after_line(position: &'a Position, history: &'a [Position]) -> Question<'a> {
        Question { counts_earlier_draws: true, ..Question::new(position, history) }
    }

    /// The moves that get a line.
    pub(super) fn lines(&self) -> usize {
        if let Scope::Lines(lines) = self.scope { lines } else { 1 }
    }

    pub(super) fn is_for_one_move(&self) -> bool {
        self.scope == Scope::Lines(1)
    }
}

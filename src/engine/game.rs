//! The game so far.

use std::fmt;

use crate::proof::Line;
use crate::{Move, Position};

/// A starting position and the legal moves played from it.
#[derive(Clone, Debug)]
pub(super) struct Game {
    position: Position,
    history: Vec<Position>,
    moves: Vec<Move>,
}

impl Game {
    pub fn new(start: Position) -> Game {
        Game { position: start, history: Vec::new(), moves: Vec::new() }
    }

    pub fn push(&mut self, mv: Move) {
        self.history.push(self.position);
        self.moves.push(mv);
        self.position = self.position.after(mv);
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The part of the game that matters to repetition.
    pub fn line(&self) -> Line {
        let recent = self.recent_history();
        let moves = self.moves[self.moves.len() - recent.len()..].to_vec();
        Line { start: *recent.first().unwrap_or(&self.position), moves }
    }

    /// The earlier positions, oldest first.
    pub fn history(&self) -> &[Position] {
        &self.history
    }

    /// The earlier positions that can still recur.
    pub fn recent_history(&self) -> &[Position] {
        &self.history[self.history.len().saturating_sub(self.position.clock() as usize)..]
    }
}

/// The UCI command that sets the game up.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "position fen {}", self.history.first().unwrap_or(&self.position))?;
        if !self.moves.is_empty() {
            write!(f, " moves {}", spell(&self.moves))?;
        }
        Ok(())
    }
}

/// Moves in UCI notation, with spaces between.
pub(super) fn spell(moves: &[Move]) -> String {
    moves.iter().map(Move::to_string).collect::<Vec<_>>().join(" ")
}

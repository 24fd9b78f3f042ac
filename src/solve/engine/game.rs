//! The game so far.

use antitb_rules::{Move, Position};

/// A starting position and the legal moves played from it.
#[derive(Clone, Debug)]
pub struct Game {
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

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The earlier positions, oldest first.
    pub fn history(&self) -> &[Position] {
        &self.history
    }
}

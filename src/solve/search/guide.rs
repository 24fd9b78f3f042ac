//! Known lines, as hints for the winner's moves.

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Line, Move, Position};

#[derive(Default)]
pub struct Guide(KeyMap<Key, Vec<Move>>);

impl Guide {
    pub fn add(&mut self, line: &Line) {
        for (position, &mv) in line.positions().zip(&line.moves) {
            let moves = self.0.entry(Key::of(&position)).or_default();
            if !moves.contains(&mv) {
                moves.push(mv);
            }
        }
    }

    /// The moves that the lines play in a position, however they reach it.
    pub(super) fn moves(&self, position: &Position) -> &[Move] {
        self.0.get(&Key::of(position)).map_or(&[], Vec::as_slice)
    }
}

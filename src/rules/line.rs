//! A position together with the moves that led to it, which decide what repeats.

use super::{CLOCK_LIMIT, Move, Position};

/// A starting position and the moves played from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    /// Nothing is known of the play before it, except its clock.
    pub start: Position,
    /// Legal moves.
    pub moves: Vec<Move>,
}

impl Line {
    /// The start, and the position after each move.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        let later = self.moves.iter().scan(self.start, |position, &m| {
            *position = position.after(m);
            Some(*position)
        });
        std::iter::once(self.start).chain(later)
    }

    /// The position after the last move.
    pub fn end(&self) -> Position {
        self.moves.iter().fold(self.start, |position, &m| position.after(m))
    }

    /// The first `plies` moves.
    pub fn prefix(&self, plies: usize) -> Line {
        Line { start: self.start, moves: self.moves[..plies].to_vec() }
    }

    /// The number of moves after which the fifty-move rule or a threefold repetition drew the game.
    pub fn drawn_after(&self) -> Option<usize> {
        let mut history = Vec::new();
        self.positions().position(|position| {
            let is_late = position.clock() >= CLOCK_LIMIT && !position.legal_moves().is_empty();
            let is_drawn = is_late || position.is_threefold(&history);
            history.push(position);
            is_drawn
        })
    }

    /// The positions that would draw by repetition, were play to reach them from the end.
    pub fn seen_twice(&self) -> Vec<Position> {
        self.end().seen_twice(&Vec::from_iter(self.positions().take(self.moves.len())))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::line;

    #[test]
    fn a_line_knows_its_repetitions_and_its_clock() {
        let shuffle = "g1f3 g8f6 f3g1 f6g8 ";
        assert_eq!(line("", shuffle).seen_twice().len(), 1);
        assert_eq!(line("", shuffle).drawn_after(), None);
        assert_eq!(line("", &format!("{shuffle}{shuffle} e2e3")).drawn_after(), Some(8));
        assert!(line("", &format!("{shuffle} e2e3")).seen_twice().is_empty());
        assert_eq!(line("8/8/8/8/8/8/7R/k7 w - - 99 1", "h2h3").drawn_after(), Some(1));
    }
}

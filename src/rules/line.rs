//! A position together with the moves that led to it, which decide what repeats.

use super::{Draw, Move, Position, Repetitions, Rules};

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

    /// The positions before the last.
    #[doc(hidden)]
    pub fn history(&self) -> Vec<Position> {
        self.positions().take(self.moves.len()).collect()
    }

    /// The first `plies` moves.
    pub fn prefix(&self, plies: usize) -> Line {
        Line { start: self.start, moves: self.moves[..plies].to_vec() }
    }

    /// With one more move, which must be legal.
    #[doc(hidden)]
    pub fn with(&self, mv: Move) -> Line {
        Line { start: self.start, moves: [&self.moves[..], &[mv]].concat() }
    }

    /// The number of moves after which a rule drew the game, and that rule.
    pub fn drawn_after(&self, rules: Rules) -> Option<(usize, Draw)> {
        let mut history = Vec::with_capacity(self.moves.len());
        self.positions().find_map(|position| {
            let drawn = position.draw(rules, &history).map(|draw| (history.len(), draw));
            if history.len() < self.moves.len() {
                history.push(position);
            }
            drawn
        })
    }

    /// The positions that would draw by repetition, were play to reach them from the end.
    pub fn seen_twice(&self) -> Vec<Position> {
        let mut repetitions = Repetitions::default();
        self.positions().for_each(|position| repetitions.push(position));
        repetitions.seen_twice().to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::line;

    #[test]
    fn a_line_knows_its_repetitions_and_its_clock() {
        let shuffle = "g1f3 g8f6 f3g1 f6g8 ";
        assert_eq!(line("", shuffle).seen_twice().len(), 1);
        assert_eq!(line("", shuffle).drawn_after(Rules::Lichess), None);
        assert_eq!(
            line("", &format!("{shuffle}{shuffle} e2e3")).drawn_after(Rules::Lichess),
            Some((8, Draw::Repetition))
        );
        assert!(line("", &format!("{shuffle} e2e3")).seen_twice().is_empty());
        assert_eq!(
            line("8/8/8/8/8/8/7R/k7 w - - 99 1", "h2h3").drawn_after(Rules::Lichess),
            Some((1, Draw::FiftyMoves))
        );
    }
}

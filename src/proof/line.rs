//! A position together with the moves that led to it, which decide what repeats.

use crate::rules::{CLOCK_LIMIT, Color, Move, Position, Role};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub(crate) start: Position,
    /// Legal moves.
    pub(crate) moves: Vec<Move>,
}

/// Whether one position repeats the other.
#[inline(always)]
pub(crate) fn same_board(a: &Position, b: &Position) -> bool {
    Color::ALL.iter().all(|&color| a.side(color) == b.side(color))
        && Role::ALL.iter().all(|&role| a.role(role) == b.role(role))
        && (a.turn(), a.en_passant()) == (b.turn(), b.en_passant())
}

impl Line {
    /// The start, and the position after each move.
    pub(crate) fn positions(&self) -> impl Iterator<Item = Position> {
        let later = self.moves.iter().scan(self.start, |position, &m| {
            *position = position.after(m);
            Some(*position)
        });
        std::iter::once(self.start).chain(later)
    }

    pub(crate) fn end(&self) -> Position {
        self.moves.iter().fold(self.start, |position, &m| position.after(m))
    }

    /// The first `plies` moves.
    pub(crate) fn prefix(&self, plies: usize) -> Line {
        Line { start: self.start, moves: self.moves[..plies].to_vec() }
    }

    /// The number of moves after which the fifty-move rule or a threefold repetition drew the game.
    pub(crate) fn drawn_after(&self) -> Option<usize> {
        let mut since_zeroing = Vec::new();
        self.positions().position(|position| {
            let earlier = visit(&mut since_zeroing, position);
            earlier >= 2 || position.clock() >= CLOCK_LIMIT && !position.legal_moves().is_empty()
        })
    }

    /// The positions that would draw by repetition, were play to reach them from the end.
    pub(crate) fn seen_twice(&self) -> Vec<Position> {
        let (mut since_zeroing, mut twice) = (Vec::new(), Vec::new());
        for position in self.positions() {
            if position.clock() == 0 {
                twice.clear();
            }
            if visit(&mut since_zeroing, position) == 1 {
                twice.push(position);
            }
        }
        twice
    }
}

/// Records a position, and counts how often it stood before.
fn visit(since_zeroing: &mut Vec<Position>, position: Position) -> usize {
    if position.clock() == 0 {
        since_zeroing.clear();
    }
    let earlier = since_zeroing.iter().filter(|seen| same_board(seen, &position)).count();
    since_zeroing.push(position);
    earlier
}

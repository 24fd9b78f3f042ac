//! Standard algebraic notation. There is no check in antichess, so none is written.

use antitb_rules::{Color, Move, MoveList, Position, interop};
use shakmaty::san::{San, SanPlus};

/// Why a text names no move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MoveError {
    #[error("is no move in SAN or UCI notation")]
    Unreadable,
    #[error("is not legal")]
    Illegal,
    #[error("is not legal, because a capture is compulsory")]
    MustCapture,
    #[error("could be more than one move")]
    Ambiguous,
}

/// Names the legal moves of one position.
pub struct Namer {
    position: Position,
    legal: MoveList,
}

impl Namer {
    #[inline(always)]
    pub fn new(position: &Position) -> Namer {
        // Filled in place, for the list has room for hundreds of moves and is slow to copy.
        let mut namer = Namer { position: *position, legal: MoveList::new() };
        position.list_moves(&mut namer.legal);
        namer
    }

    /// The legal moves to a square, which are all that SAN has to tell apart.
    fn moves_to(&self, square: usize) -> impl Iterator<Item = (Move, shakmaty::Move)> {
        let moves = self.legal.iter().filter(move |m| m.to().index() == square);
        moves.map(|&m| (m, interop::their_move(&self.position, m)))
    }

    /// The SAN of a legal move; any other is named in UCI notation.
    pub fn name(&self, m: Move) -> String {
        if !self.legal.contains(&m) {
            return m.to_string();
        }
        let rivals = self.moves_to(m.to().index()).map(|(_, theirs)| theirs).collect();
        San::disambiguate(interop::their_move(&self.position, m), &rivals).to_string()
    }
}

/// The SAN of a legal move.
pub fn write(position: &Position, m: Move) -> String {
    Namer::new(position).name(m)
}

/// Legal moves with their numbers, such as `1... b5 2. Bxb5`.
pub fn write_line(start: &Position, moves: &[Move]) -> String {
    let (mut position, mut words) = (*start, Vec::new());
    for &m in moves {
        if position.turn() == Color::White {
            words.push(format!("{}.", position.move_number()));
        } else if words.is_empty() {
            words.push(format!("{}...", position.move_number()));
        }
        words.push(write(&position, m));
        position = position.after(m);
    }
    words.join(" ")
}

/// Reads a move in SAN or UCI notation. Marks such as `+`, `#` and `!?` are ignored.
pub(crate) fn read(position: &Position, text: &str) -> Result<Move, MoveError> {
    let text = text.trim_end_matches(['+', '#', '!', '?']);
    if let Some(m) = position.parse_uci(text) {
        return Ok(m);
    }
    let san = SanPlus::from_ascii(text.as_bytes()).map_err(|_| MoveError::Unreadable)?.san;
    let (namer, target) =
        (Namer::new(position), if let San::Normal { to, .. } = san { Some(to) } else { None });
    let moves = target.into_iter().flat_map(|to| namer.moves_to(to.into()));
    let mut matches = moves.filter(|&(_, theirs)| san.matches(theirs)).map(|(m, _)| m);
    match (matches.next(), matches.next()) {
        (Some(m), None) => Ok(m),
        (Some(_), Some(_)) => Err(MoveError::Ambiguous),
        (None, _) if position.has_capture() => Err(MoveError::MustCapture),
        (None, _) => Err(MoveError::Illegal),
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::{games, seeded};
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn two_kings_are_told_apart() {
        let position: Position = "8/8/8/8/4K1K1/8/8/n7 w".parse().unwrap();
        let name = |uci| write(&position, position.parse_uci(uci).unwrap());
        assert_eq!(["e4f4", "g4f4", "e4d4"].map(name), ["Kef4", "Kgf4", "Kd4"]);
        assert_eq!(read(&position, "Kf4"), Err(MoveError::Ambiguous));
        assert_eq!(read(&position, "Qf4"), Err(MoveError::Illegal));
        assert_eq!(read(&position, "hello"), Err(MoveError::Unreadable));
    }

    proptest! {
        #![proptest_config(seeded(80))]

        #[test]
        fn every_move_of_random_games_is_read_back(game in games()) {
            for position in game.positions() {
                for m in position.moves() {
                    prop_assert_eq!(read(&position, &write(&position, m)), Ok(m), "{}", position);
                }
            }
        }
    }

    #[test]
    fn a_line_that_black_begins_starts_with_dots() {
        let start: Position = "8/8/8/8/8/8/p6P/8 b - - 0 7".parse().unwrap();
        let first = read(&start, "a1=K!").unwrap();
        let second = read(&start.after(first), "h2h4").unwrap();
        assert_eq!(write_line(&start, &[first, second]), "7... a1=K 8. h4");
    }
}

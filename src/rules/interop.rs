//! Conversions from and to shakmaty's types.

use shakmaty::uci::UciMove;
use shakmaty::variant::Antichess;
use shakmaty::{EnPassantMode, Position as _};

use super::{Bitboards, Color, Move, Position, PositionError, Square};

/// Needs the feature `shakmaty`.
///
/// ```
/// let position = antitb::Position::try_from(&shakmaty::variant::Antichess::default())?;
/// assert_eq!(position, antitb::Position::START);
/// # Ok::<(), antitb::PositionError>(())
/// ```
impl TryFrom<&Antichess> for Position {
    type Error = PositionError;

    #[inline]
    fn try_from(theirs: &Antichess) -> Result<Position, PositionError> {
        let board = theirs.board();
        let men = Bitboards {
            white: board.white().into(),
            black: board.black().into(),
            kings: board.kings().into(),
            queens: board.queens().into(),
            rooks: board.rooks().into(),
            bishops: board.bishops().into(),
            knights: board.knights().into(),
            pawns: board.pawns().into(),
        };
        let turn = theirs.turn().fold_wb(Color::White, Color::Black);
        let en_passant = theirs.ep_square(EnPassantMode::Always).map(|s| Square::at(s.into()));
        let position = Position::new(men, turn, en_passant, theirs.halfmoves())?;
        Ok(position.with_move_number(theirs.fullmoves().get()))
    }
}

/// Needs the feature `shakmaty`. Write `mv.into()`, because `UciMove::from` names a square.
/// [`UciMove::to_move`] then gives shakmaty's own move.
impl From<Move> for UciMove {
    fn from(mv: Move) -> UciMove {
        let square = |square: Square| shakmaty::Square::new(square.index() as u32);
        let promotion = mv.promotion().and_then(|role| shakmaty::Role::from_char(role.letter()));
        UciMove::Normal { from: square(mv.from()), to: square(mv.to()), promotion }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converted_moves_lead_to_converted_positions() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let (mut ours, mut theirs) = (Position::START, Antichess::default());
            while let Some(mv) = rng.choice(ours.moves()).filter(|_| ours.clock() < 20) {
                let uci: UciMove = mv.into();
                theirs.play_unchecked(uci.to_move(&theirs).unwrap());
                ours = ours.after(mv);
                assert_eq!(Position::try_from(&theirs), Ok(ours));
            }
        }
    }
}

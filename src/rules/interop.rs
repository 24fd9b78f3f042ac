//! Conversions from and to shakmaty's types.

use shakmaty::uci::UciMove;
use shakmaty::variant::Antichess;
use shakmaty::{Bitboard, Board, ByColor, ByRole, CastlingMode, FromSetup, Position as _, Setup};

use super::{Bitboards, Color, Move, Position, PositionError, Role, Square};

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
        let position = try_from_shakmaty(theirs)?;
        Ok(position.with_move_number(theirs.fullmoves().get()))
    }
}

/// Needs the feature `shakmaty`. Write `mv.into()`, because `UciMove::from` names a square.
/// [`UciMove::to_move`] then gives shakmaty's own move.
impl From<Move> for UciMove {
    fn from(mv: Move) -> UciMove {
        let promotion = mv.promotion().map(their_role);
        UciMove::Normal { from: their_square(mv.from()), to: their_square(mv.to()), promotion }
    }
}

/// In the order of our roles.
const ROLES: [shakmaty::Role; 6] = {
    use shakmaty::Role::*;
    [King, Queen, Rook, Bishop, Knight, Pawn]
};

/// The same role in shakmaty's type.
pub fn their_role(role: Role) -> shakmaty::Role {
    ROLES[role as usize]
}

/// The same colour in shakmaty's type.
pub fn their_color(color: Color) -> shakmaty::Color {
    shakmaty::Color::from_white(color == Color::White)
}

/// The same position in shakmaty's type, but for its move number.
pub fn to_shakmaty(position: &Position) -> Antichess {
    let men = position.bitboards();
    let by_role = ByRole {
        pawn: men.pawns,
        knight: men.knights,
        bishop: men.bishops,
        rook: men.rooks,
        queen: men.queens,
        king: men.kings,
    };
    let by_color = ByColor { white: men.white, black: men.black };
    let board = Board::try_from_bitboards(by_role.map(Bitboard), by_color.map(Bitboard))
        .expect("a position has one man on a square at most");
    set_up(Setup {
        board,
        turn: their_color(position.turn()),
        ep_square: position.en_passant().map(their_square),
        halfmoves: position.clock(),
        ..Setup::empty()
    })
}

/// The setup must have a man, no pawn on a back rank, and no false en passant square.
pub fn set_up(setup: Setup) -> Antichess {
    Antichess::from_setup(setup, CastlingMode::Standard)
        .or_else(shakmaty::PositionError::ignore_too_much_material)
        .expect("the setup is a position")
}

/// Keeps the clock, but not the move number. Play must have led to it from one of our positions.
#[inline]
pub fn from_shakmaty(position: &Antichess) -> Position {
    try_from_shakmaty(position).expect("shakmaty plays only to positions")
}

#[inline]
fn try_from_shakmaty(position: &Antichess) -> Result<Position, PositionError> {
    let board = position.board();
    let men = Bitboards {
        white: board.white().0,
        black: board.black().0,
        kings: board.kings().0,
        queens: board.queens().0,
        rooks: board.rooks().0,
        bishops: board.bishops().0,
        knights: board.knights().0,
        pawns: board.pawns().0,
    };
    let turn = position.turn().fold_wb(Color::White, Color::Black);
    Position::new(men, turn, position.maybe_ep_square().map(our_square), position.halfmoves())
}

/// The same move in our type.
#[inline]
pub fn our_move(m: shakmaty::Move) -> Move {
    let from = m.from().expect("antichess has no drops");
    let promotion = Role::PIECES.into_iter().find(|&role| Some(their_role(role)) == m.promotion());
    Move::new(our_square(from), our_square(m.to()), promotion)
}

/// A legal move of a position in shakmaty's type.
#[inline]
pub fn their_move(position: &Position, m: Move) -> shakmaty::Move {
    let (role, from, to) =
        (position.role_at(m.from()), their_square(m.from()), their_square(m.to()));
    if role == Role::Pawn && position.en_passant() == Some(m.to()) {
        return shakmaty::Move::EnPassant { from, to };
    }
    let capture = position.man_at(m.to()).map(|(_, victim)| their_role(victim));
    shakmaty::Move::Normal {
        role: their_role(role),
        from,
        capture,
        to,
        promotion: m.promotion().map(their_role),
    }
}

fn our_square(square: shakmaty::Square) -> Square {
    Square::at(square.to_usize())
}

fn their_square(square: Square) -> shakmaty::Square {
    shakmaty::Square::new(square.index() as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{games, seeded};

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn converted_moves_lead_to_converted_positions(game in games()) {
            let mut theirs = Antichess::default();
            for (&mv, ours) in game.moves.iter().zip(game.positions().skip(1)) {
                let uci: UciMove = mv.into();
                let played = uci.to_move(&theirs).unwrap();
                prop_assert_eq!(their_move(&from_shakmaty(&theirs), mv), played);
                theirs.play_unchecked(played);
                prop_assert_eq!(Position::try_from(&theirs), Ok(ours));
                prop_assert_eq!(from_shakmaty(&to_shakmaty(&ours)), ours.with_move_number(1));
            }
        }
    }
}

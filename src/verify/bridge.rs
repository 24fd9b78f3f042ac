//! Converts positions and moves to and from shakmaty, the independent move generator.

use shakmaty::variant::Antichess;
use shakmaty::{Bitboard, Board, ByColor, ByRole, CastlingMode, FromSetup, Setup};

use crate::{Bitboards, Color, Move, Position, Role, Square};

/// In the order of our roles.
const ROLES: [shakmaty::Role; 6] = {
    use shakmaty::Role::*;
    [King, Queen, Rook, Bishop, Knight, Pawn]
};

pub(crate) fn their_role(role: Role) -> shakmaty::Role {
    ROLES[role as usize]
}

pub(crate) fn their_color(color: Color) -> shakmaty::Color {
    shakmaty::Color::from_white(color == Color::White)
}

pub(crate) fn to_shakmaty(position: &Position) -> Antichess {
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
        ep_square: position.en_passant().map(|square| shakmaty::Square::new(square.index() as u32)),
        halfmoves: position.clock(),
        ..Setup::empty()
    })
}

/// The setup must have a man, no pawn on a back rank, and no false en passant square.
pub(crate) fn set_up(setup: Setup) -> Antichess {
    Antichess::from_setup(setup, CastlingMode::Standard)
        .or_else(shakmaty::PositionError::ignore_too_much_material)
        .expect("the setup is a position")
}

/// Keeps the clock, but not the move number.
pub(crate) fn from_shakmaty(position: &impl shakmaty::Position) -> Position {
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
        .expect("shakmaty plays only to positions")
}

pub(crate) fn our_move(m: shakmaty::Move) -> Move {
    let from = m.from().expect("antichess has no drops");
    let promotion = Role::PIECES.into_iter().find(|&role| Some(their_role(role)) == m.promotion());
    Move::new(our_square(from), our_square(m.to()), promotion)
}

fn our_square(square: shakmaty::Square) -> Square {
    Square::at(square.to_usize())
}

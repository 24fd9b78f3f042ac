//! Positions, moves and rules as C holds them.

use std::ffi::c_char;

use antitb::{Bitboards, Color, Move, Position, Role, Rules, Square};

use crate::status::{
    antitb_status, guard, input, output, text, Failure, ANTITB_ERROR_ARGUMENT,
    ANTITB_ERROR_POSITION,
};

/// The stalemated side wins.
pub const ANTITB_RULES_LICHESS: u32 = 0;
/// In a stalemate the side with fewer men wins.
pub const ANTITB_RULES_FICS: u32 = 1;

pub const ANTITB_PROMOTES_NONE: u8 = 0;
pub const ANTITB_PROMOTES_QUEEN: u8 = 1;
pub const ANTITB_PROMOTES_ROOK: u8 = 2;
pub const ANTITB_PROMOTES_BISHOP: u8 = 3;
pub const ANTITB_PROMOTES_KNIGHT: u8 = 4;
pub const ANTITB_PROMOTES_KING: u8 = 5;

/// The arguments that describe a position to a probe, in their order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct antitb_position {
    pub white: u64,
    pub black: u64,
    pub kings: u64,
    pub queens: u64,
    pub rooks: u64,
    pub bishops: u64,
    pub knights: u64,
    pub pawns: u64,
    /// The plies since the last capture or pawn move.
    pub rule50: u32,
    /// The en passant square, or 0. It is ignored where no pawn can capture there.
    pub ep: u32,
    /// True if White is to move.
    pub turn: bool,
}

impl antitb_position {
    pub(crate) fn checked(&self) -> Result<Position, Failure> {
        let Self { white, black, kings, queens, rooks, bishops, knights, pawns, .. } = *self;
        let men = [white, black, kings, queens, rooks, bishops, knights, pawns];
        position(men, self.rule50, self.ep, self.turn)
    }
}

/// # Safety
/// `positions` is null, or has `length` entries.
pub(crate) unsafe fn history(
    positions: *const antitb_position,
    length: usize,
) -> Result<Vec<Position>, Failure> {
    // SAFETY: the caller's promise; a null array fails at index 0.
    let entry = |index| unsafe { input(positions.wrapping_add(index), "history") }?.checked();
    (0..length).map(entry).collect()
}

#[inline(always)]
pub(crate) fn position(
    men: [u64; 8],
    rule50: u32,
    ep: u32,
    turn: bool,
) -> Result<Position, Failure> {
    let [white, black, kings, queens, rooks, bishops, knights, pawns] = men;
    let board = Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns };
    let en_passant = match (ep, turn) {
        (0, _) => None,
        (40..=47, true) | (16..=23, false) => Square::new(ep as u8),
        _ => return Err(bad_en_passant(ep)),
    };
    let turn = if turn { Color::White } else { Color::Black };
    Ok(Position::new(board, turn, en_passant, rule50)?)
}

#[cold]
fn bad_en_passant(ep: u32) -> Failure {
    let reason = format!("ep is {ep}, and must be 0 or a square on the mover's sixth rank");
    Failure::new(ANTITB_ERROR_POSITION, reason)
}

pub(crate) fn rules(code: u32) -> Result<Rules, Failure> {
    match code {
        ANTITB_RULES_LICHESS => Ok(Rules::Lichess),
        ANTITB_RULES_FICS => Ok(Rules::Fics),
        _ => {
            Err(Failure::new(ANTITB_ERROR_ARGUMENT, format!("{code} is no ANTITB_RULES constant")))
        }
    }
}

#[repr(C)]
pub struct antitb_move {
    pub from: u8,
    pub to: u8,
    /// An ANTITB_PROMOTES constant.
    pub promotes: u8,
    /// The move in UCI notation, such as "a7a8k".
    pub uci: [c_char; 6],
}

impl From<Move> for antitb_move {
    fn from(mv: Move) -> antitb_move {
        let mut uci = [0; 6];
        for (slot, byte) in uci.iter_mut().zip(mv.to_string().bytes()) {
            *slot = byte as c_char;
        }
        let promotes = match mv.promotion() {
            None | Some(Role::Pawn) => ANTITB_PROMOTES_NONE,
            Some(Role::Queen) => ANTITB_PROMOTES_QUEEN,
            Some(Role::Rook) => ANTITB_PROMOTES_ROOK,
            Some(Role::Bishop) => ANTITB_PROMOTES_BISHOP,
            Some(Role::Knight) => ANTITB_PROMOTES_KNIGHT,
            Some(Role::King) => ANTITB_PROMOTES_KING,
        };
        antitb_move { from: mv.from().index() as u8, to: mv.to().index() as u8, promotes, uci }
    }
}

/// Reads a FEN.
///
/// # Safety
/// Each pointer is null or valid.
#[no_mangle]
pub unsafe extern "C" fn antitb_parse_fen(
    fen: *const c_char,
    position: *mut antitb_position,
) -> antitb_status {
    guard(|| {
        // SAFETY: the caller's promise.
        let (fen, position) = unsafe { (text(fen, "fen")?, output(position, "position")?) };
        let parsed: Position = fen.to_string_lossy().parse()?;
        let Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns } =
            parsed.bitboards();
        position.write(antitb_position {
            white,
            black,
            kings,
            queens,
            rooks,
            bishops,
            knights,
            pawns,
            rule50: parsed.clock(),
            ep: parsed.en_passant().map_or(0, |square| square.index() as u32),
            turn: parsed.turn() == Color::White,
        });
        Ok(())
    })
}

//! A position, and how a move changes it.

use std::fmt;
use std::str::FromStr;

use super::{Color, DOUBLE_STEP, MIRROR_RANKS, Move, PAWN_SQUARES, Role, Square, Wdl, attacks};

/// The rule sets, which differ only in who wins a stalemate.
///
/// ```
/// use antitb::{Position, Rules, Wdl};
///
/// let stalemate: Position = "8/8/8/8/p7/P7/P7/8 w".parse()?;
/// assert_eq!(stalemate.outcome(Rules::Lichess), Some(Wdl::Win));
/// assert_eq!(stalemate.outcome("fics".parse()?), Some(Wdl::Loss));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// The stalemated side wins. Also called international or giveaway rules.
    #[default]
    Lichess,
    /// The side with fewer men wins, and equal numbers draw. Also called suicide chess.
    Fics,
}

#[doc(hidden)]
impl Rules {
    /// The result for a side that has `own` men and no move, against `other` men.
    pub fn stalemate(self, own: u32, other: u32) -> Wdl {
        match self {
            Rules::Fics if own > other => Wdl::Loss,
            Rules::Fics if own == other => Wdl::Draw,
            _ => Wdl::Win,
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["lichess", "fics"][*self as usize])
    }
}

impl FromStr for Rules {
    type Err = String;

    fn from_str(name: &str) -> Result<Rules, String> {
        match name.to_ascii_lowercase().as_str() {
            "lichess" => Ok(Rules::Lichess),
            "fics" => Ok(Rules::Fics),
            _ => Err(format!("unknown rules {name:?}: use lichess or fics")),
        }
    }
}

/// A board as an engine holds it. Bit 0 is a1, bit 1 is b1 and bit 63 is h8.
///
/// ```
/// let start = antitb::Position::START.bitboards();
/// assert_eq!(start.white & start.pawns, 0xff00);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Bitboards {
    pub white: u64,
    pub black: u64,
    pub kings: u64,
    pub queens: u64,
    pub rooks: u64,
    pub bishops: u64,
    pub knights: u64,
    pub pawns: u64,
}

/// Why a FEN or a set of bitboards is no position.
///
/// ```
/// use antitb::{Position, PositionError};
///
/// let pawn_on_a8 = "P7/8/8/8/8/8/8/k7 w".parse::<Position>();
/// assert!(matches!(pawn_on_a8, Err(PositionError::Impossible(_))));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// The text is not a FEN, for the reason given.
    #[error("unreadable FEN: {0}")]
    Syntax(String),
    /// No game can reach the position, for the reason given.
    #[error("impossible position: {0}")]
    Impossible(String),
}

/// The men, the side to move, the en passant right and the two counters.
///
/// It parses from a FEN and prints as one.
///
/// ```
/// let position: antitb::Position = "8/8/8/8/Pp6/8/8/8 b - a3".parse()?;
/// let moves: Vec<String> = position.moves().iter().map(|m| m.to_string()).collect();
/// assert_eq!(moves, ["b4a3"]);
/// # Ok::<(), antitb::PositionError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    by_color: [u64; 2],
    by_role: [u64; 6],
    turn: Color,
    /// Set only where the capture is possible, so that equal positions compare equal.
    en_passant: Option<Square>,
    clock: u32,
    move_number: u32,
}

impl Position {
    /// The starting position.
    pub const START: Position = Position {
        by_color: [0xffff, 0xffff << 48],
        by_role: [
            0x1000_0000_0000_0010,
            0x0800_0000_0000_0008,
            0x8100_0000_0000_0081,
            0x2400_0000_0000_0024,
            0x4200_0000_0000_0042,
            0x00ff_0000_0000_ff00,
        ],
        turn: Color::White,
        en_passant: None,
        clock: 0,
        move_number: 1,
    };

    /// Builds a position from bitboards. `clock` counts the plies since the last capture or pawn
    /// move. An en passant square on which no capture is possible is ignored.
    ///
    /// ```
    /// use antitb::{Bitboards, Color, Position};
    ///
    /// let (white, black) = (1 << 19, 1 << 4);
    /// let kings = Bitboards { white, black, kings: white | black, ..Bitboards::default() };
    /// let position = Position::new(kings, Color::White, None, 0)?;
    /// assert_eq!(position.to_string(), "8/8/8/8/8/3K4/8/4k3 w - - 0 1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn new(
        board: Bitboards,
        turn: Color,
        en_passant: Option<Square>,
        clock: u32,
    ) -> Result<Position, PositionError> {
        let by_role =
            [board.kings, board.queens, board.rooks, board.bishops, board.knights, board.pawns];
        let by_color = [board.white, board.black];
        let mut position = Position { by_color, by_role, clock, ..Position::empty(turn) };
        position.check_men()?;
        if let Some(square) = en_passant {
            position.grant_en_passant(square)?;
        }
        Ok(position)
    }

    #[inline]
    fn check_men(&self) -> Result<(), PositionError> {
        let (mut men, mut doubled) = (0, self.by_color[0] & self.by_color[1]);
        for set in self.by_role {
            doubled |= men & set;
            men |= set;
        }
        let pawns = self.role(Role::Pawn);
        let faults = [
            (doubled, "holds two men"),
            (men ^ self.occupied(), "has a colour without a role, or a role without a colour"),
            (pawns & !PAWN_SQUARES, "holds a pawn, and no pawn can stand on a back rank"),
        ];
        for (set, fault) in faults {
            if set != 0 {
                return Err(impossible(format_args!("{} {fault}", Square::first_of(set))));
            }
        }
        if men == 0 {
            return Err(impossible(format_args!("the board is empty")));
        }
        if men.count_ones() > 8 {
            for color in Color::ALL {
                for (set, limit, kind) in [(men, 16, "men"), (pawns, 8, "pawns")] {
                    let count = (set & self.side(color)).count_ones();
                    if count > limit {
                        return Err(impossible(format_args!(
                            "{color} has {count} {kind}, and a side has at most {limit}"
                        )));
                    }
                }
            }
        }
        Ok(())
    }

    fn grant_en_passant(&mut self, square: Square) -> Result<(), PositionError> {
        let (us, them) = (self.turn, !self.turn);
        let capture_is_possible = square.bit() & them.rank_mask(2) & !self.occupied() != 0
            && them.advance(square.bit()) & self.men(them, Role::Pawn) != 0
            && attacks::pawn(them, square) & self.men(us, Role::Pawn) != 0;
        if !capture_is_possible {
            return Ok(());
        }
        let origin = us.advance(square.bit());
        if origin & self.occupied() != 0 {
            return Err(impossible(format_args!(
                "no pawn has just passed {square}, because {} is occupied",
                Square::first_of(origin)
            )));
        }
        self.en_passant = Some(square);
        Ok(())
    }

    /// The side to move.
    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The plies since the last capture or pawn move.
    #[inline(always)]
    pub fn clock(&self) -> u32 {
        self.clock
    }

    /// The same position at another clock.
    #[must_use]
    pub fn with_clock(self, clock: u32) -> Position {
        Position { clock, ..self }
    }

    /// The square on which a pawn can capture en passant.
    #[inline(always)]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// The men, as bitboards.
    pub fn bitboards(&self) -> Bitboards {
        let ([white, black], [kings, queens, rooks, bishops, knights, pawns]) =
            (self.by_color, self.by_role);
        Bitboards { white, black, kings, queens, rooks, bishops, knights, pawns }
    }

    /// The man on a square.
    pub fn man_at(&self, square: Square) -> Option<(Color, Role)> {
        let color = Color::ALL.into_iter().find(|&color| self.side(color) & square.bit() != 0)?;
        Some((color, self.role_at(square)))
    }

    /// Whether a move of this position is a capture or a pawn move, and so resets the clock.
    #[inline(always)]
    pub fn is_zeroing(&self, m: Move) -> bool {
        (self.occupied() & m.to().bit()) | (self.role(Role::Pawn) & m.from().bit()) != 0
    }

    /// The position after a move, or `None` if the move is not legal here.
    ///
    /// ```
    /// let start = antitb::Position::START;
    /// let e3 = start.parse_uci("e2e3").unwrap();
    /// let next = start.play(e3).unwrap();
    /// assert_eq!(next.play(e3), None);
    /// ```
    pub fn play(&self, m: Move) -> Option<Position> {
        self.legal_moves().contains(&m).then(|| self.after(m))
    }

    /// The result for the side to move, if a side has no men or the mover has no move.
    ///
    /// ```
    /// use antitb::{Position, Rules, Wdl};
    ///
    /// let no_white_men: Position = "8/8/8/8/8/8/3k4/8 w".parse()?;
    /// assert_eq!(no_white_men.outcome(Rules::Lichess), Some(Wdl::Win));
    /// assert_eq!(Position::START.outcome(Rules::Lichess), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn outcome(&self, rules: Rules) -> Option<Wdl> {
        let (us, them) = (self.side(self.turn), self.side(!self.turn));
        if us == 0 {
            Some(Wdl::Win)
        } else if them == 0 {
            Some(Wdl::Loss)
        } else if self.has_quiet_move() || self.has_capture() {
            None
        } else {
            Some(rules.stalemate(us.count_ones(), them.count_ones()))
        }
    }
}

#[doc(hidden)]
impl Position {
    /// A board without men, to be filled with [`Position::toggle`].
    #[inline(always)]
    pub const fn empty(turn: Color) -> Position {
        Position { by_color: [0; 2], by_role: [0; 6], turn, ..Position::START }
    }

    /// Puts a man on an empty square, or takes that man off.
    #[inline(always)]
    pub fn toggle(&mut self, color: Color, role: Role, square: Square) {
        self.by_color[color as usize] ^= square.bit();
        self.by_role[role as usize] ^= square.bit();
    }

    pub fn move_number(&self) -> u32 {
        self.move_number
    }

    pub fn with_move_number(self, move_number: u32) -> Position {
        Position { move_number, ..self }
    }

    /// The role of the man on an occupied square.
    #[inline(always)]
    pub fn role_at(&self, square: Square) -> Role {
        let [_, queens, rooks, bishops, knights, pawns] = self.by_role;
        // The role's number, bit by bit: each bit is set for the roles whose numbers have it.
        let has = |set: u64| set >> square.index() & 1;
        match has(queens | bishops | pawns) | has(rooks | bishops) << 1 | has(knights | pawns) << 2
        {
            0 => Role::King,
            1 => Role::Queen,
            2 => Role::Rook,
            3 => Role::Bishop,
            4 => Role::Knight,
            _ => Role::Pawn,
        }
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> u64 {
        self.by_color[color as usize]
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> u64 {
        self.by_role[role as usize]
    }

    #[inline(always)]
    pub fn men(&self, color: Color, role: Role) -> u64 {
        self.side(color) & self.role(role)
    }

    #[inline(always)]
    pub fn occupied(&self) -> u64 {
        self.by_color[0] | self.by_color[1]
    }

    /// The same position with the colours exchanged and the board turned over.
    pub fn with_colors_swapped(&self) -> Position {
        // A rank is a byte, so reversing the bytes turns the board over.
        Position {
            by_color: [self.by_color[1].swap_bytes(), self.by_color[0].swap_bytes()],
            by_role: self.by_role.map(u64::swap_bytes),
            turn: !self.turn,
            en_passant: self.en_passant.map(|square| Square::at(square.index() ^ MIRROR_RANKS)),
            ..*self
        }
    }

    /// The position after a move that is known to be legal.
    #[inline(always)]
    pub fn after(&self, m: Move) -> Position {
        let (us, them, from, to) = (self.turn, !self.turn, m.from(), m.to());
        let role = self.role_at(from);
        let mut next = Position {
            turn: them,
            en_passant: None,
            clock: if self.is_zeroing(m) { 0 } else { self.clock.saturating_add(1) },
            move_number: self.move_number.saturating_add(us as u32),
            ..*self
        };
        let mut captured = to.bit();
        if role == Role::Pawn {
            if Some(to) == self.en_passant {
                captured = them.advance(to.bit());
            } else if from.index() ^ to.index() == DOUBLE_STEP {
                let passed = Square::at((from.index() + to.index()) / 2);
                if attacks::pawn(us, passed) & self.men(them, Role::Pawn) != 0 {
                    next.en_passant = Some(passed);
                }
            }
        }
        let vacated = !(captured | from.bit());
        // `map` would not be inlined.
        for set in &mut next.by_color {
            *set &= vacated;
        }
        for set in &mut next.by_role {
            *set &= vacated;
        }
        next.toggle(us, m.promotion().unwrap_or(role), to);
        next
    }
}

#[cold]
fn impossible(reason: fmt::Arguments<'_>) -> PositionError {
    PositionError::Impossible(reason.to_string())
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}

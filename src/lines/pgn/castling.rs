//! Rights to castle, which Giveaway has and antitb does not. They are followed only to know where no
//! verdict can be given.

use antitb_rules::{Color, Move, Position, Role, Square, attacks, squares};

/// Why a position gets no verdict.
pub const CASTLING_REMAINS: &str =
    "this is Giveaway with a right to castle, and antitb knows no castling";

/// The squares of the unmoved kings and rooks, of each side that has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Castling(u64);

impl Castling {
    /// The rights that the letters of a FEN give, as far as the men for them are there.
    pub(super) fn new(position: &Position, letters: &str) -> Castling {
        let squares = letters.chars().map(|letter| {
            let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
            let at_home = |role| position.men(color, role) & color.rank_mask(0);
            let (kings, rooks) = (at_home(Role::King), at_home(Role::Rook));
            // Subtracting 1 from the kings sets the squares left of the first, and negating them the rest.
            let side = match letter.to_ascii_lowercase() {
                'k' => kings | kings.wrapping_neg(),
                'q' => kings.wrapping_sub(1),
                file => Square::at(
                    8 * usize::from(color.relative_rank(0)) + (file as usize - 'a' as usize),
                )
                .bit(),
            };
            kings | rooks & side
        });
        Castling(squares.fold(0, |all, squares| all | squares)).in_position(position)
    }

    /// The rights in `next`, to which `m` has led.
    pub(super) fn after(self, m: Move, next: &Position) -> Castling {
        if self.any() {
            Castling(self.0 & !(m.from().bit() | m.to().bit())).in_position(next)
        } else {
            self
        }
    }

    fn in_position(self, position: &Position) -> Castling {
        let of_side = |color| {
            let [kings, rooks] =
                [Role::King, Role::Rook].map(|role| self.0 & position.men(color, role));
            if kings != 0 && rooks != 0 { kings | rooks } else { 0 }
        };
        Castling(of_side(Color::White) | of_side(Color::Black))
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// Whether the mover has a right with nothing in its way, and no capture comes first.
    pub(super) fn is_open_to_mover(self, position: &Position) -> bool {
        let [kings, rooks] =
            [Role::King, Role::Rook].map(|role| self.0 & position.men(position.turn(), role));
        let sees_king =
            |rook| attacks::of(position.turn(), Role::Rook, rook, position.occupied()) & kings != 0;
        squares(rooks).any(sees_king) && !position.has_capture()
    }

    /// The castling field of a FEN.
    pub(super) fn letters(self, position: &Position) -> String {
        let has_rook = |letter: &char| {
            Castling::new(position, &letter.to_string()).0 & self.0 & position.role(Role::Rook) != 0
        };
        if self.any() { "KQkq".chars().filter(has_rook).collect() } else { "-".into() }
    }
}

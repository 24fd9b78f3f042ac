//! A position as its table sees it: a key, in the table's colours.
//!
//! The search of a probe plays piece moves and captures on the key itself. So it never counts the men
//! to find a table, nor lists their squares again. Men are numbered as in the `roster`.

use antitb_rules::{Color, MAX_MEN, PAWN_SQUARES, Position, Square, attacks, squares};

use super::catalog::{Place, Table};
use crate::index::Key;

const EVERY_BYTE: Key = Key::from_le_bytes([1; 8]);

/// It has no en passant right.
#[derive(Clone, Copy)]
pub(super) struct Board<'a> {
    pub(super) table: &'a Table,
    pub(super) key: Key,
    pub(super) turn: Color,
    /// The squares of the side to move, and of the other.
    pub(super) us: u64,
    pub(super) them: u64,
}

/// The members of a set of men.
#[inline(always)]
pub(super) fn each(men: u8) -> impl Iterator<Item = usize> {
    squares(men.into()).map(|man| man.index() % size_of::<Key>())
}

#[inline(always)]
fn turned_over_if(swapped: bool, set: u64) -> u64 {
    std::hint::select_unpredictable(swapped, set.swap_bytes(), set)
}

impl<'a> Board<'a> {
    #[inline(always)]
    pub(super) fn new(position: &Position, place: Place<'a>) -> Board<'a> {
        Board::with_key(position, place, place.table.order.key(position, place.swapped))
    }

    #[inline(always)]
    pub(super) fn with_key(position: &Position, place: Place<'a>, key: Key) -> Board<'a> {
        let Place { table, swapped, turn } = place;
        let us = turned_over_if(swapped, position.side(position.turn()));
        let them = turned_over_if(swapped, position.side(!position.turn()));
        Board { table, key, turn, us, them }
    }

    #[inline(always)]
    pub(super) fn position(&self) -> Position {
        self.table.order.position(self.key, self.turn)
    }

    #[inline(always)]
    pub(super) fn square(&self, man: usize) -> Square {
        Square::at((self.key >> (8 * man)) as usize)
    }

    /// The man on an occupied square.
    #[inline(always)]
    fn man_on(&self, square: Square) -> usize {
        // His is the lowest byte that the XOR clears, and so the lowest that must borrow.
        let differences = self.key ^ (EVERY_BYTE * square.index() as Key);
        let borrowed = differences.wrapping_sub(EVERY_BYTE) & EVERY_BYTE << 7;
        borrowed.trailing_zeros() as usize / 8
    }

    #[inline(always)]
    pub(super) fn pieces(&self) -> u8 {
        self.table.roster.pieces(self.turn)
    }

    /// The enemies that a man would attack if nothing stood between.
    #[inline(always)]
    pub(super) fn targets(&self, man: usize) -> u64 {
        self.table.roster.reach[man].unblocked(self.square(man)) & self.them
    }

    /// The mover's men that have targets. Trying all men is quicker than a loop of uncertain length.
    #[inline(always)]
    pub(super) fn attackers(&self) -> u8 {
        let mut found = 0;
        for man in 0..MAX_MEN {
            found |= u8::from(self.targets(man) != 0) << man;
        }
        found & self.table.roster.sides[self.turn as usize]
    }

    #[inline(always)]
    pub(super) fn is_blocked(&self, man: usize, target: Square) -> bool {
        attacks::between(self.square(man))[target.index()] & (self.us | self.them) != 0
    }

    #[inline(always)]
    pub(super) fn has_capture(&self) -> bool {
        each(self.attackers())
            .any(|man| squares(self.targets(man)).any(|target| !self.is_blocked(man, target)))
    }

    #[inline(always)]
    pub(super) fn promotes(&self, man: usize, to: Square) -> bool {
        (self.table.roster.pawns >> man & 1 != 0) & (to.bit() & PAWN_SQUARES == 0)
    }

    /// Where the mover's pawns on these squares can go without a capture.
    #[inline(always)]
    pub(super) fn pushes(&self, pawns: u64) -> u64 {
        let empty = !(self.us | self.them);
        let single = self.turn.advance(pawns) & empty;
        single | self.turn.advance(single & self.turn.rank_mask(2)) & empty
    }

    #[inline(always)]
    pub(super) fn can_push(&self) -> bool {
        each(self.table.roster.pawns(self.turn))
            .any(|pawn| self.pushes(self.square(pawn).bit()) != 0)
    }

    /// The squares to which a piece can move without a capture.
    #[inline(always)]
    pub(super) fn quiet_moves(&self, piece: usize) -> u64 {
        let occupied = self.us | self.them;
        self.table.roster.reach[piece].attacks(self.square(piece), occupied) & !occupied
    }

    /// The same, and those of them after which the opponent may have a capture.
    #[inline(always)]
    pub(super) fn exposing_moves(&self, piece: usize) -> (u64, u64) {
        let (roster, others) = (&self.table.roster, self.us ^ self.square(piece).bit());
        let (moves, mut attacked) = (self.quiet_moves(piece), 0);
        for enemy in each(roster.sides[!self.turn as usize]) {
            attacked |= roster.reach[enemy].attacks(self.square(enemy), others | self.them);
        }
        (moves, if attacked & others != 0 { moves } else { moves & attacked })
    }

    /// Whether the mover, who has no capture, has a move that is no threat.
    #[inline(always)]
    pub(super) fn has_other_move(&self) -> bool {
        for piece in each(self.pieces()) {
            let (moves, exposed) = self.exposing_moves(piece);
            if moves != exposed || squares(exposed).any(|to| !self.after(piece, to).has_capture()) {
                return true;
            }
        }
        self.can_push()
    }

    /// After a man has gone to an empty square. If both sides have the same men, the table does not
    /// store this side to move.
    #[inline(always)]
    pub(super) fn after(&self, man: usize, to: Square) -> Board<'a> {
        let from = self.square(man);
        let key = self.key ^ ((from.index() ^ to.index()) as Key) << (8 * man);
        let (us, them) = (self.them, self.us ^ from.bit() ^ to.bit());
        Board { table: self.table, key, turn: !self.turn, us, them }
    }

    /// After a capture that does not promote, unless it has taken the opponent's last man.
    #[inline(always)]
    pub(super) fn after_capture(&self, man: usize, to: Square) -> Option<Board<'a>> {
        let (table, removal) = self.table.smaller[self.man_on(to)].as_ref()?;
        let Board { key, us, them, .. } = self.after(man, to);
        Some(Board {
            table,
            key: removal.apply(key),
            turn: removal.turn,
            us: turned_over_if(removal.swapped, us ^ to.bit()),
            them: turned_over_if(removal.swapped, them),
        })
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::random_position;
    use antitb_rules::{Material, Move, Rules};

    use super::*;
    use crate::format::storage::{Mapping, Storage};
    use crate::probe::catalog::Catalog;

    #[test]
    fn moves_on_a_key_are_those_of_the_position() {
        let catalog =
            Catalog::new("unused".into(), Rules::Lichess, Storage::new(Mapping::Never, 0));
        let board_of = |position: &Position| Board::new(position, catalog.place(position).unwrap());
        let parts = |board: Board<'_>| (board.position(), board.us, board.them);
        let mut rng = fastrand::Rng::with_seed(3);
        for material in
            Material::all(MAX_MEN).into_iter().flat_map(|table| [table, table.swapped()])
        {
            let board = board_of(&random_position(material, &mut rng));
            let (position, mut expected, mut found) = (board.position(), Vec::new(), Vec::new());
            assert_eq!(board.has_capture(), position.has_capture(), "{position}");
            position.for_each_capture(|m| expected.push(Move::new(m.from(), m.to(), None)));
            for man in each(board.attackers()) {
                for to in squares(board.targets(man)).filter(|&to| !board.is_blocked(man, to)) {
                    found.push(Move::new(board.square(man), to, None));
                    let next = position.after(found[found.len() - 1]);
                    if !board.promotes(man, to) {
                        let expected =
                            (next.side(next.turn()) != 0).then(|| parts(board_of(&next)));
                        assert_eq!(board.after_capture(man, to).map(parts), expected, "{position}");
                    }
                }
            }
            expected.sort();
            expected.dedup();
            found.sort();
            assert_eq!(found, expected, "{position}");
            if found.is_empty() {
                let is_threat =
                    |m: Move| !position.is_zeroing(m) && position.after(m).has_capture();
                let has_other_move = !position.moves().into_iter().all(is_threat);
                assert_eq!(board.has_other_move(), has_other_move, "{position}");
            }
        }
    }
}

//! Legal moves. Captures are compulsory, so they are looked for first.

use super::{
    Color, DOUBLE_STEP, Move, MoveList, PAWN_SQUARES, Position, Role, Square, attacks, squares,
};

impl Position {
    /// Every legal move. There is none once the game is over.
    ///
    /// ```
    /// let must_capture: antitb::Position = "8/8/8/8/8/8/3K4/4k3 b".parse()?;
    /// assert_eq!(format!("{:?}", must_capture.moves()), "[e1d2]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn moves(&self) -> Vec<Move> {
        self.legal_moves().to_vec()
    }

    /// The legal move that `uci` names, such as `a7a8k`.
    pub fn parse_uci(&self, uci: &str) -> Option<Move> {
        let (from, to) = (Square::from_name(uci.get(..2)?)?, Square::from_name(uci.get(2..4)?)?);
        let promotion = match uci.as_bytes()[4..] {
            [] => None,
            [letter] => Some(Role::from_letter(letter.into())?),
            _ => return None,
        };
        Some(Move::new(from, to, promotion)).filter(|m| self.legal_moves().contains(m))
    }

    /// The squares that `color` attacks, were the board's men on `occupied`.
    #[inline(always)]
    pub(crate) fn attacked_by(&self, color: Color, occupied: u64) -> u64 {
        let mut attacked = attacks::pawns(color, self.men(color, Role::Pawn));
        self.for_each_piece(color, occupied, |_, reach| attacked |= reach);
        attacked
    }

    /// Visits each piece of `color` with the squares that it attacks; a queen is visited twice.
    #[inline(always)]
    pub(crate) fn for_each_piece(
        &self,
        color: Color,
        occupied: u64,
        mut visit: impl FnMut(Square, u64),
    ) {
        let queens = self.men(color, Role::Queen);
        for from in squares(self.men(color, Role::Knight)) {
            visit(from, attacks::knight(from));
        }
        for from in squares(self.men(color, Role::Bishop) | queens) {
            visit(from, attacks::bishop(from, occupied));
        }
        for from in squares(self.men(color, Role::Rook) | queens) {
            visit(from, attacks::rook(from, occupied));
        }
        for from in squares(self.men(color, Role::King)) {
            visit(from, attacks::king(from));
        }
    }

    #[inline(always)]
    fn for_each_piece_move(&self, targets: u64, mut visit: impl FnMut(Move)) {
        self.for_each_piece(self.turn(), self.occupied(), |from, reach| {
            for to in squares(reach & targets) {
                visit(Move::new(from, to, None));
            }
        });
    }
}

#[doc(hidden)]
impl Position {
    #[inline]
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.list_moves(&mut moves);
        moves
    }

    /// Replaces the contents of `moves` with the legal moves.
    #[inline(always)]
    pub fn list_moves(&self, moves: &mut MoveList) {
        moves.clear();
        self.for_each_capture(|m| moves.push(m));
        if moves.is_empty() && self.side(!self.turn()) != 0 {
            self.for_each_piece_move(!self.occupied(), |m| moves.push(m));
            self.for_each_pawn_push(|m| moves.push(m));
        }
    }

    /// The mover's capture, if it has exactly one.
    #[inline(always)]
    pub fn only_capture(&self) -> Option<Move> {
        let (mut count, mut last) = (0, None);
        self.for_each_capture(|m| (count, last) = (count + 1, Some(m)));
        last.filter(|_| count == 1)
    }

    #[inline(always)]
    pub fn has_capture(&self) -> bool {
        self.en_passant().is_some()
            || self.attacked_by(self.turn(), self.occupied()) & self.side(!self.turn()) != 0
    }

    /// Whether the mover could move, were captures not compulsory.
    #[inline(always)]
    pub fn has_quiet_move(&self) -> bool {
        let (us, empty) = (self.turn(), !self.occupied());
        let pieces = self.side(us) & !self.role(Role::Pawn);
        us.advance(self.men(us, Role::Pawn)) & empty != 0
            || squares(pieces)
                .any(|from| attacks::of(us, self.role_at(from), from, !empty) & empty != 0)
    }

    #[inline(always)]
    pub fn for_each_capture(&self, mut visit: impl FnMut(Move)) {
        let us = self.turn();
        let victims = self.side(!us);
        self.for_each_piece_move(victims, &mut visit);
        let pawns = self.men(us, Role::Pawn);
        let targets = victims | self.en_passant().map_or(0, Square::bit);
        for to in squares(attacks::pawns(us, pawns) & targets) {
            for from in squares(attacks::pawn(!us, to) & pawns) {
                visit_pawn_move(from, to, &mut visit);
            }
        }
    }

    /// Visits the pawn moves that capture nothing, legal or not.
    #[inline(always)]
    pub fn for_each_pawn_push(&self, mut visit: impl FnMut(Move)) {
        let (us, empty) = (self.turn(), !self.occupied());
        let single = us.advance(self.men(us, Role::Pawn)) & empty;
        for to in squares(single) {
            visit_pawn_move(Square::first_of((!us).advance(to.bit())), to, &mut visit);
        }
        for to in squares(us.advance(single & us.rank_mask(2)) & empty) {
            visit(Move::new(Square::at(to.index() ^ DOUBLE_STEP), to, None));
        }
    }
}

#[inline(always)]
fn visit_pawn_move(from: Square, to: Square, visit: &mut impl FnMut(Move)) {
    if to.bit() & PAWN_SQUARES != 0 {
        visit(Move::new(from, to, None));
    } else {
        for role in Role::PIECES {
            visit(Move::new(from, to, Some(role)));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shakmaty::fen::Fen;
    use shakmaty::variant::Antichess;
    use shakmaty::{CastlingMode, EnPassantMode, Position as _};

    use super::*;
    use crate::Rules;
    use crate::testing::{games, seeded};

    fn perft(position: &Position, depth: u32) -> usize {
        let moves = position.legal_moves();
        if depth == 1 {
            return moves.len();
        }
        moves.iter().map(|&m| perft(&position.after(m), depth - 1)).sum()
    }

    #[test]
    fn perft_from_the_start_gives_the_known_counts() {
        let counts: Vec<_> = (1..=6).map(|depth| perft(&Position::START, depth)).collect();
        assert_eq!(counts, [20, 400, 8_067, 153_299, 2_732_672, 46_264_162]);
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn random_games_match_shakmaty_move_for_move(game in games()) {
            let name = |m: &shakmaty::Move| m.to_uci(CastlingMode::Standard).to_string();
            let (mut theirs, mut played) = (Antichess::default(), game.moves.iter());
            for ours in game.positions() {
                let fen = Fen::from_position(&theirs, EnPassantMode::Legal).to_string();
                prop_assert_eq!((&ours.to_string(), fen.parse()), (&fen, Ok(ours)));
                let legal = theirs.legal_moves();
                let mut expected: Vec<_> = legal.iter().map(name).collect();
                let mut found: Vec<_> = ours.moves().iter().map(Move::to_string).collect();
                expected.sort();
                found.sort();
                prop_assert_eq!(found, expected);
                let only = legal.first().filter(|m| legal.len() == 1 && m.is_capture());
                prop_assert_eq!(ours.only_capture().map(|m| m.to_string()), only.map(name));
                prop_assert_eq!(ours.outcome(Rules::Lichess).is_some(), legal.is_empty());
                let Some(uci) = played.next().map(Move::to_string) else { break };
                theirs.play_unchecked(*legal.iter().find(|m| name(m) == uci).unwrap());
            }
        }
    }
}

//! Legal moves. Captures are compulsory, so they are looked for first.

use super::{Color, Move, MoveList, PAWN_SQUARES, Position, Role, Square, attacks, squares};

impl Position {
    /// Every legal move. There is none once the game is over.
    pub fn moves(&self) -> Vec<Move> {
        self.legal_moves().to_vec()
    }

    /// The legal move that `uci` names, such as `a7a8k`.
    pub fn parse_uci(&self, uci: &str) -> Option<Move> {
        self.legal_moves().into_iter().find(|m| m.to_string().eq_ignore_ascii_case(uci))
    }

    #[inline]
    pub(crate) fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.list_moves(&mut moves);
        moves
    }

    /// Replaces the contents of `moves` with the legal moves.
    #[inline(always)]
    pub(crate) fn list_moves(&self, moves: &mut MoveList) {
        moves.clear();
        self.for_each_capture(|m| moves.push(m));
        if moves.is_empty() && self.side(!self.turn()) != 0 {
            self.for_each_piece_move(!self.occupied(), |m| moves.push(m));
            self.for_each_pawn_push(|m| moves.push(m));
        }
    }

    /// The mover's capture, if it has exactly one.
    #[inline(always)]
    pub(crate) fn only_capture(&self) -> Option<Move> {
        let (mut count, mut last) = (0, None);
        self.for_each_capture(|m| (count, last) = (count + 1, Some(m)));
        last.filter(|_| count == 1)
    }

    /// The squares that `color` attacks, were the board's men on `occupied`.
    #[inline(always)]
    pub(crate) fn attacked_by(&self, color: Color, occupied: u64) -> u64 {
        let mut attacked = attacks::pawns(color, self.men(color, Role::Pawn));
        self.for_each_piece(color, occupied, |_, reach| attacked |= reach);
        attacked
    }

    #[inline(always)]
    pub(crate) fn has_capture(&self) -> bool {
        self.en_passant().is_some()
            || self.attacked_by(self.turn(), self.occupied()) & self.side(!self.turn()) != 0
    }

    /// Whether the mover could move, were captures not compulsory.
    #[inline(always)]
    pub(crate) fn has_quiet_move(&self) -> bool {
        let (us, empty) = (self.turn(), !self.occupied());
        let pieces = self.side(us) & !self.role(Role::Pawn);
        us.advance(self.men(us, Role::Pawn)) & empty != 0
            || squares(pieces)
                .any(|from| attacks::of(us, self.role_at(from), from, !empty) & empty != 0)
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
    pub(crate) fn for_each_capture(&self, mut visit: impl FnMut(Move)) {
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

    #[inline(always)]
    fn for_each_piece_move(&self, targets: u64, mut visit: impl FnMut(Move)) {
        self.for_each_piece(self.turn(), self.occupied(), |from, reach| {
            for to in squares(reach & targets) {
                visit(Move::new(from, to, None));
            }
        });
    }

    /// Visits the pawn moves that capture nothing, legal or not.
    #[inline(always)]
    pub(crate) fn for_each_pawn_push(&self, mut visit: impl FnMut(Move)) {
        let (us, empty) = (self.turn(), !self.occupied());
        let single = us.advance(self.men(us, Role::Pawn)) & empty;
        for to in squares(single) {
            visit_pawn_move(Square::first_of((!us).advance(to.bit())), to, &mut visit);
        }
        for to in squares(us.advance(single & us.rank_mask(2)) & empty) {
            visit(Move::new(Square::at(to.index() ^ 16), to, None));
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
    use shakmaty::{CastlingMode, EnPassantMode, Position as _, fen::Fen, variant::Antichess};

    use super::*;
    use crate::Rules;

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

    #[test]
    fn random_games_match_shakmaty_move_for_move() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..1500 {
            let (mut ours, mut theirs) = (Position::START, Antichess::default());
            for _ in 0..200 {
                let fen = Fen::from_position(&theirs, EnPassantMode::Legal).to_string();
                assert_eq!(ours.to_string(), fen);
                assert_eq!(fen.parse(), Ok(ours));
                let legal = theirs.legal_moves();
                let name = |m: &shakmaty::Move| m.to_uci(CastlingMode::Standard).to_string();
                let mut expected: Vec<_> = legal.iter().map(name).collect();
                let mut found: Vec<_> = ours.moves().iter().map(Move::to_string).collect();
                expected.sort();
                found.sort();
                assert_eq!(found, expected, "{fen}");
                let only = legal.first().filter(|m| legal.len() == 1 && m.is_capture());
                assert_eq!(ours.only_capture().map(|m| m.to_string()), only.map(name), "{fen}");
                assert_eq!(ours.outcome(Rules::Lichess).is_some(), legal.is_empty(), "{fen}");
                let Some(m) = rng.choice(&legal) else { break };
                ours = ours.after(ours.parse_uci(&name(m)).unwrap());
                theirs.play_unchecked(*m);
            }
        }
    }
}

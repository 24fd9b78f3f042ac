//! The result of one position: a short search for what files leave out, then a look-up.
//!
//! This is `planes::threats` for a single position, and the two must agree exactly.

use antitb_rules::{Move, Position, Role, Square, Wdl, squares};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use super::board::{Board, each};
use super::cache::Cache;
use super::catalog::{Catalog, Probed};
use super::recent::{Entry, Identity, Recent};
use crate::format::Kind;

/// Smaller tables are soon unpacked, and are then quicker than a recent result.
const LEAST_REMEMBERED_MEN: u32 = 4;

/// What the threats of a position without captures come to.
pub(super) struct Threats {
    /// The best of them, if there is any. The search stops at a win.
    pub(super) best: Option<Wdl>,
    /// Whether some piece has another move.
    has_other_piece_move: bool,
}

/// All that a probe needs.
pub(super) struct Prober {
    pub(super) catalog: Catalog,
    /// The budget that the cache and the recent results share.
    pub(super) memory: usize,
    pub(super) cache: Cache,
    recent: Recent,
    pub(super) simd: Simd,
}

impl Prober {
    pub(super) fn new(catalog: Catalog, memory: usize) -> Prober {
        let (simd, recent) = (Simd::detect(), Recent::within(memory));
        Prober { catalog, memory, cache: Cache::new(memory - recent.bytes(), simd), recent, simd }
    }

    /// The result at clock 0.
    #[inline]
    pub(super) fn probe(&self, position: &Position) -> Probed<Wdl> {
        kernel!(self.simd, look_up, || {
            let (place, key) = match self.catalog.known_place(position) {
                Some(place) if position.en_passant().is_none() => {
                    (place, place.table.order.key(position, place.swapped))
                }
                _ => return self.probe_unusual(position),
            };
            match place.table.grids[place.turn as usize].get() {
                Some(grid) => Ok(grid.wdl_of_key(key)),
                None => self.recall_or_search(Board::with_key(position, place, key)),
            }
        })
    }

    /// For a finished game, a right to capture en passant, the first probe of a table, or the most men.
    #[inline(never)]
    fn probe_unusual(&self, position: &Position) -> Probed<Wdl> {
        if position.side(position.turn()) == 0 {
            return Ok(Wdl::Win);
        } else if position.side(!position.turn()) == 0 {
            return Ok(Wdl::Loss);
        }
        let place = self.catalog.place(position)?;
        if position.en_passant().is_some() {
            place.table.reader(Kind::Wdl)?;
            return self.best_of(position, position.legal_moves());
        }
        self.result(Board::new(position, place))
    }

    /// The result of a board with a side to move that its table stores.
    #[inline(always)]
    pub(super) fn result(&self, board: Board<'_>) -> Probed<Wdl> {
        match board.table.grids[board.turn as usize].get() {
            Some(grid) => Ok(grid.wdl_of_key(board.key)),
            None => self.recall_or_search(board),
        }
    }

    #[inline(always)]
    fn recall_or_search(&self, board: Board<'_>) -> Probed<Wdl> {
        // Taken apart, the board stays in registers unless it comes to a search.
        let Board { table, key, turn, us, them } = board;
        let identity = Identity::new(table.tag, key, turn);
        let entry = if (us | them).count_ones() < LEAST_REMEMBERED_MEN {
            None
        } else {
            self.recent.entry(identity)
        };
        if let Some(wdl) = entry.and_then(Entry::get) {
            return Ok(wdl);
        }
        let board = &Board { table, key, turn, us, them };
        kernel!(self.simd, search_file, || {
            if board.table.heat.note(identity) {
                self.cache.offer(&self.catalog, board.table);
            }
            let wdl = self.search(board)?;
            entry.inspect(|entry| entry.set(wdl));
            Ok(wdl)
        })
    }

    #[inline(always)]
    fn search(&self, board: &Board<'_>) -> Probed<Wdl> {
        let reader = board.table.reader(Kind::Wdl)?;
        if let Some(wdl) = self.best_capture(board, Wdl::Win)? {
            return Ok(wdl);
        }
        let Threats { best, has_other_piece_move } = self.threats(board)?;
        if best == Some(Wdl::Win) || !(has_other_piece_move || board.can_push()) {
            let (own, other) = (board.us.count_ones(), board.them.count_ones());
            return Ok(best.unwrap_or(self.catalog.rules.stalemate(own, other)));
        }
        if has_bare_pawns_short_of_promotion(board) {
            return self.best_push(board);
        }
        reader.lookup(board.key, board.turn, best >= Some(Wdl::Draw), |symbol| {
            Wdl::ALL.get(usize::from(symbol)).copied()
        })
    }

    /// The best capture, if there is one, or the first that is as good as `enough`.
    #[inline(always)]
    fn best_capture(&self, board: &Board<'_>, enough: Wdl) -> Probed<Option<Wdl>> {
        let mut best = None;
        for man in each(board.attackers()) {
            for to in squares(board.targets(man)) {
                if board.is_blocked(man, to) {
                    continue;
                }
                best = best.max(Some(match board.after_capture(man, to) {
                    None => return Ok(Some(Wdl::Loss)),
                    Some(_) if board.promotes(man, to) => self.best_promotion(*board, man, to)?,
                    Some(next) => -self.result(next)?,
                }));
                if best >= Some(enough) {
                    return Ok(best);
                }
            }
        }
        Ok(best)
    }

    #[inline(always)]
    pub(super) fn threats(&self, board: &Board<'_>) -> Probed<Threats> {
        let mut found = Threats { best: None, has_other_piece_move: false };
        for piece in each(board.pieces()) {
            let (moves, exposed) = board.exposing_moves(piece);
            found.has_other_piece_move |= moves != exposed;
            for to in squares(exposed) {
                let enough = found.best.map_or(Wdl::Win, |best| -best);
                match self.best_capture(&board.after(piece, to), enough)? {
                    Some(reply) => found.best = found.best.max(Some(-reply)),
                    None => found.has_other_piece_move = true,
                }
                if found.best == Some(Wdl::Win) {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    #[inline(never)]
    fn best_promotion(&self, board: Board<'_>, pawn: usize, to: Square) -> Probed<Wdl> {
        let promotions = Role::PIECES.map(|role| Move::new(board.square(pawn), to, Some(role)));
        self.best_of(&board.position(), promotions)
    }

    /// The best pawn move that captures nothing, or a loss if there is none.
    pub(super) fn best_push(&self, board: &Board<'_>) -> Probed<Wdl> {
        kernel!(self.simd, push, || {
            let (roster, mut best) = (&board.table.roster, Wdl::Loss);
            let may_be_passed = roster.pawns(!board.turn) != 0;
            for pawn in each(roster.pawns(board.turn)) {
                let from = board.square(pawn);
                for to in squares(board.pushes(from.bit())) {
                    best = best.max(if board.promotes(pawn, to) {
                        self.best_promotion(*board, pawn, to)?
                    } else if may_be_passed && from.rank().abs_diff(to.rank()) == 2 {
                        self.best_of(&board.position(), [Move::new(from, to, None)])?
                    } else {
                        -self.result(self.as_stored(board.after(pawn, to))?)?
                    });
                    if best == Wdl::Win {
                        return Ok(best);
                    }
                }
            }
            Ok(best)
        })
    }

    /// With the same men on both sides, a table stores only White to move.
    #[inline(always)]
    pub(super) fn as_stored<'a>(&'a self, board: Board<'a>) -> Probed<Board<'a>> {
        if !board.table.roster.is_symmetric {
            return Ok(board);
        }
        let position = &board.position();
        Ok(Board::new(position, self.catalog.place(position)?))
    }

    /// The best of some moves that a board can't play: those that promote or touch en passant.
    #[inline(never)]
    fn best_of(&self, position: &Position, moves: impl IntoIterator<Item = Move>) -> Probed<Wdl> {
        let mut best = Wdl::Loss;
        for m in moves {
            best = best.max(-self.probe(&position.after(m))?);
            if best == Wdl::Win {
                break;
            }
        }
        Ok(best)
    }
}

/// Whether the mover has only pawns, none on its seventh rank, and the opponent has a piece.
#[inline(always)]
fn has_bare_pawns_short_of_promotion(board: &Board<'_>) -> bool {
    board.pieces() == 0
        && board.us & board.turn.rank_mask(6) == 0
        && board.table.roster.pieces(!board.turn) != 0
}

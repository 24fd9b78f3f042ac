//! The exact distance. Files store it only for losses; a win looks one move ahead.

use antitb_rules::{Position, Value, Wdl, squares};
use antitb_support::kernel;

use super::board::{Board, each};
use super::catalog::Probed;
use super::search::Prober;
use crate::format::Kind;

impl Prober {
    /// The distance of a game that is not over.
    pub(super) fn distance(&self, position: &Position) -> Probed<i32> {
        kernel!(self.simd, distance, || {
            let place = self.catalog.place(position)?;
            place.table.reader(Kind::Dtz)?;
            if position.en_passant().is_some() {
                return Ok(self.probe(position)?.zeroing_dtz());
            }
            let board = &Board::new(position, place);
            let wdl = self.result(*board)?;
            if wdl == Wdl::Draw || board.has_capture() {
                Ok(wdl.zeroing_dtz())
            } else if wdl < Wdl::Draw {
                losing_distance(board, wdl)
            } else if self.best_push(board)? == wdl {
                Ok(wdl.zeroing_dtz())
            } else {
                self.distance_by_piece_moves(board, wdl)
            }
        })
    }

    /// The distance of a win that no capture or pawn move keeps.
    #[inline(always)]
    fn distance_by_piece_moves(&self, board: &Board<'_>, wdl: Wdl) -> Probed<i32> {
        // Short of a stalemate that wins, nothing is quicker than a winning threat.
        let stalemate_wins =
            self.catalog.rules.stalemate(board.them.count_ones(), board.us.count_ones())
                == Wdl::Loss;
        let least = if stalemate_wins { 1 } else { 2 };
        if wdl == Wdl::Win && !stalemate_wins && self.threats(board)?.best == Some(Wdl::Win) {
            return Ok(least);
        }
        let mut best = i32::MAX;
        'moves: for piece in each(board.pieces()) {
            for to in squares(board.quiet_moves(piece)) {
                let next = self.as_stored(board.after(piece, to))?;
                let reply = self.result(next)?;
                if reply >= Wdl::Draw {
                    continue;
                }
                let dtz = if next.has_capture() {
                    reply.zeroing_dtz()
                } else if each(next.pieces()).any(|piece| next.quiet_moves(piece) != 0)
                    || next.can_push()
                {
                    losing_distance(&next, reply)?
                } else {
                    0
                };
                best = best.min(1 - dtz);
                if best == least {
                    break 'moves;
                }
            }
        }
        if best == i32::MAX || Value::from_dtz(best).wdl != wdl {
            return Err(board.table.files[0]
                .damaged("a win in it has no move that keeps its value")
                .into());
        }
        Ok(best)
    }
}

/// The distance of a lost position that has a move but no capture.
#[inline(always)]
fn losing_distance(board: &Board<'_>, wdl: Wdl) -> Probed<i32> {
    if board.pieces() == 0 {
        return Ok(wdl.zeroing_dtz());
    } else if !board.has_other_move() {
        return Ok(wdl.zeroing_dtz() - 1);
    }
    board.table.reader(Kind::Dtz)?.lookup(board.key, board.turn, wdl == Wdl::BlessedLoss, |plies| {
        Some(-i32::from(plies)).filter(|&dtz| Value::from_dtz(dtz).wdl == wdl)
    })
}

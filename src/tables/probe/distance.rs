//! The exact distance. Files store it only for losses; a win looks one move ahead.

use antitb_rules::{Move, Position, Value, Wdl, squares};
use antitb_support::kernel;

use super::catalog::{Place, Probed};
use super::search::{Prober, exposing_moves, has_other_move, pieces};
use crate::format::Kind;

impl Prober {
    /// The distance of a game that is not over.
    pub(super) fn distance(&self, position: &Position) -> Probed<i32> {
        let place = self.catalog.place(position)?;
        place.table.reader(Kind::Dtz)?;
        let wdl = self.probe(position)?;
        kernel!(self.simd, distance, || {
            if wdl == Wdl::Draw || position.has_capture() {
                Ok(wdl.zeroing_dtz())
            } else if wdl < Wdl::Draw {
                losing_distance(position, place, wdl)
            } else {
                self.winning_distance(position, place, wdl)
            }
        },)
    }

    #[inline(always)]
    fn winning_distance(&self, position: &Position, place: Place<'_>, wdl: Wdl) -> Probed<i32> {
        let mut pushed = Ok(false);
        position.for_each_pawn_push(|m| {
            if matches!(pushed, Ok(false)) {
                pushed = self.probe(&position.after(m)).map(|reply| -reply == wdl);
            }
        });
        if pushed? {
            return Ok(wdl.zeroing_dtz());
        }
        // Short of a stalemate that wins, nothing is quicker than a winning threat.
        let (us, them) = (position.side(position.turn()), position.side(!position.turn()));
        let stalemate_wins =
            self.catalog.rules.stalemate(them.count_ones(), us.count_ones()) == Wdl::Loss;
        let least = if stalemate_wins { 1 } else { 2 };
        if wdl == Wdl::Win && !stalemate_wins && self.threats(position)?.best == Some(Wdl::Win) {
            return Ok(least);
        }
        let mut best = i32::MAX;
        'moves: for from in pieces(position) {
            for to in squares(exposing_moves(position, from).0) {
                let next = position.after(Move::new(from, to, None));
                let reply = self.probe(&next)?;
                if reply >= Wdl::Draw {
                    continue;
                }
                let dtz = if next.has_capture() {
                    reply.zeroing_dtz()
                } else if next.has_quiet_move() {
                    losing_distance(&next, self.catalog.place(&next)?, reply)?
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
            return Err(place.table.files[0]
                .damaged("a win in it has no move that keeps its value")
                .into());
        }
        Ok(best)
    }
}

/// The distance of a lost position that has a move but no capture.
#[inline(always)]
fn losing_distance(position: &Position, place: Place<'_>, wdl: Wdl) -> Probed<i32> {
    if pieces(position).next().is_none() {
        return Ok(wdl.zeroing_dtz());
    } else if !has_other_move(position) {
        return Ok(wdl.zeroing_dtz() - 1);
    }
    let reader = place.table.reader(Kind::Dtz)?;
    let key = reader.order().key(position, place.swapped);
    reader.lookup(key, place.turn, wdl == Wdl::BlessedLoss, |plies| {
        Some(-i32::from(plies)).filter(|&dtz| Value::from_dtz(dtz).wdl == wdl)
    })
}

//! The result of one position: a short search for what files leave out, then a look-up.
//!
//! This is `planes::threats` for a single position, and the two must agree exactly.

use antitb_rules::{Move, PAWN_SQUARES, Position, Role, Square, Wdl, attacks, squares};
use antitb_support::kernel;
use antitb_support::simd::Simd;

use super::cache::Cache;
use super::catalog::{Catalog, Place, Probed};
use crate::format::Kind;

/// What the threats of a position without captures come to.
pub(super) struct Threats {
    /// The best of them, if there is any. The search stops at a win.
    pub(super) best: Option<Wdl>,
    /// Whether there is some other move.
    pub(super) has_other_move: bool,
}

/// All that a probe needs.
pub(super) struct Prober {
    pub(super) catalog: Catalog,
    pub(super) cache: Cache,
    pub(super) simd: Simd,
}

impl Prober {
    pub(super) fn new(catalog: Catalog, memory: usize) -> Prober {
        let simd = Simd::detect();
        Prober { catalog, cache: Cache::new(memory, simd), simd }
    }

    /// The result at clock 0.
    #[inline]
    pub(super) fn probe(&self, position: &Position) -> Probed<Wdl> {
        kernel!(self.simd, look_up, || self.probe_inline(position),)
    }

    #[inline(always)]
    fn probe_inline(&self, position: &Position) -> Probed<Wdl> {
        if position.side(position.turn()) == 0 {
            return Ok(Wdl::Win);
        } else if position.side(!position.turn()) == 0 {
            return Ok(Wdl::Loss);
        }
        self.probe_ongoing(position)
    }

    /// The result where both sides have men.
    #[inline(always)]
    fn probe_ongoing(&self, position: &Position) -> Probed<Wdl> {
        let place = self.catalog.place(position)?;
        match place.table.grids[place.turn as usize].get() {
            Some(grid) if position.en_passant().is_none() => Ok(grid.wdl(position, place.swapped)),
            _ => self.search(position, place),
        }
    }

    #[inline(never)]
    fn search(&self, position: &Position, place: Place<'_>) -> Probed<Wdl> {
        kernel!(self.simd, search_file, || {
            let reader = place.table.reader(Kind::Wdl)?;
            if place.table.heat.note(position) {
                self.cache.offer(&self.catalog, place.table);
            }
            if let Some(wdl) = self.best_capture(position, Wdl::Win)? {
                return Ok(wdl);
            }
            let Threats { best, has_other_move } = self.threats(position)?;
            if best == Some(Wdl::Win) || !has_other_move {
                let [own, other] = [position.turn(), !position.turn()]
                    .map(|side| position.side(side).count_ones());
                return Ok(best.unwrap_or(self.catalog.rules.stalemate(own, other)));
            }
            if has_bare_pawns_short_of_promotion(position) {
                return self.best_push(position);
            }
            let key = reader.order().key(position, place.swapped);
            reader.lookup(key, place.turn, best >= Some(Wdl::Draw), |symbol| {
                Wdl::ALL.get(usize::from(symbol)).copied()
            })
        },)
    }

    /// The best capture, if there is one, or the first that is as good as `enough`.
    #[inline(always)]
    fn best_capture(&self, position: &Position, enough: Wdl) -> Probed<Option<Wdl>> {
        let (us, mut best) = (position.turn(), None);
        for from in squares(position.side(us)) {
            let role = position.role_at(from);
            let passed =
                position.en_passant().filter(|_| role == Role::Pawn).map_or(0, Square::bit);
            let reach = attacks::of_any(us, role, from, position.occupied());
            for to in squares(reach & (position.side(!us) | passed)) {
                if position.side(!us).is_power_of_two() {
                    return Ok(Some(Wdl::Loss));
                }
                let promotes = (role == Role::Pawn) & (to.bit() & PAWN_SQUARES == 0);
                for becomes in &Role::PIECES[..if promotes { 5 } else { 1 }] {
                    let next = position.after(Move::new(from, to, promotes.then_some(*becomes)));
                    best = best.max(Some(-self.probe_ongoing(&next)?));
                    if best >= Some(enough) {
                        return Ok(best);
                    }
                }
            }
        }
        Ok(best)
    }

    fn best_push(&self, position: &Position) -> Probed<Wdl> {
        let mut best = Ok(Wdl::Loss);
        position.for_each_pawn_push(|m| {
            if let Ok(so_far) = best
                && so_far < Wdl::Win
            {
                best = self.probe(&position.after(m)).map(|reply| so_far.max(-reply));
            }
        });
        best
    }

    #[inline(always)]
    pub(super) fn threats(&self, position: &Position) -> Probed<Threats> {
        let mut found = Threats { best: None, has_other_move: can_push(position) };
        for from in pieces(position) {
            let (moves, exposed) = exposing_moves(position, from);
            found.has_other_move |= moves != exposed;
            for to in squares(exposed) {
                let enough = found.best.map_or(Wdl::Win, |best| -best);
                match self.best_capture(&position.after(Move::new(from, to, None)), enough)? {
                    Some(reply) => found.best = found.best.max(Some(-reply)),
                    None => found.has_other_move = true,
                }
                if found.best == Some(Wdl::Win) {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }
}

/// The squares of the mover's pieces.
#[inline(always)]
pub(super) fn pieces(position: &Position) -> impl Iterator<Item = Square> {
    squares(position.side(position.turn()) & !position.role(Role::Pawn))
}

/// Whether the mover has only pawns, none on its seventh rank, and the opponent has a piece.
#[inline(always)]
fn has_bare_pawns_short_of_promotion(position: &Position) -> bool {
    let (us, pawns) = (position.turn(), position.role(Role::Pawn));
    position.side(us) & (!pawns | us.rank_mask(6)) == 0 && position.side(!us) & !pawns != 0
}

#[inline(always)]
fn can_push(position: &Position) -> bool {
    let us = position.turn();
    us.advance(position.men(us, Role::Pawn)) & !position.occupied() != 0
}

/// The quiet moves of the piece on `from`, and those of them after which the opponent may have a
/// capture.
#[inline(always)]
pub(super) fn exposing_moves(position: &Position, from: Square) -> (u64, u64) {
    let (us, occupied) = (position.turn(), position.occupied());
    let moves = attacks::of_any(us, position.role_at(from), from, occupied) & !occupied;
    let mut attacked = 0;
    for enemy in squares(position.side(!us)) {
        attacked |= attacks::of_any(!us, position.role_at(enemy), enemy, occupied ^ from.bit());
    }
    let another_is_attacked = attacked & (position.side(us) ^ from.bit()) != 0;
    (moves, if another_is_attacked { moves } else { moves & attacked })
}

/// Whether a position without captures has a move that is no threat.
#[inline(always)]
pub(super) fn has_other_move(position: &Position) -> bool {
    can_push(position)
        || pieces(position).any(|from| {
            let (moves, exposed) = exposing_moves(position, from);
            moves != exposed
                || squares(exposed)
                    .any(|to| !position.after(Move::new(from, to, None)).has_capture())
        })
}

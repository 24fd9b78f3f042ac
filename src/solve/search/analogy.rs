//! Learning within a search. Positions in which the winner's men stand alike, and the defender has as
//! many, mostly fall to the same moves, and the network errs on them in the same way.

use std::hash::BuildHasher;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_proof::KeyMap;
use antitb_rules::{Color, Move, Position, Role};

use super::words::Words;
use crate::constants::Constants;
use crate::math::exp;

/// They fit in a processor's second cache, and more gain nothing.
const SLOTS: usize = 1 << 15;

#[derive(Clone, Copy, Default)]
pub(super) struct Analogy {
    /// By how much the logarithm of the proof's size has exceeded its guess.
    error: f32,
    /// The winner's best move.
    best: Option<Move>,
}

impl Analogy {
    #[inline(always)]
    pub(super) fn taught(
        self,
        constants: &Constants,
        error: f32,
        is_solved: bool,
        best: Option<Move>,
    ) -> Analogy {
        let weight = if is_solved { constants.solved_lesson } else { constants.open_lesson };
        // The error of a position that is not won at all is infinite.
        let error = self.error + weight * (error.clamp(-8.0, 4.0) - self.error);
        Analogy { error, best: best.or(self.best) }
    }

    /// Corrects the guess at the size of the winner's proof, and gives its best move a larger share.
    #[inline(always)]
    pub(super) fn correct(
        self,
        constants: &Constants,
        size: &mut f32,
        moves: &[Move],
        shares: &mut [f32],
    ) {
        *size = (*size * exp(constants.likeness * self.error)).max(2.0);
        if let Some(at) = self.best.and_then(|best| moves.iter().position(|&mv| mv == best)) {
            shares.iter_mut().for_each(|share| *share *= 1.0 - constants.analogy_share);
            shares[at] += constants.analogy_share;
        }
    }
}

/// A word has 16 bits of a hash, the move, and the error.
pub(super) struct Analogies(Words);

/// Where the analogy of a position is kept.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    word: &'a AtomicU64,
    check: u16,
}

impl Analogies {
    pub(super) fn new() -> io::Result<Analogies> {
        Words::new(SLOTS).map(Analogies)
    }

    #[inline(always)]
    pub(super) fn slot(&self, position: &Position, winner: Color) -> Slot<'_> {
        let defenders = u64::from(position.side(!winner).count_ones());
        let rest = 4 * defenders + 2 * position.turn() as u64 + u64::from(position.has_capture());
        let likeness = (position.side(winner), position.men(winner, Role::Pawn), rest);
        let hash = KeyMap::<(), ()>::default().hasher().hash_one(likeness);
        Slot { word: &self.0[(hash >> 32) as usize % SLOTS], check: hash as u16 }
    }
}

impl Slot<'_> {
    #[inline(always)]
    pub(super) fn get(self) -> Analogy {
        let word = self.word.load(Relaxed);
        let word = if word as u16 == self.check { word } else { 0 };
        let best = Some((word >> 16) as u16).filter(|&bits| bits != 0).map(Move::from_bits);
        Analogy { error: f32::from_bits((word >> 32) as u32), best }
    }

    #[inline(always)]
    pub(super) fn set(self, Analogy { error, best }: Analogy) {
        let (error, best) = (u64::from(error.to_bits()), u64::from(best.map_or(0, Move::to_bits)));
        self.word.store(error << 32 | best << 16 | u64::from(self.check), Relaxed);
    }
}

//! Finding a position in a proof.

use std::cmp::Reverse;
use std::sync::PoisonError;

use antitb_rules::{Color, Move, Position};

use super::remaining::Remaining;
use super::{Proof, cache};
use crate::format::index::landmark_hash;
use crate::{Found, Positions, ProofError};

impl Proof {
    /// The side that the proof shows to win, at the position's clock.
    pub fn winner(&self, position: &Position) -> Option<Color> {
        self.find(position).map(|found| found.strategy.winner)
    }

    /// The move with which the side to move wins, at the position's clock. There is none where the
    /// proof hands over to a table. Following these moves never repeats a position.
    pub fn winning_move(&self, position: &Position) -> Option<Move> {
        self.find(position)?.winning_move()
    }

    /// Like [`Proof::winning_move`], but a damaged part of the file is an error.
    pub fn try_winning_move(&self, position: &Position) -> Result<Option<Move>, ProofError> {
        Ok(self.try_find(position)?.and_then(|found| found.winning_move()))
    }

    fn try_find(&self, position: &Position) -> Result<Option<Found>, ProofError> {
        let (remaining, roots) =
            (Remaining::of(position), self.roots().iter().zip(&self.0.at_roots));
        let roots = roots.filter(|(_, at_root)| at_root.may_lead_to(remaining));
        let may_win = |&side: &Color| roots.clone().any(|(root, _)| root.winner == side);
        let find = |winner| self.find_for(position, winner).transpose();
        Color::ALL.into_iter().filter(may_win).find_map(find).transpose()
    }

    fn find_for(&self, position: &Position, winner: Color) -> Result<Option<Found>, ProofError> {
        let mut found = Vec::new();
        let hash = landmark_hash(position, winner);
        for number in self.0.index.subproofs(&self.0.source, &self.0.checked_pages, hash)? {
            // An entry that matches by chance is often of a subproof that cannot lead here.
            let entry = self.directory()?.entries().get(number as usize);
            if entry.is_some_and(|listed| {
                !Remaining::of(&listed.start).may_lead_to(Remaining::of(position))
            }) {
                continue;
            }
            let read = || {
                let positions = Positions::of(self.subproof(number)?, self.rules());
                positions.ok_or_else(|| ProofError::unsound(self.name()))
            };
            found.extend(self.0.cache.find(number, position, read)?);
        }
        Ok(found.into_iter().min_by_key(|found| found.plies))
    }

    /// Keeps the first fault for [`Proof::take_fault`].
    pub(super) fn unless_faulty<T>(&self, result: Result<T, ProofError>) -> Option<T> {
        let first = || self.0.first_fault.lock().unwrap_or_else(PoisonError::into_inner);
        result.map_err(|fault| _ = first().get_or_insert(fault)).ok()
    }
}

#[doc(hidden)]
impl Proof {
    /// The bytes that a proof's cache of subproofs may take, unless it is given a share.
    pub const MEMORY: u64 = cache::DEFAULT_BYTES;

    /// Divides so many bytes among the caches of some proofs. What a small proof has no use for goes
    /// to the others.
    pub fn share_memory(proofs: &[Proof], mut bytes: u64) {
        let mut waiting = Vec::from_iter(proofs);
        waiting.sort_by_key(|proof| Reverse(proof.positions()));
        while let Some(proof) = waiting.pop() {
            // The cache admits nothing that would nearly fill it.
            let wanted = proof.positions().saturating_mul(2 * Positions::BYTES_EACH);
            let share = wanted.min(bytes / (waiting.len() as u64 + 1));
            proof.0.cache.set_memory(share);
            bytes -= share;
        }
    }

    /// The first damage that has cost a look-up its answer, since this was last asked.
    pub fn take_fault(&self) -> Option<ProofError> {
        self.0.first_fault.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Like [`Proof::find`], but only if no line of the strategy can pass through one of `avoided`.
    pub fn find_avoiding(&self, position: &Position, avoided: &[Position]) -> Option<Found> {
        let found = self.find(position)?;
        let avoided = Vec::from_iter(avoided.iter().filter(|other| !other.repeats(position)));
        (avoided.is_empty() || !found.strategy.may_reach(&avoided)).then_some(found)
    }

    /// How the proof wins a position. Of several strategies, it takes the one that resets the clock
    /// soonest. A damaged part of the file gives none, and leaves an error for [`Proof::take_fault`].
    pub fn find(&self, position: &Position) -> Option<Found> {
        self.unless_faulty(self.try_find(position))?
    }
}

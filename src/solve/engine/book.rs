//! Playing from proofs: the shipped repertoire, the user's files, and those found in this game.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread;
use std::time::Duration;

use antitb_proof::Proof;
use antitb_rules::{Move, Position};

use super::STACK_BYTES;
use super::game::Game;

#[derive(Default)]
pub struct Book {
    stored: Vec<Proof>,
    /// The positions with at least so many men are indexed.
    indexed_men: Arc<AtomicU32>,
    found: Option<Proof>,
}

impl Book {
    /// Indexes the proofs on a thread of its own, the opening first, so that no clock runs for it.
    pub fn new(stored: Vec<Proof>) -> Book {
        let (proofs, indexed_men) = (stored.clone(), Arc::new(AtomicU32::new(u32::MAX)));
        let progress = Arc::downgrade(&indexed_men);
        let index = move || {
            for men in Proof::TIERS {
                proofs.iter().for_each(|proof| proof.prepare(men));
                let Some(progress) = progress.upgrade() else { return };
                progress.store(men, Release);
            }
        };
        if thread::Builder::new().stack_size(STACK_BYTES).spawn(index).is_err() {
            // Each look-up then indexes what it needs.
            indexed_men.store(0, Release);
        }
        Book { stored, indexed_men, found: None }
    }

    /// Waits until positions of `men` men can be looked up, or for as long as there is time.
    pub fn wait(&self, men: u32, is_out_of_time: impl Fn() -> bool) {
        while men < self.indexed_men.load(Acquire) && !is_out_of_time() {
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// The stored proofs, if they can answer for a position at once.
    fn indexed(&self, position: &Position) -> &[Proof] {
        let is_indexed = position.occupied().count_ones() >= self.indexed_men.load(Acquire);
        if is_indexed { &self.stored } else { &[] }
    }

    /// Replaces the proof that the solver found last.
    pub fn set_found(&mut self, proof: Option<Proof>) {
        self.found = proof;
    }

    /// A proved win among `moves`.
    pub fn winning_move(&self, game: &Game, moves: &[Move]) -> Option<Move> {
        // A proof knows nothing of this game, and might walk into a third occurrence.
        if !game.position().seen_twice(game.history()).is_empty() {
            return None;
        }
        let proofs = self.indexed(game.position()).iter().chain(&self.found);
        proofs.filter_map(|proof| proof.winning_move(game.position())).find(|mv| moves.contains(mv))
    }

    /// Drops the moves that are proved to lose, unless all are.
    pub fn drop_losing_moves(&self, position: &Position, moves: &mut Vec<Move>) {
        let loses = |&mv: &Move| {
            let next = position.after(mv);
            self.indexed(&next).iter().any(|proof| proof.winner(&next) == Some(next.turn()))
        };
        if !moves.iter().all(loses) {
            moves.retain(|mv| !loses(mv));
        }
    }

    /// The move toward the most proved lines, as 1.e3 is at the start.
    pub fn opening_move(&self, position: &Position, moves: &[Move]) -> Option<Move> {
        if !position.repeats(&Position::START) {
            return None;
        }
        let won_lines = |mv: Move| {
            let roots = self.stored.iter().flat_map(Proof::roots);
            let ours = roots.filter(|r| r.winner == position.turn() && r.line.start == *position);
            ours.filter(|root| root.line.moves.first() == Some(&mv)).count()
        };
        moves.iter().copied().filter(|&mv| won_lines(mv) > 0).max_by_key(|&mv| won_lines(mv))
    }
}

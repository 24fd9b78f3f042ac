//! Playing from proofs: the shipped repertoire, the user's files, and those found in this game.

use antitb_proof::Proof;
use antitb_rules::{Move, Position};

use super::game::Game;

#[derive(Default)]
pub struct Book {
    stored: Vec<Proof>,
    found: Option<Proof>,
}

impl Book {
    /// Indexes the proofs now, so that no move has to wait for that.
    pub fn new(stored: Vec<Proof>) -> Book {
        for proof in &stored {
            proof.prepare();
        }
        Book { stored, found: None }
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
        let proofs = self.stored.iter().chain(&self.found);
        proofs.filter_map(|proof| proof.winning_move(game.position())).find(|mv| moves.contains(mv))
    }

    /// Drops the moves that are proved to lose, unless all are.
    pub fn drop_losing_moves(&self, position: &Position, moves: &mut Vec<Move>) {
        let loses = |&mv: &Move| {
            let next = position.after(mv);
            self.stored.iter().any(|proof| proof.winner(&next) == Some(next.turn()))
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

//! The engine's stored proofs and books: the user's files, and then those that are built in.

use antitb_proof::{Proof, ProofError};
use antitb_rules::{Move, Position, Rules};

use crate::book::Book;

#[derive(Default)]
pub struct Openings {
    proofs: Vec<Proof>,
    books: Vec<Book>,
    /// So many of the books are the user's.
    own_books: usize,
    /// Under these rules the built-in book is still to be added. Reading it would hold up `isready`.
    unread: Option<Rules>,
}

impl Openings {
    pub fn new(mut proofs: Vec<Proof>, books: Vec<Book>, rules: Rules) -> Openings {
        proofs.extend(Proof::repertoire_under(rules));
        // If the system refuses the thread, the first move reads it.
        let _ = std::thread::Builder::new().spawn(move || Book::repertoire_under(rules));
        Openings { proofs, own_books: books.len(), books, unread: Some(rules) }
    }

    /// Waits until the built-in book has been read.
    pub fn complete(&mut self) {
        self.books.extend(self.unread.take().and_then(Book::repertoire_under));
    }

    /// The damage that look-ups have met since this was last asked.
    pub fn faults(&self) -> impl Iterator<Item = ProofError> {
        self.proofs.iter().filter_map(Proof::take_fault)
    }

    pub fn proofs(&self) -> &[Proof] {
        &self.proofs
    }

    pub fn books(&self) -> &[Book] {
        &self.books
    }

    /// At the start, the move toward the most proved lines, which is 1.e3. After that move it is any reply
    /// that a book has left open, as the `seed` picks. A user's own books go before either.
    pub fn opening_move(&self, position: &Position, moves: &[Move], seed: u64) -> Option<Move> {
        if self.books[..self.own_books].iter().any(|book| book.best_move(position).is_some()) {
            return None;
        }
        if position.repeats(&Position::START) {
            return self.first_move(moves);
        }
        let first = self.first_move(&Position::START.moves())?;
        let mut replies = moves.to_vec();
        replies.retain(|&mv| {
            self.books.iter().any(|book| book.outlook(&position.after(mv)).is_some())
        });
        let has_replies = !replies.is_empty() && position.repeats(&Position::START.after(first));
        has_replies.then(|| replies[(seed % replies.len() as u64) as usize])
    }

    fn first_move(&self, moves: &[Move]) -> Option<Move> {
        let won_lines = |mv: Move| {
            let roots = self.proofs.iter().flat_map(Proof::roots);
            let ours = roots.filter(|root| {
                root.winner == Position::START.turn() && root.line.start == Position::START
            });
            ours.filter(|root| root.line.moves.first() == Some(&mv)).count()
        };
        moves.iter().copied().filter(|&mv| won_lines(mv) > 0).max_by_key(|&mv| won_lines(mv))
    }
}

//! A *book* is the top of a search: the moves that are too hard to find at the board.
//!
//! It has an [`Entry`] for each of its positions that has a choice of moves, which is either proved or
//! still open. The same type is the saved state of a long search, the engine's openings, and a guide,
//! which is a book whose lines are all open.

mod file;
mod keeper;
mod lines;
mod proofs;
#[cfg(test)]
mod tests;
mod walk;

use std::fmt;
use std::sync::{Arc, LazyLock};

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Color, Move, Position, Rules};

pub use self::keeper::{Checker, Keeper};
pub(crate) use self::proofs::{LEAST_POSITIONS, LEAST_WORK};
pub use self::walk::Step;

/// Opening lines, each of which is proved or still open.
///
/// A look-up trusts what the file says; `antitb verify --book` proves it all again. Clones share their
/// memory.
///
/// ```
/// let book = antitb::Book::repertoire();
/// let after_e3_b6 = "rnbqkbnr/p1pppppp/1p6/8/8/4P3/PPPP1PPP/RNBQKBNR w - - 0 2".parse()?;
/// assert_eq!(book.best_move(&after_e3_b6).unwrap().to_string(), "a2a4");
/// assert_eq!(book.winner(&after_e3_b6), None);
/// # Ok::<(), antitb::PositionError>(())
/// ```
#[derive(Clone)]
pub struct Book {
    name: String,
    rules: Rules,
    /// The side whose wins it is after. A player's own lines may be for either.
    side: Option<Color>,
    /// Its proofs may end in tables of so many men.
    men: u32,
    /// Its lines start from these.
    starts: Vec<Position>,
    entries: Arc<KeyMap<Key, Entry>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// The book's side has its best move first, and the other side its hardest defence.
    pub moves: Vec<Move>,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// A proof of so many positions has passed the checker, at this fifty-move clock. It holds at any
    /// lower one too.
    Proved {
        clock: u8,
        positions: u32,
    },
    Open(Open),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Open {
    /// The positions that its proof is guessed to lack. That is infinite where a search has found no win.
    pub left: f32,
    /// The nodes that searches have spent below it.
    pub work: f32,
    /// The size that a guide's lines suggest for its proof, or 0 if none reach it.
    pub hinted: f32,
    /// What the book's side can expect, if a search for play has been there.
    pub points: Option<f32>,
}

impl Open {
    pub(crate) fn is_refuted(self) -> bool {
        self.left.is_infinite()
    }
}

impl Default for State {
    fn default() -> State {
        State::Open(Open::default())
    }
}

/// Where the captures end that both sides are forced to make from a position.
pub(crate) fn after_forced(position: &Position) -> Position {
    let mut position = *position;
    while let Some(capture) = position.only_capture() {
        position = position.after(capture);
    }
    position
}

impl Book {
    /// The book that comes with antitb, under lichess rules. It has White's lines after the seven replies
    /// to 1.e3 that [`Proof::repertoire`](antitb_proof::Proof::repertoire) lacks.
    pub fn repertoire() -> Book {
        static READ: LazyLock<Book> = LazyLock::new(Book::unshared_repertoire);
        READ.clone()
    }

    /// The rules under which its proofs hold.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The side that is proved to win a position at its clock, if the game has repeated none.
    pub fn winner(&self, position: &Position) -> Option<Color> {
        self.proved(position).and(self.side)
    }

    /// The move that it has for the side to move, unless it is a book for the other side. The move is
    /// proved to win only where [`Book::winner`] says so.
    pub fn best_move(&self, position: &Position) -> Option<Move> {
        self.choices(position).first().copied()
    }
}

#[doc(hidden)]
impl Book {
    /// One without lines.
    pub fn new(name: impl Into<String>, rules: Rules, side: Option<Color>) -> Book {
        Book { name: name.into(), rules, side, men: 0, starts: Vec::new(), entries: Arc::default() }
    }

    /// The built-in book in memory of its own, which is freed with it.
    pub fn unshared_repertoire() -> Book {
        Book::parse("the built-in book", include_str!("e3.book")).expect("a test reads it")
    }

    /// The built-in book, if it holds under these rules.
    pub fn repertoire_under(rules: Rules) -> Option<Book> {
        (rules == Rules::Lichess).then(Book::repertoire)
    }

    /// What messages call it: its path, if it has one.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn side(&self) -> Option<Color> {
        self.side
    }

    /// The men in the largest tables that its proofs may need.
    pub fn table_men(&self) -> u32 {
        self.men
    }

    pub fn starts(&self) -> &[Position] {
        &self.starts
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// That of the position in which the forced captures end.
    pub fn entry(&self, position: &Position) -> Option<&Entry> {
        self.entries.get(&Key::of(&after_forced(position)))
    }

    /// The moves that it has in a position, however its lines reach it.
    pub fn moves(&self, position: &Position) -> Vec<Move> {
        let Some(entry) = self.entry(position) else { return Vec::new() };
        position.only_capture().map_or_else(|| entry.moves.clone(), |capture| vec![capture])
    }

    /// The moves among which a player who follows it may choose. A book that has been searched has one.
    pub fn choices(&self, position: &Position) -> Vec<Move> {
        let mut moves = self.moves(position);
        let is_refuted = |at: &Position| self.outlook(at).is_some_and(Open::is_refuted);
        // Of a proved position only the first move is confirmed, so no other may take its place.
        if self.outlook(position).is_some() {
            moves.retain(|&mv| !is_refuted(position) && !is_refuted(&position.after(mv)));
        }
        moves.truncate(self.side.map_or(usize::MAX, |side| usize::from(side == position.turn())));
        moves
    }

    /// The size of the proof of a position, if it has one that holds at the position's clock.
    pub fn proved(&self, position: &Position) -> Option<u32> {
        let end = after_forced(position);
        match self.entries.get(&Key::of(&end))?.state {
            State::Proved { clock, positions } if end.clock() <= clock.into() => Some(positions),
            _ => None,
        }
    }

    /// The size of a position's proof, or else that of a proof which would take the work spent on it.
    pub fn positions(&self, position: &Position) -> u64 {
        match self.entry(position).map(|entry| entry.state) {
            Some(State::Proved { positions, .. }) => positions.into(),
            Some(State::Open(open)) => {
                open.hinted.max(open.work / LEAST_WORK * LEAST_POSITIONS as f32) as u64
            }
            None => 0,
        }
    }

    /// What it knows of a position that it has not proved.
    pub fn outlook(&self, position: &Position) -> Option<Open> {
        if let State::Open(open) = self.entry(position)?.state { Some(open) } else { None }
    }

    fn entry_mut(&mut self, position: &Position) -> &mut Entry {
        Arc::make_mut(&mut self.entries).entry(Key::of(&after_forced(position))).or_default()
    }
}

impl fmt::Debug for Book {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Book({})", self.name)
    }
}

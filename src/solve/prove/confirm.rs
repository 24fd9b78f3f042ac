//! Proves again all that a book calls proved, from the book alone.
//!
//! Each proved entry is a *claim*, and gets a small search of its own, whose proof goes to the checker.
//! That proof may rest on claims that come earlier. So once all are confirmed, none rests on itself.

use std::io;

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Color, Line, Move, Position};
use antitb_tables::Tablebase;

use crate::book::{Book, Checker, State, Step, after_forced};
use crate::endings::Endings;
use crate::search::{
    Goal, Heuristics, Inheritance, Link, SolveError, Solved, Task, TerminalTest, Tree,
};

/// A true claim takes a few hundred thousand nodes, and a false one might take for ever.
const MOST_NODES: u64 = 300_000_000;

pub struct Claim {
    /// The first of the book's lines that comes to it, if it holds after that, and else its position alone.
    pub line: Line,
    /// At the highest clock that is claimed.
    position: Position,
    best: Option<Move>,
    pub positions: u32,
    /// Whether the line comes to no proved entry before it.
    pub is_top: bool,
}

pub struct Claims<'a> {
    book: &'a Book,
    side: Color,
    /// Each comes after those below it.
    pub list: Vec<Claim>,
    places: KeyMap<Key, usize>,
    /// The entries that claim nothing.
    pub open: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    Confirmed,
    /// The position is not won, or not by the book's move.
    Refuted,
    /// The checker refuses the proof that was found.
    Refused,
    /// The search has given up.
    Unknown,
}

/// One thread's means of confirming claims.
pub struct Confirmer<'a> {
    claims: &'a Claims<'a>,
    endings: Endings<'a>,
    checker: Checker<'a>,
    tree: Tree,
}

impl<'a> Claims<'a> {
    /// Those below the ends of some lines.
    pub fn below(book: &'a Book, side: Color, lines: Vec<Line>) -> Claims<'a> {
        let (list, places) = Default::default();
        let (mut claims, mut proved_above) = (Claims { book, side, list, places, open: 0 }, 0);
        book.walk(lines, |step| match step {
            Step::Down { entry, .. } => match entry.map(|entry| entry.state) {
                Some(State::Proved { .. }) => proved_above += 1,
                Some(State::Open(_)) => claims.open += 1,
                None => {}
            },
            Step::Up { line, position, entry } => {
                let State::Proved { clock, positions } = entry.state else { return };
                proved_above -= 1;
                claims.places.insert(Key::of(position), claims.list.len());
                let holds = position.clock() <= clock.into()
                    && line.seen_twice().is_empty()
                    && line.drawn_after(book.rules()).is_none();
                let position = position.with_clock(clock.into());
                claims.list.push(Claim {
                    line: if holds {
                        line.clone()
                    } else {
                        Line { start: position, moves: Vec::new() }
                    },
                    position,
                    best: entry.moves.first().copied().filter(|_| position.turn() == side),
                    positions,
                    is_top: proved_above == 0,
                });
            }
        });
        claims
    }

    pub fn confirmer(
        &'a self,
        tables: &'a Tablebase,
        checker: Checker<'a>,
        bytes: usize,
    ) -> io::Result<Confirmer<'a>> {
        Ok(Confirmer {
            claims: self,
            endings: Endings::new(tables),
            checker,
            tree: Tree::new(bytes)?,
        })
    }

    /// The size of a position's proof, if it is among the claims before this place.
    fn before(&self, place: usize, position: &Position) -> Option<u32> {
        self.places.get(&Key::of(&after_forced(position))).filter(|&&other| other < place)?;
        self.book.proved(position)
    }
}

impl Confirmer<'_> {
    /// Searches the claim at a place in the list.
    pub fn confirm(&mut self, place: usize) -> Result<Confirmation, SolveError> {
        let Confirmer { claims, endings, checker, tree } = self;
        let (Claim { position, best, .. }, side) = (&claims.list[place], claims.side);
        let vouch = |at: &Position| Some((side, claims.before(place, at)?));
        let terminal = TerminalTest::new(*endings, Vec::new(), Goal::Prove(side));
        let task =
            Task { voucher: Some(&vouch), ..Task::new(Heuristics::default(), terminal, *position) };
        let moves = best.map_or_else(|| position.moves(), |best| vec![best]);
        tree.clear();
        if !moves.is_empty() && tree.make_root(&task, &moves, &Inheritance::default())? {
            tree.grow(&task, 1, &|tree| tree.nodes() >= MOST_NODES)?;
        }
        Ok(match tree.root() {
            Link::Solved(Solved::Won(winner, win)) if winner == side => {
                let proof = tree.subproof(*position, side, win);
                let is_sound = checker(&proof, &|at| vouch(at).is_some());
                if is_sound { Confirmation::Confirmed } else { Confirmation::Refused }
            }
            Link::Solved(_) => Confirmation::Refuted,
            _ => Confirmation::Unknown,
        })
    }
}

//! Puts a proof into a book, down to where a search soon finds the rest again.

use std::cmp::Reverse;

use antitb_proof::{Key, KeyMap, Node, Subproof};
use antitb_rules::{Move, Position};

use super::{Book, Entry, State};

/// A position is worth an entry if it has taken so many nodes, which is about a quarter of a second, or
/// if its proof has so many positions.
pub(crate) const LEAST_WORK: f32 = 400_000.0;
pub(crate) const LEAST_POSITIONS: u32 = 16_000;

/// What follows a move of a proof.
#[derive(Clone, Copy)]
struct Part {
    positions: u32,
    is_entered: bool,
    /// Where its forced captures end, unless the game or the tables come first.
    choice: Option<Position>,
}

struct Entering<'a> {
    book: &'a mut Book,
    proof: &'a Subproof,
    parts: KeyMap<(Key, u32), Part>,
}

impl Book {
    /// The proof must have passed the checker, and its references must be to proved entries.
    pub(super) fn enter(&mut self, proof: &Subproof) {
        Entering { book: self, proof, parts: KeyMap::default() }.part(
            &proof.start,
            proof.node,
            true,
        );
    }

    fn set_proved(&mut self, position: &Position, positions: u32, moves: Vec<Move>) {
        let (entry, clock) = (self.entry_mut(position), position.clock() as u8);
        // Clocks then rise along the lines of proved entries, so that none runs in a circle.
        if !matches!(entry.state, State::Proved { clock: old, .. } if old > clock) {
            *entry = Entry { moves, state: State::Proved { clock, positions } };
        }
    }
}

impl Entering<'_> {
    fn part(&mut self, position: &Position, node: u32, is_wanted: bool) -> Part {
        let (proof, known) = (self.proof, self.book.proved(position));
        let has_moves = || self.book.entry(position).is_some_and(|entry| !entry.moves.is_empty());
        let edges = match proof.nodes().get(node) {
            Some(Node::Moves(edges)) if known.is_none() || !has_moves() => edges,
            other => {
                if let Some(Node::Table { .. }) = other {
                    self.book.men = self.book.men.max(position.occupied().count_ones());
                }
                return Part {
                    positions: known.unwrap_or(1),
                    is_entered: known.is_some(),
                    choice: None,
                };
            }
        };
        let (key, is_forced) = ((Key::of(position), node), position.only_capture().is_some());
        if let Some(&part) = self.parts.get(&key) {
            return part;
        }
        let mut below =
            Vec::from_iter(edges.map(|(mv, next)| {
                (mv, self.part(&position.after(mv), next, is_wanted && is_forced))
            }));
        let positions =
            below.iter().fold(1u32, |sum, (_, part)| sum.saturating_add(part.positions));
        if is_forced {
            return Part { positions, ..below[0].1 };
        }
        let is_entered = is_wanted
            || positions >= LEAST_POSITIONS
            || self.book.entry(position).is_some()
            || below.iter().any(|(_, part)| part.is_entered);
        if is_entered {
            if position.turn() != proof.winner {
                below.retain(|(_, part)| part.is_entered);
                below.sort_by_key(|(_, part)| Reverse(part.positions));
            } else if let Part { is_entered: false, choice: Some(next), positions } = below[0].1 {
                // The position after a proved move is proved too, though it has no move yet.
                self.book.set_proved(&next, positions, Vec::new());
            }
            self.book.set_proved(position, positions, below.iter().map(|next| next.0).collect());
        }
        *self.parts.entry(key).or_insert(Part { positions, is_entered, choice: Some(*position) })
    }
}

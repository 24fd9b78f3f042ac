//! Builds a proof from its leaves up, and hands each part on as soon as it is large enough.
//!
//! It holds only the positions that are in no subproof yet, and gives each of them one strategy.

use antitb_rules::{Color, Move, Position};

use super::Shelves;
use crate::subproof::is_in_time;
use crate::{Key, KeyMap, MAX_PLIES, Node, ProofError, Strategies, Strategy, Subproof};

/// The size at which a subproof is cut off. A look-up reads one in about ten milliseconds. Smaller
/// ones share less and compress worse.
pub const SUBPROOF_POSITIONS: usize = 1 << 15;
/// A subproof that has gathered so many times that size is *crowded*, and takes in only such parts as
/// are smaller by the second factor. Quiet moves can lead to thousands of parts that are just short.
const CROWDED: usize = 3;
const SMALLER_WHEN_CROWDED: usize = 32;

/// Where finished subproofs go. Each comes after those that it refers to.
pub trait Sink {
    /// Whether it has the subproof in which `winner` wins a position at clock 0.
    fn has(&self, key: Key, winner: Color) -> bool;
    /// Takes one that starts at clock 0.
    fn put(&mut self, subproof: &Subproof) -> Result<(), ProofError>;
}

/// A strategy that a [`Cutter`] holds, until a position above it is cut off.
#[derive(Clone, Copy)]
pub struct Draft {
    strategy: Strategy,
    /// The most plies until a capture, a pawn move or the end of the game.
    plies: u8,
}

impl Draft {
    const REFERENCE: Draft = Draft { strategy: Strategy::REFERENCE, plies: 0 };
}

/// What a [`Cutter`] held when the work on a position began. The default lies above any root.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    strategies: usize,
    positions: usize,
    /// The positions that it held at the last position above with clock 0.
    outer: usize,
    /// The same for the positions below.
    inner: usize,
    depth: usize,
}

impl Mark {
    /// Whether a proof may run on so far.
    pub fn is_within_reach(self) -> bool {
        self.depth <= MAX_PLIES + 1
    }
}

/// Cuts the proofs of one winner into subproofs.
pub struct Cutter<'a, S> {
    sink: &'a mut S,
    winner: Color,
    subproof_positions: usize,
    strategies: Strategies,
    drafts: KeyMap<Key, Draft>,
    /// The positions in the order of their drafts, each with the draft that it had before.
    log: Vec<(Key, Option<Draft>)>,
}

impl<'a, S: Sink> Cutter<'a, S> {
    /// It cuts at `subproof_positions`, which is [`SUBPROOF_POSITIONS`] but in tests.
    pub fn new(sink: &'a mut S, winner: Color, subproof_positions: usize) -> Self {
        let (strategies, drafts, log) = Default::default();
        Cutter { sink, winner, subproof_positions, strategies, drafts, log }
    }

    /// The way in which it has won a position before, if that holds at this clock.
    ///
    /// That way passes through no position whose work is unfinished, for such a position would have
    /// been recalled itself.
    pub fn recall(&self, position: &Position) -> Option<Draft> {
        let key = Key::of(position);
        if position.clock() == 0 && self.sink.has(key, self.winner) {
            return Some(Draft::REFERENCE);
        }
        self.drafts.get(&key).copied().filter(|draft| is_in_time(position, draft.plies))
    }

    /// Begins the work on a position, which follows the one that gave `above`.
    pub fn begin(&self, position: &Position, above: Mark) -> Mark {
        let (strategies, positions, outer) = (self.strategies.count(), self.log.len(), above.inner);
        let inner = if position.clock() == 0 { positions } else { outer };
        Mark { strategies, positions, outer, inner, depth: above.depth + 1 }
    }

    /// Ends a line in a finished game or a table.
    pub fn leaf(&mut self, position: &Position, strategy: Strategy) -> Draft {
        self.remember(position, Draft { strategy, plies: strategy.0 as u8 })
    }

    /// Ends the work on a position, with the winner's move or an answer to every defence.
    pub fn join(
        &mut self,
        position: &Position,
        mark: Mark,
        moves: &[(Move, Draft)],
    ) -> Result<Draft, ProofError> {
        let plies = moves.iter().map(|&(mv, next)| match position.is_zeroing(mv) {
            true => 1,
            false => next.plies + 1,
        });
        let mut edges = Vec::from_iter(moves.iter().map(|&(mv, next)| (mv, next.strategy)));
        let strategy = self.strategies.join(&mut edges);
        let draft = Draft { strategy, plies: plies.max().unwrap_or(0) };
        let is_crowded = mark.positions - mark.outer > CROWDED * self.subproof_positions;
        let least = self.subproof_positions / if is_crowded { SMALLER_WHEN_CROWDED } else { 1 };
        if position.clock() > 0 || self.log.len() - mark.positions < least {
            return Ok(self.remember(position, draft));
        }
        self.sink.put(&self.strategies.subproof(*position, self.winner, strategy))?;
        self.strategies.truncate(mark.strategies);
        for (key, before) in self.log.drain(mark.positions..).rev() {
            match before {
                Some(before) => self.drafts.insert(key, before),
                None => self.drafts.remove(&key),
            };
        }
        Ok(Draft::REFERENCE)
    }

    fn remember(&mut self, position: &Position, draft: Draft) -> Draft {
        let key = Key::of(position);
        self.log.push((key, self.drafts.insert(key, draft)));
        draft
    }

    /// Takes over a subproof, with all that it refers to.
    pub fn copy(
        &mut self,
        source: &Subproof,
        shelves: &Shelves,
        above: Mark,
    ) -> Result<Draft, ProofError> {
        let source = shelves.sound(source.clone())?;
        self.copy_node(&source.start, &source, source.node, shelves, above)
    }

    fn copy_node(
        &mut self,
        position: &Position,
        source: &Subproof,
        node: u32,
        shelves: &Shelves,
        above: Mark,
    ) -> Result<Draft, ProofError> {
        if let Some(draft) = self.recall(position) {
            return Ok(draft);
        }
        let mark = self.begin(position, above);
        match source.nodes().get(node).filter(|_| mark.is_within_reach()) {
            None => Err(shelves.unsound()),
            Some(Node::Over) => Ok(self.leaf(position, Strategy::OVER)),
            Some(Node::Table { plies }) => Ok(self.leaf(position, Strategy(plies.max(1).into()))),
            Some(Node::Reference) => {
                let source = shelves.take(position, self.winner)?;
                self.copy_node(position, &source, source.node, shelves, above)
            }
            Some(Node::Moves(edges)) => {
                let mut moves = Vec::with_capacity(edges.len());
                for (mv, child) in edges {
                    let next = position.after(mv);
                    moves.push((mv, self.copy_node(&next, source, child, shelves, mark)?));
                }
                self.join(position, mark, &moves)
            }
        }
    }

    /// What it holds of a position's proof. `None` if all of that has gone to the sink.
    pub fn rest(&self, position: &Position, draft: Draft) -> Option<Subproof> {
        (draft.strategy != Strategy::REFERENCE)
            .then(|| self.strategies.subproof(*position, self.winner, draft.strategy))
    }
}

//! A part of a proof that stands alone, and the walk that plays it out on the board.
//!
//! The walk checks all that needs no table, so that no file can lead a reader astray; the checker
//! in `verify` is the one to trust.

use std::sync::Arc;

use antitb_rules::{CLOCK_LIMIT, Color, MAX_MEN, Move, Position, Rules, Wdl};

use super::{Edges, Node, Nodes};
use crate::{Key, KeyMap};

/// The most plies that a proof may run on from its root.
pub const MAX_PLIES: usize = 1000;

/// A strategy from one position, down to the end of the game, the tables or other subproofs.
#[derive(Clone, Debug)]
pub struct Subproof {
    /// The position that it starts from.
    pub start: Position,
    /// The side that wins.
    pub winner: Color,
    /// The offset of that position's node.
    pub node: u32,
    /// A bound on the number of its positions. A walk that finds more gives up.
    pub max_positions: u64,
    pub(crate) bytes: Arc<[u8]>,
}

/// A position of a subproof, visited after those below it.
pub struct Visit<'a> {
    /// The position.
    pub position: &'a Position,
    /// Its key.
    pub key: Key,
    /// The offset of its strategy.
    pub node: u32,
    /// The most plies until a capture, a pawn move or the end of the game.
    pub plies: u8,
}

impl Subproof {
    pub(crate) fn new(start: Position, winner: Color, bytes: Arc<[u8]>, positions: u64) -> Self {
        Subproof { start, winner, node: 0, max_positions: positions, bytes }
    }

    /// Its strategies.
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes(&self.bytes)
    }

    /// Whether it is nothing but a reference to another subproof of the same position.
    pub fn is_reference(&self) -> bool {
        matches!(self.nodes().get(self.node), Some(Node::Reference))
    }

    /// The part of it that starts at one of its positions.
    pub fn below(&self, start: Position, node: u32) -> Subproof {
        Subproof { start, node, ..self.clone() }
    }

    /// The part of it that follows a move at its start, if it has that move.
    pub fn after(&self, mv: Move) -> Option<Subproof> {
        let Node::Moves(mut edges) = self.nodes().get(self.node)? else { return None };
        edges.find(|edge| edge.0 == mv).map(|(_, node)| self.below(self.start.after(mv), node))
    }

    /// The move of one of its positions, if the winner is to move there and has one.
    pub fn winning_move(&self, position: &Position, node: u32) -> Option<Move> {
        let Node::Moves(mut edges) = self.nodes().get(node)? else { return None };
        edges.next().map(|(mv, _)| mv).filter(|_| position.turn() == self.winner)
    }

    /// Whether play by a sound subproof may come to one of these positions before the clock is reset.
    pub(crate) fn may_reach(&self, positions: &[&Position]) -> bool {
        let (mut waiting, mut seen) = (vec![(self.start, self.node)], KeyMap::default());
        while let Some((position, node)) = waiting.pop() {
            if positions.iter().any(|other| other.repeats(&position)) {
                return true;
            }
            match self.nodes().get(node) {
                // A table's moves are not known here.
                Some(Node::Table { .. }) => return true,
                Some(Node::Moves(edges))
                    if seen.insert((Key::of(&position), node), ()).is_none() =>
                {
                    let quiet = edges.filter(|&(mv, _)| !position.is_zeroing(mv));
                    waiting.extend(quiet.map(|(mv, next)| (position.after(mv), next)));
                }
                _ => {}
            }
        }
        false
    }

    /// Whether it is a proof, given the tables and the subproofs that it refers to.
    pub fn is_sound(&self, rules: Rules) -> bool {
        self.walk(rules, |_| Some(0), |_| ()).is_some()
    }

    /// The node at an offset, if what it says of a position is right as far as that position alone
    /// can show. A subproof is sound if this holds for all of its positions.
    #[inline(always)]
    pub(crate) fn checked_node(
        &self,
        position: &Position,
        node: u32,
        rules: Rules,
    ) -> Option<Node<'_>> {
        self.nodes().get(node).filter(|found| match found {
            Node::Reference => position.clock() == 0,
            Node::Over => {
                let won = if position.turn() == self.winner { Wdl::Win } else { Wdl::Loss };
                position.outcome(rules) == Some(won)
            }
            &Node::Table { plies } => {
                position.occupied().count_ones() as usize <= MAX_MEN
                    && is_in_time(position, plies.max(1))
                    && !position.may_die_before_table_win(rules)
            }
            Node::Moves(edges) => {
                is_in_time(position, 1)
                    && !position.is_dead(rules)
                    && are_the_right_moves(position, self.winner, edges.clone())
            }
        })
    }

    /// Plays it out, and gives the number of its own positions and the plies of its longest line, or
    /// `None` if it is no proof. `refer` gives the longest line of the subproof that starts at a
    /// position.
    pub(crate) fn walk(
        &self,
        rules: Rules,
        refer: impl FnMut(&Position) -> Option<u32>,
        visit: impl FnMut(Visit<'_>),
    ) -> Option<(u64, u32)> {
        let seen = KeyMap::default();
        let mut walker = Walker { subproof: self, rules, refer, visit, seen, positions: 0 };
        let LineLengths { longest, .. } = walker.descend(&self.start, self.node, 0)?;
        (usize::from(longest) <= MAX_PLIES).then_some((walker.positions, longest.into()))
    }
}

/// The lengths of the lines below a position.
#[derive(Clone, Copy, Default)]
struct LineLengths {
    /// As in [`Visit`].
    plies: u8,
    /// The most plies to a leaf.
    longest: u16,
}

struct Walker<'a, R, V> {
    subproof: &'a Subproof,
    rules: Rules,
    refer: R,
    visit: V,
    seen: KeyMap<(Key, u32), LineLengths>,
    positions: u64,
}

impl<R: FnMut(&Position) -> Option<u32>, V: FnMut(Visit<'_>)> Walker<'_, R, V> {
    fn descend(&mut self, position: &Position, node: u32, depth: usize) -> Option<LineLengths> {
        let (key, max_positions) = (Key::of(position), self.subproof.max_positions);
        if let Some(&below) = self.seen.get(&(key, node)) {
            return is_in_time(position, below.plies).then_some(below);
        }
        if self.positions > max_positions || depth > MAX_PLIES {
            return None;
        }
        let mut below = LineLengths::default();
        match self.subproof.checked_node(position, node, self.rules)? {
            Node::Reference if depth == 0 => return None,
            Node::Reference => {
                return Some(LineLengths {
                    plies: 0,
                    longest: (self.refer)(position)?.try_into().ok()?,
                });
            }
            Node::Over => {}
            Node::Table { plies } => below.plies = plies.max(1),
            Node::Moves(edges) => {
                for (mv, child) in edges {
                    let next = position.after(mv);
                    let LineLengths { plies, longest } = self.descend(&next, child, depth + 1)?;
                    below.plies = below.plies.max(if next.clock() == 0 { 1 } else { plies + 1 });
                    below.longest = below.longest.max(longest.saturating_add(1));
                }
            }
        }
        self.positions += 1;
        if self.positions > max_positions {
            return None;
        }
        (self.visit)(Visit { position, key, node, plies: below.plies });
        self.seen.insert((key, node), below);
        Some(below)
    }
}

// Kept apart, so that the list of moves is not on the stack at every ply.
#[inline(never)]
fn are_the_right_moves(position: &Position, winner: Color, mut edges: Edges<'_>) -> bool {
    let mut legal = position.legal_moves();
    if position.turn() == winner {
        return edges.len() == 1 && edges.all(|(mv, _)| legal.contains(&mv));
    }
    legal.sort_unstable();
    edges.map(|(mv, _)| mv).eq(legal)
}

/// Whether the fifty-move rule leaves time for so many plies without a capture or pawn move.
pub(crate) fn is_in_time(position: &Position, plies: u8) -> bool {
    plies == 0 || position.clock().saturating_add(plies.into()) <= CLOCK_LIMIT
}

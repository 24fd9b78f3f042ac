//! Strategies in the arena, where threads can add to them without a lock.

use std::sync::atomic::Ordering::Relaxed;

use antitb_proof::format::{Node, Nodes};
use antitb_proof::{KeyMap, MAX_PLIES, Strategies, Strategy};
use antitb_rules::{Color, Move};

use super::arena::{Arena, FIRST_WORD, Run};
use super::edge::{Edge, Link, Solved};
use super::node::{EDGES_SHIFT, edge_count};

/// How a side wins: a leaf, numbered as a [`Strategy`] is, or a record. That has a word with its
/// size, and an edge for the winner's move or for each defence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Win(pub(super) u32);

/// Tells the first word of a win from that of a node.
pub(super) const IS_WIN: u64 = 1 << 63;

impl Win {
    /// The game is over.
    pub(crate) const OVER: Win = Win(Strategy::OVER.0);
    /// A win that is never asked for its moves, and is no terminal node's.
    pub(super) const UNRECORDED: Win = Win(FIRST_WORD as u32 - 1);

    /// `None` if the arena is full.
    #[inline(always)]
    pub(super) fn record(
        arena: &Arena,
        run: &mut Run,
        winner: Color,
        edges: &[(Move, Win)],
    ) -> Option<Win> {
        let (first, mut size) = (run.take(arena, 1 + edges.len())?, 1u32);
        let words = &arena.words[first as usize..][..1 + edges.len()];
        for (word, &(mv, next)) in words[1..].iter().zip(edges) {
            word.store(Edge::new(mv, 0, Link::Solved(Solved::Won(winner, next)), 0.0).0, Relaxed);
            size = size.saturating_add(next.size(arena));
        }
        words[0].store(IS_WIN | (edges.len() as u64) << EDGES_SHIFT | u64::from(size), Relaxed);
        Some(Win(first))
    }

    #[inline(always)]
    pub(crate) fn is_leaf(self) -> bool {
        (self.0 as usize) < FIRST_WORD
    }

    /// Its positions, were it written out as a tree.
    #[inline(always)]
    pub(super) fn size(self, arena: &Arena) -> u32 {
        if self.is_leaf() { 1 } else { arena.words[self.0 as usize].load(Relaxed) as u32 }
    }

    /// None for a leaf, since the words below the first record stay 0.
    #[inline(always)]
    pub(super) fn edges(self, arena: &Arena) -> impl ExactSizeIterator<Item = (Move, Win)> + Clone {
        let words = &arena.words[self.0 as usize..];
        words[1..][..edge_count(words[0].load(Relaxed))].iter().map(|word| {
            let word = word.load(Relaxed);
            (Edge(word).mv(), Win(word as u32))
        })
    }

    /// Copies it out of the arena. `copies` remembers the records that have been.
    pub(super) fn export(
        self,
        arena: &Arena,
        into: &mut Strategies,
        copies: &mut KeyMap<u32, Strategy>,
    ) -> Strategy {
        if let Some(known) =
            self.is_leaf().then_some(Strategy(self.0)).or_else(|| copies.get(&self.0).copied())
        {
            return known;
        }
        let edges = self.edges(arena).map(|(mv, next)| (mv, next.export(arena, into, copies)));
        let mut edges = Vec::from_iter(edges);
        let copy = into.join(&mut edges);
        copies.insert(self.0, copy);
        copy
    }
}

/// Copies strategies from one stored proof into the arena.
pub(super) struct Import<'a> {
    nodes: Nodes<'a>,
    copies: KeyMap<(u32, Color), Win>,
}

impl<'a> Import<'a> {
    pub(super) fn new(nodes: Nodes<'a>) -> Import<'a> {
        Import { nodes, copies: KeyMap::default() }
    }

    /// `None` if the arena is full. The proof's index has walked these nodes, so they can be read.
    pub(super) fn copy(
        &mut self,
        arena: &Arena,
        run: &mut Run,
        winner: Color,
        node: u32,
        depth: usize,
    ) -> Option<Win> {
        if let Some(&copy) = self.copies.get(&(node, winner)) {
            return Some(copy);
        }
        match self.nodes.get(node).filter(|_| depth <= MAX_PLIES)? {
            Node::Over => Some(Win::OVER),
            Node::Table { plies } => Some(Win(plies.into())),
            Node::Moves(edges) => {
                let edges = edges
                    .map(|(mv, next)| Some((mv, self.copy(arena, run, winner, next, depth + 1)?)));
                let edges: Vec<_> = edges.collect::<Option<_>>()?;
                let copy = Win::record(arena, run, winner, &edges)?;
                self.copies.insert((node, winner), copy);
                Some(copy)
            }
        }
    }
}

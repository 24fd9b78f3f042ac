//! Strategies in the arena, where threads can add to them without a lock.

use std::sync::atomic::Ordering::Relaxed;

use antitb_proof::{KeyMap, Strategies, Strategy, Subproof};
use antitb_rules::{Color, Move, Position};

use super::arena::{Arena, FIRST_WORD, Run};
use super::edge::{Edge, Link, Solved};
use super::node::{EDGES_SHIFT, edge_count};

/// How a side wins: a leaf, numbered as a [`Strategy`] is, or a record. That has a word with its
/// sizes, and an edge for the winner's move or for each defence. A record without edges is a
/// *reference*: it wins its own position by a proof outside the arena. Unless that is a book's, the clock
/// is 0 there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Win(pub(super) u32);

/// Tells the first word of a win from that of a node.
pub(super) const IS_WIN: u64 = 1 << 63;
/// From its lowest bit, that word has the size in 32 bits, the number of edges, and the size without
/// what references stand for.
const OWN_SIZE_SHIFT: u32 = EDGES_SHIFT + 9;
const MAX_OWN_SIZE: u32 = (1 << (63 - OWN_SIZE_SHIFT)) - 1;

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
        let (first, mut size, mut own_size) = (run.take(arena, 1 + edges.len())?, 1u32, 1);
        let words = &arena.words[first as usize..][..1 + edges.len()];
        for (word, &(mv, next)) in words[1..].iter().zip(edges) {
            word.store(Edge::new(mv, 0, Link::Solved(Solved::Won(winner, next)), 0.0).0, Relaxed);
            size = size.saturating_add(next.size(arena));
            own_size += next.own_size(arena);
        }
        let sizes = u64::from(own_size.min(MAX_OWN_SIZE)) << OWN_SIZE_SHIFT | u64::from(size);
        words[0].store(IS_WIN | (edges.len() as u64) << EDGES_SHIFT | sizes, Relaxed);
        Some(Win(first))
    }

    /// `None` if the arena is full.
    pub(super) fn reference(arena: &Arena, run: &mut Run, size: u32) -> Option<Win> {
        let first = run.take(arena, 1)?;
        arena.words[first as usize].store(IS_WIN | 1 << OWN_SIZE_SHIFT | u64::from(size), Relaxed);
        Some(Win(first))
    }

    /// The leaf that it is, if it is one.
    pub(crate) fn leaf(self) -> Option<Strategy> {
        self.is_leaf().then_some(Strategy(self.0))
    }

    /// Like [`Win::size`], but a reference counts as one position.
    #[inline(always)]
    pub(super) fn own_size(self, arena: &Arena) -> u32 {
        let word = arena.words[self.0 as usize].load(Relaxed);
        ((word >> OWN_SIZE_SHIFT) as u32 & MAX_OWN_SIZE).max(1)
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

    /// Copies it out of the arena, as the way in which `winner` wins from `start`.
    pub(super) fn subproof(self, arena: &Arena, start: Position, winner: Color) -> Subproof {
        let mut strategies = Strategies::default();
        let strategy = self.export(arena, &mut strategies, &mut KeyMap::default());
        let mut subproof = strategies.subproof(start, winner, strategy);
        subproof.max_positions = self.size(arena).into();
        subproof
    }

    /// `copies` remembers the records that have been copied.
    fn export(
        self,
        arena: &Arena,
        into: &mut Strategies,
        copies: &mut KeyMap<u32, Strategy>,
    ) -> Strategy {
        if let Some(known) = self.leaf().or_else(|| copies.get(&self.0).copied()) {
            return known;
        }
        let edges = self.edges(arena).map(|(mv, next)| (mv, next.export(arena, into, copies)));
        let mut edges = Vec::from_iter(edges);
        let copy = if edges.is_empty() { Strategy::REFERENCE } else { into.join(&mut edges) };
        copies.insert(self.0, copy);
        copy
    }
}

//! A position of the tree, as it lies in the arena: a header, and an edge for each move.
//!
//! Threads overwrite each other's estimates freely, since those only steer. A result follows from
//! links alone.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use antitb_rules::{Color, Move, Position};

use super::arena::Arena;
use super::edge::{Edge, Link, Solved};
use super::estimate::{Estimate, Size, sign};

/// The words of the header. All but the first hold two floats.
const STATE: usize = 0;
const VALUE_AND_WORK: usize = 1;
/// And the next, by colour.
const SIZES: usize = 2;
const RESULT_AND_COST: usize = 4;
const GUESSED_SIZES: usize = 5;
const GUESSED_RESULT_AND_TOP_SHARE: usize = 6;
const DRAWS_AND_GUESSED_DRAWS: usize = 7;
pub(super) const HEADER_WORDS: usize = 8;

/// From its lowest bit, the state has a link once the node is solved, the number of edges, how many
/// of them are hints, whether the stored proofs have been asked, and the number of threads below. A win's first word has its edges in the same
/// place, and its top bit set.
pub(super) const EDGES_SHIFT: u32 = Link::BITS;
const HINTS_SHIFT: u32 = EDGES_SHIFT + 9;
const IS_LOOKED_UP: u64 = 1 << (HINTS_SHIFT + 4);
const BUSY_SHIFT: u32 = HINTS_SHIFT + 5;
pub(super) const MAX_HINTS: usize = 15;

#[inline(always)]
pub(super) fn edge_count(state: u64) -> usize {
    (state >> EDGES_SHIFT) as usize & 511
}

/// What the network has said of a position, before any move was tried.
#[derive(Clone, Copy)]
pub(super) struct Prior {
    pub(super) estimate: Estimate,
    /// The logarithm of the size of the winner's proof, before analogies corrected it.
    pub(super) cost: f32,
    /// The largest share of any move.
    pub(super) top_share: f32,
}

/// A move that has been tried, with the forced captures that follow it.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub(crate) mv: Move,
    pub(super) forced: u8,
    pub(crate) link: Link,
    pub(crate) estimate: Estimate,
    /// The positions that have been created below it, while it is open.
    pub(crate) work: f32,
}

impl Branch {
    /// Its moves from a position, and where they end.
    pub(crate) fn play(&self, position: &Position) -> (Vec<Move>, Position) {
        let (mut moves, mut end) = (vec![self.mv], position.after(self.mv));
        for _ in 0..self.forced {
            moves.extend(end.only_capture());
            end = end.after(moves[moves.len() - 1]);
        }
        (moves, end)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    arena: &'a Arena,
    pub(crate) number: u32,
    header: &'a [AtomicU64; HEADER_WORDS],
}

impl<'a> Node<'a> {
    #[inline(always)]
    pub(super) fn at(arena: &'a Arena, number: u32) -> Node<'a> {
        let header =
            arena.words[number as usize..].first_chunk().expect("a node lies in its arena");
        Node { arena, number, header }
    }

    /// Fills in a new node, all but its edges and its estimate. The first `hints` of them are a guide's moves. The
    /// defender has 1 wherever the guide passes.
    #[inline(always)]
    pub(super) fn start(self, prior: Prior, edges: usize, hints: usize, work: f32) {
        let state = (hints as u64) << HINTS_SHIFT | (edges as u64) << EDGES_SHIFT;
        let Estimate { sizes: [white, black], result, draws } = prior.estimate;
        self.header[STATE].store(state, Relaxed);
        self.set(GUESSED_SIZES, white.open, black.open);
        self.set(GUESSED_RESULT_AND_TOP_SHARE, result, prior.top_share);
        self.set(RESULT_AND_COST, result, prior.cost);
        self.set(VALUE_AND_WORK, 0.0, work);
        self.set(DRAWS_AND_GUESSED_DRAWS, draws, draws);
    }

    #[inline(always)]
    fn get(self, word: usize) -> (f32, f32) {
        let bits = self.header[word].load(Relaxed);
        (f32::from_bits(bits as u32), f32::from_bits((bits >> 32) as u32))
    }

    #[inline(always)]
    fn set(self, word: usize, low: f32, high: f32) {
        self.header[word]
            .store(u64::from(high.to_bits()) << 32 | u64::from(low.to_bits()), Relaxed);
    }

    #[inline(always)]
    fn state(self) -> u64 {
        self.header[STATE].load(Acquire)
    }

    /// There are none if the node was cut down to its estimate, to save memory.
    #[inline(always)]
    pub(super) fn edges(self) -> &'a [AtomicU64] {
        &self.arena.words[self.number as usize + HEADER_WORDS..][..edge_count(self.state())]
    }

    #[inline(always)]
    pub(super) fn hints(self) -> usize {
        (self.state() >> HINTS_SHIFT) as usize & MAX_HINTS
    }

    #[inline(always)]
    pub(crate) fn solved(self) -> Option<Solved> {
        match Link::of(self.state()) {
            Link::Solved(solved) => Some(solved),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn solve(self, solved: Solved) {
        let with_link = |state| Some(state & !Link::MASK | Link::Solved(solved).to_bits());
        let _ = self.header[STATE].try_update(Release, Relaxed, with_link);
    }

    /// Undoes [`Node::solve`], for a root whose moves have changed.
    pub(super) fn reopen(self) {
        self.header[STATE].fetch_and(!Link::MASK, Relaxed);
    }

    /// Whether the stored proofs have been asked about it.
    #[inline(always)]
    pub(super) fn is_looked_up(self) -> bool {
        self.state() & IS_LOOKED_UP != 0
    }

    pub(super) fn mark_looked_up(self) {
        self.header[STATE].fetch_or(IS_LOOKED_UP, Relaxed);
    }

    /// The threads that are below it.
    #[inline(always)]
    pub(super) fn busy(self) -> f32 {
        f32::from((self.state() >> BUSY_SHIFT) as u16)
    }

    #[inline(always)]
    pub(super) fn enter(self) {
        self.header[STATE].fetch_add(1 << BUSY_SHIFT, Relaxed);
    }

    #[inline(always)]
    pub(super) fn leave(self) {
        self.header[STATE].fetch_sub(1 << BUSY_SHIFT, Relaxed);
    }

    /// In play, where it takes long to work out.
    #[inline(always)]
    pub(super) fn value(self, side: Color) -> f32 {
        sign(side) * self.get(VALUE_AND_WORK).0
    }

    /// The positions that have been created below it.
    #[inline(always)]
    pub(crate) fn work(self) -> f32 {
        self.get(VALUE_AND_WORK).1
    }

    #[inline(always)]
    pub(crate) fn size(self, winner: Color) -> Size {
        let (open, found) = self.get(SIZES + winner as usize);
        Size { open, found }
    }

    /// As of its last backup while it was open.
    #[inline(always)]
    pub(crate) fn estimate(self) -> Estimate {
        let sizes = [self.size(Color::White), self.size(Color::Black)];
        let (result, draws) = (self.get(RESULT_AND_COST).0, self.get(DRAWS_AND_GUESSED_DRAWS).0);
        Estimate { sizes, result, draws }
    }

    /// `value` is White's in play.
    #[inline(always)]
    pub(super) fn update(self, estimate: &Estimate, value: f32, more_work: u64) {
        self.set(VALUE_AND_WORK, value, self.work() + more_work as f32);
        self.set(SIZES, estimate.sizes[0].open, estimate.sizes[0].found);
        self.set(SIZES + 1, estimate.sizes[1].open, estimate.sizes[1].found);
        self.set(RESULT_AND_COST, estimate.result, self.get(RESULT_AND_COST).1);
        self.set(DRAWS_AND_GUESSED_DRAWS, estimate.draws, self.get(DRAWS_AND_GUESSED_DRAWS).1);
    }

    #[inline(always)]
    pub(super) fn prior(self) -> Prior {
        let (white, black) = self.get(GUESSED_SIZES);
        let (result, top_share) = self.get(GUESSED_RESULT_AND_TOP_SHARE);
        let sizes = [Size { open: white, found: 0.0 }, Size { open: black, found: 0.0 }];
        let estimate = Estimate { sizes, result, draws: self.get(DRAWS_AND_GUESSED_DRAWS).1 };
        Prior { estimate, cost: self.get(RESULT_AND_COST).1, top_share }
    }

    /// Reads an edge, and brings it up to date if its node has been solved.
    #[inline(always)]
    pub(super) fn edge(self, word: &AtomicU64) -> Edge {
        let edge = Edge(word.load(Acquire));
        let Link::Open(child) = edge.link() else { return edge };
        let Some(solved) = Node::at(self.arena, child).solved() else { return edge };
        let edge = Edge::solved(self.arena, edge.mv(), edge.forced(), solved);
        word.store(edge.0, Release);
        edge
    }

    pub(crate) fn branches(self) -> impl Iterator<Item = Branch> {
        self.edges().iter().filter_map(move |word| {
            let edge = self.edge(word);
            let (mv, forced, link) = (edge.mv(), edge.forced(), edge.link());
            let (estimate, work) = match link {
                Link::Untried => return None,
                Link::Open(child) => {
                    let child = Node::at(self.arena, child);
                    (child.estimate().before(forced), child.work())
                }
                Link::Solved(Solved::Drawn) => (Estimate::DRAWN, 0.0),
                Link::Solved(Solved::Won(winner, _)) => (Estimate::won(winner, edge.weight()), 0.0),
            };
            Some(Branch { mv, forced, link, estimate, work })
        })
    }
}

impl Edge {
    #[inline(always)]
    pub(super) fn solved(arena: &Arena, mv: Move, forced: u8, solved: Solved) -> Edge {
        let size = if let Solved::Won(_, win) = solved { win.size(arena) } else { 1 };
        Edge::new(mv, forced, Link::Solved(solved), size as f32 + f32::from(forced))
    }
}

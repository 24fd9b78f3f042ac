//! Backs a node up: finds what its moves add up to, and which of them are still open.
//!
//! As in proof-number search, the mover needs one move that wins, so its number is the least of its
//! moves'. The other side needs an answer to each, so its number is their sum.

use std::sync::atomic::Ordering::Acquire;

use antitb_rules::{Color, Move};

use super::arena::Arena;
use super::edge::{Edge, Link, Solved};
use super::estimate::{Estimate, Goal, Prospect, Size};
use super::node::{Node, Prior};
use super::select::{Exploration, OpenMove};
use super::win::Win;

/// All in which a search for a proof differs from one for the best move. It hears of each move that
/// is neither won nor lost.
pub(super) trait Steering {
    fn goal(&self) -> Goal;
    fn exploration(&self, mover: Color, work: f32) -> Exploration;
    /// The value of a move that leads to a node.
    fn open_move(&mut self, child: Node, estimate: &Estimate, mover: Color) -> f32;
    /// The value of the likeliest untried move, and the share by which it is selected.
    fn untried_move(
        &mut self,
        prior: &Prior,
        estimate: &Estimate,
        share: f32,
        mover: Color,
    ) -> (f32, f32);
    fn drawn_move(&mut self);
    fn prospect(&self, node: Node, mover: Color) -> Prospect;
}

pub(super) struct Backup {
    pub(super) estimate: Estimate,
    /// Who has won, or `Some(None)` for a draw.
    pub(super) end: Option<Option<Color>>,
    /// The move with the smallest proof for the mover.
    pub(super) best: Option<Move>,
    /// A strategy that has beaten one of the moves since the last backup.
    pub(super) answer: Option<Win>,
    pub(super) exploration: Exploration,
}

/// The moves of the node that was backed up last.
pub(super) struct MoveScan {
    tried: Box<[u16; 512]>,
    pub(super) open: Vec<OpenMove>,
}

impl MoveScan {
    pub(super) fn new() -> MoveScan {
        MoveScan { tried: Box::new([0; _]), open: Vec::new() }
    }

    /// If there are `trusted` moves, which are the node's first, the mover's number is theirs.
    #[inline(always)]
    pub(super) fn back_up(
        &mut self,
        arena: &Arena,
        mut steering: impl Steering,
        node: Node,
        mover: Color,
        trusted: Option<usize>,
    ) -> Backup {
        let (edges, goal) = (node.edges(), steering.goal());
        // The lowest bits of a share matter little, so `next` holds the place of the largest there.
        let (mut tried, mut next, mut untried_share) = (0, 0, 0.0);
        for (at, word) in edges.iter().enumerate() {
            let edge = Edge(word.load(Acquire));
            let share = if edge.is_untried() { edge.weight() } else { 0.0 };
            next = next.max(share.to_bits() | at as u32);
            untried_share += share;
            self.tried[tried % 512] = at as u16;
            tried += usize::from(!edge.is_untried());
        }

        self.open.clear();
        let (mut own, mut other) = (Size::NEVER, Size { open: 0.0, found: 1.0 });
        let (mut won, mut has_draw, mut best, mut answer) = (f32::INFINITY, false, None, None);
        for &at in &self.tried[..tried] {
            let (at, word) = (usize::from(at), &edges[usize::from(at)]);
            let (before, edge) = (Edge(word.load(Acquire)), node.edge(word));
            match edge.link() {
                Link::Untried => unreachable!("a link never goes back"),
                Link::Open(child) => {
                    let child = Node::at(arena, child);
                    let estimate = child.estimate().before(edge.forced());
                    let [size, against] =
                        [estimate.sizes[mover as usize], estimate.sizes[!mover as usize]];
                    if size.cost(goal) < own.cost(goal)
                        && won == f32::INFINITY
                        && (at < trusted.unwrap_or(usize::MAX) || best.is_none())
                    {
                        (own, best) = (size, Some(edge.mv()));
                    }
                    other = Size {
                        open: other.open + against.open,
                        found: other.found + against.found,
                    };
                    let value = steering.open_move(child, &estimate, mover);
                    let (work, busy) = (child.work(), child.busy());
                    self.open.push(OpenMove { at, value, work, busy, share: edge.weight() });
                }
                Link::Solved(Solved::Drawn) => {
                    (has_draw, other) = (true, Size::NEVER);
                    steering.drawn_move();
                }
                Link::Solved(Solved::Won(winner, _)) if winner == mover => {
                    if edge.weight() < won {
                        (won, best) = (edge.weight(), Some(edge.mv()));
                    }
                }
                Link::Solved(Solved::Won(_, win)) => {
                    other.found += edge.weight();
                    answer = if before != edge && !win.is_leaf() { Some(win) } else { answer };
                }
            }
        }

        let exploration = steering.exploration(mover, node.work());
        if tried < edges.len() {
            let (prior, share) = (node.prior(), f32::from_bits(next & !511));
            let estimate = untried_estimate(&prior, share, mover);
            let size = estimate.sizes[mover as usize];
            if size.cost(goal) < own.cost(goal) && (trusted.is_none() || best.is_none()) {
                own = size;
            }
            other.open += prior.estimate.sizes[!mover as usize].open * untried_share;
            let (value, share) = steering.untried_move(&prior, &estimate, share, mover);
            let (at, value) = (next as usize & 511, value + exploration.optimism);
            self.open.push(OpenMove { at, value, work: 0.0, busy: 0.0, share });
        }

        own.found += 1.0;
        let (estimate, end) = match self.open.is_empty() {
            _ if won < f32::INFINITY => (Estimate::won(mover, won + 1.0), Some(Some(mover))),
            true if has_draw => (Estimate::DRAWN, Some(None)),
            true => (Estimate::won(!mover, other.found), Some(Some(!mover))),
            false => (Estimate::new(mover, own, other, steering.prospect(node, mover)), None),
        };
        Backup { estimate, end, best, answer, exploration }
    }
}

/// A move's share of the policy is its part of the other side's proof, and says how much larger than
/// the least it makes the mover's.
#[inline(always)]
fn untried_estimate(prior: &Prior, share: f32, mover: Color) -> Estimate {
    let mut estimate = prior.estimate;
    estimate.sizes[mover as usize].open *= prior.top_share / share;
    estimate.sizes[!mover as usize].open *= share;
    estimate
}

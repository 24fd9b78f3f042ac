//! Finding a position in a proof.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use antitb_rules::{Color, Move, Position};

use super::format::Node;
use super::tiers::{Entry, FILTER_BITS, FLOORS, Supply, Tier, tier_of};
use super::walk::{Walk, is_in_time};
use super::{Key, Proof, Root};

/// Where a proof holds a position.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    /// The root below which it lies.
    pub root: &'a Root,
    /// The offset of its strategy.
    pub node: u32,
    /// The most plies until a capture, a pawn move or the end of the game.
    plies: u8,
}

/// A move that a proof plays or answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The move.
    pub mv: Move,
    /// The size of the proof after the move.
    pub positions: u64,
    /// False for a move that only leads to roots.
    pub proved: bool,
}

impl Proof {
    /// The side that the proof shows to win, at the position's clock.
    pub fn winner(&self, position: &Position) -> Option<Color> {
        self.find(position).map(|found| found.root.winner)
    }

    /// The move with which the side to move wins, at the position's clock. There is none where the
    /// proof hands over to a table. Following these moves never repeats a position.
    pub fn winning_move(&self, position: &Position) -> Option<Move> {
        let found = self.find(position).filter(|found| found.root.winner == position.turn())?;
        let Node::Moves(mut edges) = self.nodes().get(found.node)? else { return None };
        edges.next().map(|(m, _)| m).filter(|m| position.legal_moves().contains(m))
    }

    /// Empty if the proof is unsound.
    #[inline]
    fn tier(&self, root: usize, tier: usize) -> &Tier {
        self.tiers(root).tiers[tier].get().unwrap_or_else(|| self.build_tier(root, tier))
    }

    #[cold]
    fn build_tier(&self, root: usize, tier: usize) -> &Tier {
        let (index, root) = (self.tiers(root), &self.roots()[root]);
        index.tiers[tier].get_or_init(|| {
            let (mut entries, started) = (Vec::new(), Instant::now());
            // A fault anywhere spoils the root, so only the repertoire is not walked to its leaves.
            let min_men = if self.is_trusted() { FLOORS[tier] } else { 0 };
            let walk = Walk { min_men, ..self.walk_of(root) };
            let extent = walk.run(&index.root, root.node, |visit| {
                if tier_of(visit.position.occupied().count_ones()) == tier {
                    let key = Key::of(visit.position);
                    entries.push(Entry { key, plies: visit.plies, node: visit.node });
                }
            });
            if extent.is_none() {
                entries.clear();
            }
            let tier = Tier::new(entries);
            index.nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            tier
        })
    }

    fn branches_below(&self, position: &Position, found: Found<'_>) -> Vec<Branch> {
        let Some(Node::Moves(edges)) = self.nodes().get(found.node) else { return Vec::new() };
        let branch = |(mv, child)| {
            let extent = self.walk_of(found.root).run(&position.play(mv)?, child, |_| ())?;
            Some(Branch { mv, positions: extent.positions, proved: true })
        };
        edges.filter_map(branch).collect()
    }

    fn branches_to_roots(&self, position: &Position) -> Vec<Branch> {
        let mut branches: Vec<Branch> = Vec::new();
        for root in self.roots() {
            let mut steps = root.line.positions().zip(&root.line.moves);
            let Some((_, &mv)) = steps.find(|(at, _)| at.repeats(position)) else { continue };
            match branches.iter_mut().find(|branch| branch.mv == mv) {
                Some(branch) => branch.positions += root.positions,
                None => {
                    let proved = self.find(&position.after(mv)).is_some();
                    branches.push(Branch { mv, positions: root.positions, proved });
                }
            }
        }
        branches
    }
}

#[doc(hidden)]
impl Proof {
    /// The fewest men of each part of the index, in the order in which a game reaches them.
    pub const TIERS: [u32; FLOORS.len()] = FLOORS;

    /// Indexes the positions of at least `men` men now, so that no look-up of them has to wait.
    pub fn prepare(&self, men: u32) {
        for root in 0..self.roots().len() {
            (0..=tier_of(men)).for_each(|tier| _ = self.tier(root, tier));
        }
    }

    /// The time that look-ups have spent on indexing so far.
    pub fn indexing_time(&self) -> Duration {
        let each = (0..self.roots().len()).map(|root| self.tiers(root).nanoseconds.load(Relaxed));
        Duration::from_nanos(each.sum())
    }

    /// The most memory that indexing these roots takes: their entries, and for a moment the spare
    /// room of the longest list and the positions that its walk remembers.
    pub fn index_bytes<'a>(roots: impl Iterator<Item = &'a Root> + Clone) -> u64 {
        const WHILE_WALKING: u64 = 64;
        let sizes = roots.map(|root| root.positions);
        (size_of::<Entry>() + FILTER_BITS / 8) as u64 * sizes.clone().sum::<u64>()
            + WHILE_WALKING * sizes.max().unwrap_or(0)
    }

    /// Like [`Proof::find`], but only if no line of the proof can pass through one of `avoided`.
    pub fn find_avoiding(&self, position: &Position, avoided: &[Position]) -> Option<Found<'_>> {
        // Along a line, `plies` falls with every move that leaves the clock running.
        let found = self.find(position)?;
        let is_table =
            |at: &Found<'_>| matches!(self.nodes().get(at.node), Some(Node::Table { .. }));
        let may_be_reached = |other: &Position| {
            !other.repeats(position)
                && (is_table(&found)
                    || other.occupied().count_ones() as usize <= antitb_rules::MAX_MEN
                    || self.find(&other.with_clock(0)).is_some_and(|at| at.plies < found.plies))
        };
        (!avoided.iter().any(may_be_reached)).then_some(found)
    }

    /// Of several strategies, takes the one that resets the clock soonest.
    pub fn find(&self, position: &Position) -> Option<Found<'_>> {
        let supply = Supply::of(position);
        let (key, tier) = (Key::of(position), tier_of(position.occupied().count_ones()));
        let roots = (0..self.roots().len()).filter(|&root| self.tiers(root).may_hold(supply));
        let found = roots.filter_map(|root| {
            let entry = self.tier(root, tier).get(key)?;
            Some(Found { root: &self.roots()[root], node: entry.node, plies: entry.plies })
        });
        found.min_by_key(|found| found.plies).filter(|found| is_in_time(position, found.plies))
    }

    /// The moves of the proof in a position, or else those that lead to its roots; largest first.
    pub fn branches(&self, position: &Position) -> Vec<Branch> {
        let mut branches = match self.find(position) {
            Some(found) => self.branches_below(position, found),
            None => self.branches_to_roots(position),
        };
        branches.sort_by_key(|branch| (std::cmp::Reverse(branch.positions), branch.mv));
        branches
    }
}

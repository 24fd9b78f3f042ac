//! The lower level: a proof-number search of one position, small enough to stay in cache.
//!
//! Numbers are for the side to move, whose goal is to win if it is the winner, and else not to lose.

use antitb_proof::{Key, KeyMap, Strategies, Strategy};
use antitb_rules::{Move, MoveList, Position, Square};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::Error;

use super::estimate;
use super::terminal::{Status, TerminalTest};
use super::transpositions::Transpositions;

const SETTLED: u32 = u32::MAX;
/// In the transposition table, these take the place of the proof number of a settled position.
pub(super) const WON: u32 = u32::MAX;
const FAILED: u32 = 0;
/// Marks an open leaf whose numbers came from the transposition table.
const RECALLED: u32 = 1;
/// The search ends if a line gets this long.
pub(super) const MAX_DEPTH: usize = 200;
/// The nodes between two looks at the time.
const POLL_NODES: usize = 1024;
const MIN_REMEMBERED_WORK: u32 = 20;

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The estimated leaves that it takes to show that the mover reaches its goal.
    proof: u32,
    /// The same, to show that it does not.
    disproof: u32,
    /// The first child, or the strategy of a won leaf, or [`RECALLED`].
    first: u32,
    /// The nodes created below.
    pub(super) work: u32,
    children: u16,
    pub(super) mv: Move,
}

impl Node {
    #[inline(always)]
    fn leaf(
        terminal: &TerminalTest,
        position: &Position,
        earlier: &[Position],
        mv: Move,
        inherited: Option<(u32, u32)>,
    ) -> Result<Node, Error> {
        let (is_won, first) = match terminal.status(position, earlier)? {
            Status::Open => {
                let (proof, disproof) = match inherited {
                    Some(numbers) => numbers,
                    None => estimate::numbers(terminal, position)?,
                };
                return Ok(Node { proof, disproof, first: 0, work: 0, children: 0, mv });
            }
            Status::Won(strategy) => (true, strategy.0),
            Status::Failed => (false, 0),
        };
        let succeeds = is_won == (position.turn() == terminal.winner);
        let (proof, disproof) = if succeeds { (0, SETTLED) } else { (SETTLED, 0) };
        Ok(Node { proof, disproof, first, work: 0, children: 0, mv })
    }

    pub(super) fn numbers(&self) -> [f32; 2] {
        [self.proof, self.disproof].map(|number| (number as f32).ln())
    }

    /// The logarithm of the mover's odds, which is infinite once the node is settled.
    pub(super) fn odds(&self) -> f32 {
        match (self.proof, self.disproof) {
            (0, _) => f32::INFINITY,
            (_, 0) => f32::NEG_INFINITY,
            (proof, disproof) => (disproof as f32 / proof as f32).ln(),
        }
    }
}

/// A node on the current path. The search stays below it until a number reaches its limit.
#[derive(Clone, Copy)]
struct Frame {
    node: u32,
    proof_limit: u32,
    disproof_limit: u32,
    nodes_before: u32,
}

/// An expanded position at clock 0, whose children its transpositions share.
#[derive(Clone, Copy, Default)]
struct Slot {
    key: Key,
    node: u32,
    is_winners_turn: bool,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    slots: Vec<Slot>,
    frames: Vec<Frame>,
    /// The positions that lead to the root, then those of the frames.
    path: Vec<Position>,
    moves: MoveList,
}

impl Tree {
    pub(super) const BYTES_PER_NODE: usize = size_of::<Node>() + size_of::<Slot>() / 4;

    /// Searches the last position of `path` until it is settled or has about `budget` nodes.
    pub(super) fn search(
        &mut self,
        terminal: &TerminalTest,
        tt: &Transpositions,
        path: &[Position],
        budget: usize,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let (position, earlier) = path.split_last().expect("a path has a position");
        let no_move = Move::new(Square::at(0), Square::at(0), None);
        self.nodes.clear();
        self.slots.clear();
        self.nodes.push(Node::leaf(terminal, position, earlier, no_move, None)?);
        if self.root().odds().is_infinite() {
            return Ok(());
        }
        self.slots.resize((budget / 8).next_power_of_two(), Slot::default());
        path.clone_into(&mut self.path);
        let root =
            Frame { node: 0, proof_limit: SETTLED, disproof_limit: SETTLED, nodes_before: 0 };
        self.frames = vec![root];
        kernel!(Simd::detect(), grow_tree, || self.grow(terminal, tt, budget, should_stop),)
    }

    #[inline(always)]
    fn grow(
        &mut self,
        terminal: &TerminalTest,
        tt: &Transpositions,
        mut budget: usize,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let mut next_poll = POLL_NODES;
        while let Some(&frame) = self.frames.last() {
            if self.nodes[frame.node as usize].children == 0 {
                self.expand(terminal, tt, frame.node)?;
                if self.nodes.len() >= next_poll {
                    next_poll += POLL_NODES;
                    budget = if should_stop() { 0 } else { budget };
                }
                budget = if self.frames.len() >= MAX_DEPTH { 0 } else { budget };
            }
            match self.update(frame).filter(|_| self.nodes.len() < budget) {
                Some(child) => {
                    let mv = self.nodes[child.node as usize].mv;
                    self.path.push(self.path[self.path.len() - 1].after(mv));
                    self.frames.push(child);
                }
                None => {
                    self.nodes[frame.node as usize].work +=
                        self.nodes.len() as u32 - frame.nodes_before;
                    self.frames.pop();
                    self.path.pop();
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn expand(
        &mut self,
        terminal: &TerminalTest,
        tt: &Transpositions,
        node: u32,
    ) -> Result<(), Error> {
        let position = self.path[self.path.len() - 1];
        // At clock 0 nothing earlier can repeat, so the way here makes no difference.
        let key = (position.clock() == 0 && node != 0).then(|| Key::of(&position));
        let place = key.map_or(0, |key| key.0[0] as usize & (self.slots.len() - 1));
        // These two often miss the cache. They are read first, and used once the moves are listed.
        let (slot, recalled) = (self.slots[place], key.map(|key| tt.read(key)));
        position.list_moves(&mut self.moves);
        if let Some((key, recalled)) = key.zip(recalled) {
            let is_winners_turn = position.turn() == terminal.winner;
            if slot.key == key {
                let twin = self.nodes[slot.node as usize];
                let node = &mut self.nodes[node as usize];
                (node.first, node.children) = (twin.first, twin.children);
                return Ok(());
            }
            let leaf = &mut self.nodes[node as usize];
            if let Some(known) = recalled.value().filter(|_| leaf.first != RECALLED) {
                let succeeds = (known[0] == WON) == is_winners_turn;
                (leaf.proof, leaf.disproof, leaf.first) = match known {
                    [WON | FAILED, strategy] if succeeds => (0, SETTLED, strategy),
                    [WON | FAILED, strategy] => (SETTLED, 0, strategy),
                    [proof, disproof] => (proof, disproof, RECALLED),
                };
                return Ok(());
            }
            self.slots[place] = Slot { key, node, is_winners_turn };
        }
        let first = self.nodes.len() as u32;
        // A forced move changes no estimate, which spares the network.
        let parent = self.nodes[node as usize];
        let inherited = (self.moves.len() == 1).then_some((parent.disproof, parent.proof));
        for &mv in &self.moves {
            self.nodes.push(Node::leaf(terminal, &position.after(mv), &self.path, mv, inherited)?);
        }
        let node = &mut self.nodes[node as usize];
        (node.first, node.children) = (first, self.moves.len() as u16);
        Ok(())
    }

    /// Recomputes a node's numbers. While they are within its limits, gives the child to search.
    #[inline(always)]
    fn update(&mut self, frame: Frame) -> Option<Frame> {
        let node = self.nodes[frame.node as usize];
        let children = self.children(&node);
        children.first()?;
        // A child's place rides in the low bits, which finds the best two without a branch.
        let (mut best, mut second, mut sum) = (u64::MAX, u64::MAX, 0);
        for (place, child) in children.iter().enumerate() {
            let ranked = u64::from(child.disproof) << 32 | place as u64;
            second = second.min(best.max(ranked));
            best = best.min(ranked);
            sum += u64::from(child.proof);
        }
        let (proof, place, second) = ((best >> 32) as u32, best as u32, (second >> 32) as u32);
        let disproof = if proof == 0 { SETTLED } else { sum.min(u64::from(SETTLED - 1)) as u32 };
        let child_proof = children[place as usize].proof;
        let stored = &mut self.nodes[frame.node as usize];
        (stored.proof, stored.disproof) = (proof, disproof);
        (proof < frame.proof_limit && disproof < frame.disproof_limit).then(|| Frame {
            node: node.first + place,
            proof_limit: frame.disproof_limit - (disproof - child_proof),
            // Going somewhat past the second best saves many walks up and down the tree.
            disproof_limit: frame.proof_limit.min(second.saturating_add(second / 8 + 1)),
            nodes_before: self.nodes.len() as u32,
        })
    }

    /// Notes the positions that took some work, for later searches.
    pub(super) fn remember(
        &self,
        tt: &Transpositions,
        strategies: &mut Strategies,
        known: &mut KeyMap<u32, Strategy>,
    ) {
        for slot in self.slots.iter().filter(|slot| slot.node != 0) {
            let node = &self.nodes[slot.node as usize];
            if node.work < MIN_REMEMBERED_WORK {
                continue;
            }
            let value = match (node.proof, node.disproof, slot.is_winners_turn) {
                (0, _, true) | (_, 0, false) => [WON, self.strategy(node, strategies, known).0],
                (0, _, _) | (_, 0, _) => [FAILED, 1],
                (proof, disproof, _) => [proof, disproof],
            };
            tt.set(slot.key, value);
        }
    }

    pub(super) fn root(&self) -> &Node {
        &self.nodes[0]
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub(super) fn children(&self, node: &Node) -> &[Node] {
        match node.children {
            0 => &[],
            count => &self.nodes[node.first as usize..][..count.into()],
        }
    }

    /// The strategy of a node that the winner has won. `known` remembers those of this search.
    pub(super) fn strategy(
        &self,
        node: &Node,
        strategies: &mut Strategies,
        known: &mut KeyMap<u32, Strategy>,
    ) -> Strategy {
        if node.children == 0 {
            return Strategy(node.first);
        }
        if let Some(&strategy) = known.get(&node.first) {
            return strategy;
        }
        let needed = self.children(node).iter().filter(|c| node.disproof == 0 || c.disproof == 0);
        let mut edges: Vec<_> =
            needed.map(|child| (child.mv, self.strategy(child, strategies, known))).collect();
        if node.proof == 0 {
            edges.sort_by_key(|edge| strategies.size(edge.1));
            edges.truncate(1);
        }
        let strategy = strategies.join(&mut edges);
        known.insert(node.first, strategy);
        strategy
    }
}

//! Tries a move: its position is terminal, or known already, or else gets a node.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use antitb_proof::Key;
use antitb_rules::{Color, Move, Position};
use antitb_support::kernel;

use super::edge::{Edge, Link, Solved};
use super::estimate::{Estimate, Goal, Size};
use super::inherit::Inheritance;
use super::node::{HEADER_WORDS, MAX_HINTS, Node, Prior};
use super::searcher::{Halt, Searcher};
use super::transpositions::Entry;
use crate::math::ln;
use crate::network::MAX_SIZE;

/// A smaller proof is sooner found again than looked up in the journal.
const LEAST_STORED_SIZE: f32 = 16.0;

impl<'a> Searcher<'a> {
    /// A new node for some of a position's legal moves, which must not be none.
    pub(crate) fn open(&mut self, position: &Position, allowed: &[Move]) -> Result<Node<'a>, Halt> {
        self.nodes += 1;
        position.list_moves(&mut self.moves);
        let prior = self.evaluate(position);
        let mut kept = self.moves.iter().map(|mv| allowed.contains(mv));
        self.evaluator.shares.retain(|_| kept.next() == Some(true));
        self.moves.retain(|mv| allowed.contains(mv));
        self.create(position, prior, 1.0)
    }

    /// Gives a new node what an earlier search has found out about its moves.
    pub(super) fn inherit(&self, node: Node<'a>, Inheritance(edges): &Inheritance) {
        for word in node.edges() {
            let mv = Edge(word.load(Relaxed)).mv();
            edges.iter().find(|edge| edge.mv() == mv).inspect(|edge| word.store(edge.0, Relaxed));
        }
        let work: f32 = node.branches().map(|branch| branch.work).sum();
        self.update(node, &node.estimate(), work as u64);
    }

    /// Gives every move of a node its first look.
    pub(crate) fn try_all(&mut self, node: Node<'a>, position: &Position) -> Result<(), Halt> {
        self.path.push(*position);
        let is_untried = |&at: &usize| Edge(node.edges()[at].load(Acquire)).is_untried();
        let tried =
            (0..node.edges().len()).filter(is_untried).try_for_each(|at| self.try_move(node, at));
        self.path.pop();
        tried
    }

    /// Plays a move of the path's last position and the forced captures after it, and links its edge
    /// to where they end. The edge is untried, or leads to a node that was cut down.
    #[inline(never)]
    pub(super) fn try_move(&mut self, node: Node<'a>, at: usize) -> Result<(), Halt> {
        kernel!(self.simd, try_move, || {
            let (word, arena) = (&node.edges()[at], &self.tree.arena);
            let old = Edge(word.load(Acquire));
            let (mut position, mut forced) = (self.path[self.path.len() - 1].after(old.mv()), 0);
            let link = loop {
                self.nodes += 1;
                self.table_hits += u64::from(self.task.terminal.endings.may_have(&position));
                if let Some(solved) = self.task.terminal.solve(&position, &self.path)? {
                    break Link::Solved(solved);
                }
                let Some(capture) = position.only_capture() else {
                    break self.reach(node, old, &position, forced)?;
                };
                (position, forced) = (position.after(capture), forced + 1);
            };
            let new = match link {
                Link::Solved(solved) => Edge::solved(arena, old.mv(), forced, solved),
                _ => Edge::new(old.mv(), forced, link, old.weight()),
            };
            // Another thread may have been quicker, and a result is never undone.
            if !matches!(old.link(), Link::Solved(_)) {
                let _ = word.compare_exchange(old.0, new.0, Release, Relaxed);
            }
            Ok(())
        })
    }

    /// What is known of a position that has a choice of moves, or else a new node for it.
    #[inline(always)]
    fn reach(
        &mut self,
        parent: Node<'a>,
        edge: Edge,
        position: &Position,
        forced: u8,
    ) -> Result<Link, Halt> {
        let (key, arena) = (Key::of(position), &self.tree.arena);
        self.tree.transpositions.prefetch(key);
        position.list_moves(&mut self.moves);
        let mut pruned =
            if let Link::Open(pruned) = edge.link() { Some(Node::at(arena, pruned)) } else { None };
        match self.tree.transpositions.get(key) {
            // At clock 0 a position has no history, so all ways to it can share a node.
            Link::Open(twin) if position.clock() == 0 => match Node::at(arena, twin) {
                twin if twin.edges().is_empty() && twin.solved().is_none() => pruned = Some(twin),
                _ => return Ok(Link::Open(twin)),
            },
            Link::Solved(Solved::Won(winner, win)) => {
                if self.wins_again(position, winner, win)? {
                    return Ok(Link::Solved(Solved::Won(winner, win)));
                }
                position.list_moves(&mut self.moves);
            }
            _ => {}
        }
        let loser = self.path[self.path.len() - 1].turn();
        let mut prior = self.evaluate(position);
        let [white, black] = Color::ALL.map(|side| prior.estimate.size(side));
        if (self.ancestors.is_empty() || white.min(black) >= LEAST_STORED_SIZE)
            && let Some(solved) = self.recall(position)?
        {
            return Ok(Link::Solved(solved));
        }
        if self.ancestors.is_empty()
            && let Some(solved) = self.consult_books(position)?
        {
            return Ok(Link::Solved(solved));
        }
        // A player has looked the root's moves up already, as far as its time allowed.
        if self.ancestors.is_empty()
            && self.goal != Goal::Play
            && let Some(solved) = self.consult_proofs(position, true)?
        {
            return Ok(Link::Solved(solved));
        }
        if let Some(win) = self.borrow(parent, position, !loser, prior.estimate.size(!loser))? {
            return Ok(Link::Solved(Solved::Won(!loser, win)));
        }
        let mut work = 1.0 + f32::from(forced);
        if let Some(pruned) = pruned {
            let size = |side| Size { open: pruned.estimate().size(side).min(MAX_SIZE), found: 0.0 };
            prior.estimate = Estimate { sizes: Color::ALL.map(size), ..pruned.estimate() };
            work = pruned.work();
        }
        let link = Link::Open(self.create(position, prior, work)?.number);
        if position.clock() == 0 {
            self.tree.transpositions.put(Entry::new(key, link));
        }
        Ok(link)
    }

    /// The position's moves must be listed. The evaluator is left with their shares.
    #[inline(always)]
    fn evaluate(&mut self, position: &Position) -> Prior {
        let mut guess = self.evaluator.evaluate(position, &self.moves);
        if let Some(teacher) = self.task.teacher {
            guess = teacher(position, guess);
        }
        let mut estimate = Estimate::guessed(self.goal, position.turn(), guess);
        let mut cost = 0.0;
        if let Goal::Prove(winner) = self.aim {
            let size = &mut estimate.sizes[winner as usize].open;
            cost = ln(*size);
            let analogy = self.tree.analogies.slot(position, winner).get();
            analogy.correct(self.constants, size, &self.moves, &mut self.evaluator.shares);
        }
        Prior { estimate, cost, top_share: 0.0 }
    }

    /// A node for the listed moves, with the evaluator's shares.
    #[inline(always)]
    fn create(
        &mut self,
        position: &Position,
        mut prior: Prior,
        work: f32,
    ) -> Result<Node<'a>, Halt> {
        let (shares, mut hints) = (&mut self.evaluator.shares, 0);
        if let (Some(guide), Goal::Prove(winner)) = (self.task.guide, self.goal)
            && let Some(open) = guide.outlook(position).filter(|open| open.hinted > 0.0)
        {
            prior.estimate.sizes[winner as usize].open = open.hinted;
            if position.turn() == winner {
                for &hint in guide.choices(position).iter().take(MAX_HINTS) {
                    let Some(at) = self.moves.iter().position(|&mv| mv == hint) else { continue };
                    self.moves.swap(hints, at);
                    (shares[at], shares[hints]) = (shares[hints], 1.0);
                    hints += 1;
                }
            } else {
                hints = 1;
            }
        }
        let arena = &self.tree.arena;
        let number = self.run.take(arena, HEADER_WORDS + self.moves.len()).ok_or(Halt::Full)?;
        let (words, mut top) = (&arena.words[number as usize + HEADER_WORDS..], 0);
        for ((word, &mv), &share) in words.iter().zip(&self.moves).zip(&*shares) {
            let edge = Edge::new(mv, 0, Link::Untried, share);
            word.store(edge.0, Relaxed);
            top = top.max(edge.0);
        }
        prior.top_share = Edge(top).weight();
        let node = Node::at(arena, number);
        node.start(prior, self.moves.len(), hints, work);
        self.update(node, &prior.estimate, 0);
        Ok(node)
    }
}

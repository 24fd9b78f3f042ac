//! One thread's walk through the tree: down to a move that is worth trying, and back with the news.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use antitb_proof::{Key, MAX_PLIES};
use antitb_rules::{Color, Move, MoveList, Position};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::Error;

use super::Task;
use super::arena::Run;
use super::backup::{Backup, MoveScan};
use super::edge::{Edge, Link, Solved};
use super::estimate::{Estimate, Goal, Prospect};
use super::node::Node;
use super::playing::Playing;
use super::proving::Proving;
use super::transpositions::Entry;
use super::tree::Tree;
use super::win::Win;
use crate::constants::Constants;
use crate::math::ln;
use crate::network::Evaluator;

/// Leaves room in a proof for the forced captures, and for a strategy that is found elsewhere.
pub(super) const MAX_DEPTH: usize = MAX_PLIES * 4 / 5;
/// About a tenth of a millisecond.
const STEPS_BETWEEN_POLLS: u32 = 64;
/// The aim is chosen anew when the work has grown by one part in so many, and by so many nodes.
const TURNS: u64 = 16;
const LEAST_TURN: u64 = 256;
/// A visit with a smaller budget says too little about a guess to learn from.
const LEAST_LESSON: u64 = 4;

/// Why a thread leaves the tree early.
pub(crate) enum Halt {
    /// The search is over, or another thread has solved a node above.
    Recalled,
    Full,
    Table(Box<Error>),
}

impl From<Box<Error>> for Halt {
    fn from(error: Box<Error>) -> Halt {
        Halt::Table(error)
    }
}

pub(crate) struct Searcher<'a> {
    pub(super) tree: &'a Tree,
    pub(super) task: &'a Task<'a>,
    pub(super) constants: &'a Constants,
    pub(super) goal: Goal,
    /// What steers it: the goal, or for a while the other side's proof, which would refute that.
    pub(crate) aim: Goal,
    should_stop: &'a dyn Fn() -> bool,
    pub(super) simd: Simd,
    pub(super) evaluator: Evaluator<'a>,
    scan: MoveScan,
    /// The room in which play weighs the prospects of moves.
    prospects: Vec<(f32, Prospect)>,
    pub(super) run: Run,
    /// The positions above, from before the root.
    pub(super) path: Vec<Position>,
    /// The nodes that it is below.
    pub(super) ancestors: Vec<Node<'a>>,
    pub(super) moves: MoveList,
    pub(super) answers: Vec<Win>,
    edges: Vec<(Move, Win)>,
    /// The positions that it has created, and how many of them the tree has been told of.
    pub(super) nodes: u64,
    nodes_told: u64,
    pub(super) table_hits: u64,
    steps: u32,
}

impl<'a> Searcher<'a> {
    pub(crate) fn new(
        tree: &'a Tree,
        task: &'a Task<'a>,
        should_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let simd = Simd::detect();
        Searcher {
            tree,
            task,
            constants: task.heuristics.constants,
            goal: task.terminal.goal,
            aim: task.terminal.goal,
            should_stop,
            simd,
            evaluator: Evaluator::new(task.heuristics.network, simd),
            scan: MoveScan::new(),
            prospects: Vec::new(),
            run: Run::default(),
            path: task.history.to_vec(),
            ancestors: Vec::new(),
            moves: MoveList::new(),
            answers: Vec::new(),
            edges: Vec::new(),
            nodes: 0,
            nodes_told: 0,
            table_hits: 0,
            steps: 0,
        }
    }

    /// Searches for a while, toward whichever answer looks the nearer.
    pub(super) fn visit_root(&mut self, root: Node<'a>) -> Result<Estimate, Halt> {
        if let Goal::Prove(winner) = self.goal {
            let prover = root.estimate().prover(self.constants, winner);
            self.aim = Goal::Prove(if root.is_on_track(winner) { winner } else { prover });
        }
        self.visit(root, &self.task.root, LEAST_TURN.max(root.work() as u64 / TURNS))
    }

    /// Searches below a node until it is solved, or about `budget` positions have been created.
    #[inline(never)]
    pub(crate) fn visit(
        &mut self,
        node: Node<'a>,
        position: &Position,
        budget: u64,
    ) -> Result<Estimate, Halt> {
        self.path.push(*position);
        self.ancestors.push(node);
        let estimate = kernel!(self.simd, visit_node, || self.work_on(node, position, budget));
        self.ancestors.pop();
        self.path.pop();
        estimate
    }

    #[inline(always)]
    fn work_on(
        &mut self,
        node: Node<'a>,
        position: &Position,
        budget: u64,
    ) -> Result<Estimate, Halt> {
        let (goal, mover, start) = (self.aim, position.turn(), self.nodes);
        let (end, mut counted, mut progress) = (start.saturating_add(budget), start, Ok(()));
        let backup = loop {
            let backup = self.back_up(node, mover);
            if backup.end.is_some() {
                break backup;
            }
            self.update(node, &backup.estimate, self.nodes - counted);
            counted = self.nodes;
            if let Some(answer) = backup.answer
                && self.lend(node, answer)?
            {
                continue;
            }
            if let (1.., Goal::Prove(winner)) = (node.hints(), self.goal) {
                node.follow_guide(&mut self.scan.open, winner, mover);
            }
            if self.nodes >= end || progress.is_err() || node.solved().is_some() {
                break backup;
            }
            let Some(at) = backup.exploration.choose(&self.scan.open) else { break backup };
            progress = self.step(node, position, at, end - self.nodes);
        };
        if let Some(winner) = backup.end {
            self.settle(node, position, winner)?;
        }
        if let Goal::Prove(winner) = goal
            && (backup.end.is_some() || budget >= LEAST_LESSON)
        {
            self.learn(node, position, winner, &backup);
        }
        progress.map(|()| backup.estimate)
    }

    #[inline(always)]
    fn back_up(&mut self, node: Node<'a>, mover: Color) -> Backup {
        let (arena, constants) = (&self.tree.arena, self.constants);
        match self.aim {
            Goal::Prove(winner) => self.scan.back_up(
                arena,
                Proving { constants, winner },
                node,
                mover,
                node.trusted_moves(winner, mover),
            ),
            Goal::Play => {
                self.prospects.clear();
                let playing = Playing { constants, moves: &mut self.prospects };
                self.scan.back_up(arena, playing, node, mover, None)
            }
        }
    }

    #[inline(always)]
    pub(super) fn update(&self, node: Node<'a>, estimate: &Estimate, more_work: u64) {
        let is_play = self.goal == Goal::Play;
        let value = if is_play { estimate.value(self.constants, Color::White) } else { 0.0 };
        node.update(estimate, value, more_work);
    }

    /// Spends part of a budget on one edge.
    #[inline(always)]
    fn step(
        &mut self,
        node: Node<'a>,
        position: &Position,
        at: usize,
        budget: u64,
    ) -> Result<(), Halt> {
        self.poll()?;
        let edge = Edge(node.edges()[at].load(Acquire));
        let child = match edge.link() {
            Link::Solved(_) => return Ok(()),
            Link::Open(child) if !Node::at(&self.tree.arena, child).edges().is_empty() => {
                Node::at(&self.tree.arena, child)
            }
            _ => return self.try_move(node, at),
        };
        if self.ancestors.len() >= MAX_DEPTH {
            // It stays open, and looks ever less worth the while.
            self.nodes += budget.min(1 + child.work() as u64).min(1 << 10);
            return Ok(());
        }
        let budget = budget.min(1 + (child.work() * self.constants.growth) as u64);
        let end = end_of(position, edge);
        if self.try_stored_proofs(child, &end)? {
            return Ok(());
        }
        child.enter();
        let visited = match self.task.jobs.map_or(Ok(false), |jobs| self.try_job(jobs, child, &end))
        {
            Ok(false) => self.visit(child, &end, budget).map(drop),
            was_a_job => was_a_job.map(drop),
        };
        child.leave();
        visited
    }

    #[inline(always)]
    pub(super) fn poll(&mut self) -> Result<(), Halt> {
        self.steps += 1;
        if self.steps < STEPS_BETWEEN_POLLS { Ok(()) } else { self.poll_now() }
    }

    pub(super) fn poll_now(&mut self) -> Result<(), Halt> {
        self.steps = 0;
        self.tell_counts();
        let is_needless = self.ancestors.iter().any(|node| node.solved().is_some());
        if is_needless || (self.should_stop)() { Err(Halt::Recalled) } else { Ok(()) }
    }

    fn tell_counts(&mut self) {
        self.tree.nodes.fetch_add(self.nodes - self.nodes_told, Relaxed);
        self.tree.table_hits.fetch_add(self.table_hits, Relaxed);
        (self.nodes_told, self.table_hits) = (self.nodes, 0);
    }

    /// Records the result of a node whose edges decide it.
    #[inline(always)]
    fn settle(
        &mut self,
        node: Node<'a>,
        position: &Position,
        winner: Option<Color>,
    ) -> Result<(), Halt> {
        let Some(winner) = winner else {
            node.solve(Solved::Drawn);
            return Ok(());
        };
        let arena = &self.tree.arena;
        let won = node.edges().iter().map(|word| Edge(word.load(Acquire)));
        let won = won.filter(
            |edge| matches!(edge.link(), Link::Solved(Solved::Won(side, _)) if side == winner),
        );
        // The weight is an edge's highest part.
        let smallest = won.clone().min_by_key(|edge| edge.0).filter(|_| winner == position.turn());
        self.edges.clear();
        for edge in won.filter(|edge| smallest.is_none_or(|smallest| smallest.mv() == edge.mv())) {
            let (mut captures, mut end) =
                (arrayvec::ArrayVec::<Move, 32>::new(), position.after(edge.mv()));
            for _ in 0..edge.forced() {
                captures.extend(end.only_capture());
                end = end.after(captures[captures.len() - 1]);
            }
            let mut win = Win(edge.0 as u32);
            for &capture in captures.iter().rev() {
                win = Win::record(arena, &mut self.run, winner, &[(capture, win)])
                    .ok_or(Halt::Full)?;
            }
            self.edges.push((edge.mv(), win));
        }
        let win = Win::record(arena, &mut self.run, winner, &self.edges).ok_or(Halt::Full)?;
        // A root may have only some of its moves.
        if self.ancestors.len() == 1 {
            node.solve(Solved::Won(winner, win));
        } else {
            let win = self.set_aside(position, winner, win, node.work())?;
            self.conclude(node, position, Solved::Won(winner, win));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn conclude(&self, node: Node<'a>, position: &Position, solved: Solved) {
        node.solve(solved);
        self.tree.transpositions.put(Entry::new(Key::of(position), Link::Solved(solved)));
    }

    #[inline(always)]
    fn learn(&self, node: Node<'a>, position: &Position, winner: Color, backup: &Backup) {
        let slot = self.tree.analogies.slot(position, winner);
        let error = ln(backup.estimate.size(winner)) - node.prior().cost;
        let best = backup.best.filter(|_| position.turn() == winner);
        slot.set(slot.get().taught(self.constants, error, backup.end.is_some(), best));
    }
}

impl Drop for Searcher<'_> {
    fn drop(&mut self) {
        self.tell_counts();
    }
}

/// The position that an edge leads to from its node's.
#[inline(always)]
pub(super) fn end_of(position: &Position, edge: Edge) -> Position {
    let mut end = position.after(edge.mv());
    for _ in 0..edge.forced() {
        end = end.after(end.only_capture().expect("it was forced before"));
    }
    end
}

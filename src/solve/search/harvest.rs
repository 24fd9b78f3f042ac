//! Reads from a tree what is known of one side's win: for a book, and for a search that has stopped.

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Color, Move, Position};

use super::Task;
use super::edge::{Link, Solved};
use super::estimate::{Estimate, Goal, trusted_value};
use super::node::{Branch, Node};
use super::tree::Tree;
use crate::book::{Keeper, LEAST_POSITIONS, LEAST_WORK, Open};

/// A short search keeps smaller parts than a book otherwise has, so that many such add up: those with
/// one part in so many of its work.
const PARTS: f32 = 256.0;
/// The hardest line is given as far as its positions have had one part in so many of the work.
const LINE_PARTS: f32 = 4096.0;

/// A book's entry serves every clock. From a later one on, a win may have failed only for lack of time,
/// or because its position has stood before.
const MOST_REFUTED_CLOCK: u32 = 3;

/// How a search for a win stands.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The winner's best moves so far, and the hardest defences.
    pub line: Vec<Move>,
    /// The plies of that line before the defender's first choice.
    pub plies_to_choice: usize,
    /// The defences there that are proved to lose.
    pub settled: Vec<Move>,
    /// And the others, from the hardest.
    pub open: Vec<Move>,
}

pub(crate) struct Harvest<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) task: &'a Task<'a>,
    pub(crate) side: Color,
}

impl Harvest<'_> {
    /// The moves that have been tried: the winner's from the best, or the defences from the hardest.
    fn ranked(&self, node: Node, mover: Color) -> Vec<Branch> {
        let constants = self.task.heuristics.constants;
        let rank = |branch: &Branch| {
            let Branch { estimate, work, link, .. } = branch;
            let value = match self.task.terminal.goal {
                Goal::Play => estimate.value(constants, mover),
                Goal::Prove(winner) => estimate.value_in_proof(winner, mover),
            };
            match link {
                Link::Open(_) => trusted_value(constants, value, *work),
                Link::Solved(Solved::Won(winner, _)) if *winner == mover => f32::MAX,
                Link::Solved(Solved::Won(winner, _)) => -1e9 / estimate.size(*winner) - 1e3,
                _ => value,
            }
        };
        let mut branches = Vec::from_iter(node.branches());
        branches.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        branches
    }

    pub(crate) fn progress(&self) -> Progress {
        let (mut progress, mut position) = (Progress::default(), self.task.root);
        let least_work = self.tree.root_node().map_or(0.0, Node::work) / LINE_PARTS;
        let mut link = self.tree.root();
        while let Link::Open(number) = link
            && let node = self.tree.node(number)
            && let branches = self.ranked(node, position.turn())
            && let Some(best) = branches.first().filter(|_| node.work() >= least_work)
        {
            if position.turn() != self.side && progress.open.is_empty() && node.edges().len() > 1 {
                let (settled, open): (Vec<&Branch>, Vec<_>) =
                    branches.iter().partition(|b| self.is_won(b));
                let untried =
                    position.moves().into_iter().filter(|&mv| branches.iter().all(|b| b.mv != mv));
                progress.plies_to_choice = progress.line.len();
                progress.settled = settled.iter().map(|branch| branch.mv).collect();
                progress.open = open.iter().map(|branch| branch.mv).chain(untried).collect();
            }
            let (moves, end) = best.play(&position);
            progress.line.extend(moves);
            (position, link) = (end, best.link);
        }
        progress
    }

    fn is_won(&self, branch: &Branch) -> bool {
        matches!(branch.link, Link::Solved(Solved::Won(winner, _)) if winner == self.side)
    }

    /// Brings a book up to date with the top of the tree, unless the root is won.
    pub(crate) fn update(&self, keeper: &Keeper) {
        match self.tree.root() {
            Link::Open(root) => {
                let (root, mut seen) = (self.tree.node(root), KeyMap::default());
                let least_work = LEAST_WORK.min(root.work() / PARTS);
                self.note(keeper, root, &self.task.root, (least_work, true), &mut seen);
            }
            Link::Solved(Solved::Won(winner, _)) if winner == self.side => {}
            Link::Solved(_) => note_refuted(keeper, &self.task.root),
            Link::Untried => {}
        }
    }

    /// On the way to the defender's first choice it `is_top`, and keeps every defence that is settled.
    fn note(
        &self,
        keeper: &Keeper,
        node: Node,
        position: &Position,
        (least_work, is_top): (f32, bool),
        seen: &mut KeyMap<Key, f32>,
    ) {
        // Of two nodes for one position, the one with more work knows more.
        let most_work = seen.entry(Key::of(position)).or_default();
        if std::mem::replace(most_work, most_work.max(node.work())) >= node.work() {
            return;
        }
        let (mut moves, is_own_turn) = (Vec::new(), position.turn() == self.side);
        let least_size = least_work / LEAST_WORK * LEAST_POSITIONS as f32;
        for (rank, branch) in self.ranked(node, position.turn()).into_iter().enumerate() {
            let end = branch.play(position).1;
            let is_listed = keeper.book().outlook(&end).is_some();
            let is_top_below = is_top && rank == 0 && (is_own_turn || node.edges().len() == 1);
            match branch.link {
                Link::Open(child) if branch.work >= least_work || is_top_below => {
                    self.note(
                        keeper,
                        self.tree.node(child),
                        &end,
                        (least_work, is_top_below),
                        seen,
                    );
                }
                Link::Solved(Solved::Won(winner, win)) if winner == self.side => {
                    let is_wanted =
                        is_top || is_listed || branch.estimate.size(winner) >= least_size;
                    if is_wanted && !win.is_leaf() && keeper.book().proved(&end).is_none() {
                        keeper.enter(&self.tree.subproof(end, winner, win));
                    }
                }
                Link::Solved(_) if is_listed => note_refuted(keeper, &end),
                _ => {}
            }
            let is_best = is_own_turn && rank == 0;
            moves.extend((is_best || keeper.book().entry(&end).is_some()).then_some(branch.mv));
        }
        // The entry of a root with one capture is that of the position after it.
        if position.only_capture().is_none() {
            keeper.book_mut().note(position, self.outlook(&node.estimate(), node.work()), &moves);
        }
    }

    fn outlook(&self, estimate: &Estimate, work: f32) -> Open {
        let points = (1.0 + estimate.prospect(self.side).result.clamp(-1.0, 1.0)) / 2.0;
        let points = (self.task.terminal.goal == Goal::Play).then_some(points);
        Open {
            left: estimate.sizes[self.side as usize].open.min(f32::MAX / 2.0),
            work,
            hinted: 0.0,
            points,
        }
    }
}

fn note_refuted(keeper: &Keeper, position: &Position) {
    let refuted = Open { left: f32::INFINITY, points: Some(0.0), ..Open::default() };
    if position.clock() <= MOST_REFUTED_CLOCK {
        keeper.book_mut().note(position, refuted, &[]);
    }
}

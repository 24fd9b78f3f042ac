//! Searches the moves that are still open, in rounds that the trees share.

use std::time::Duration;

use antitb_proof::Positions;
use antitb_rules::Color;

use super::answer::Effort;
use super::cache::Purpose;
use super::line::MAX_MEASURED_POSITIONS;
use super::outcome::{Basis, Bounds, Outcome};
use super::principal::{expected_line, points};
use super::question::{Budget, Question, Scope, Search};
use super::root::RootState;
use super::standing::points_for;
use crate::constants::Constants;
use crate::search::{
    Branch, Goal, Inheritance, Link, Node, SolveError, Solved, Task, TerminalTest, Tree,
};

/// A best-first search has no depth. For clients that ask for one, it is the cube root of the nodes,
/// in units of this many. Any depth that a client would ask for is then soon reached.
const FIRST_DEPTH_NODES: u64 = 32;
const MAX_DEPTH: u32 = 100_000;
/// A fuller tree is collected before a search, so that it seldom is near the end of a short clock.
const KEPT_FULLNESS: f32 = 0.5;
/// A search with less than this for each MiB of its tree drops the tree instead, which is quicker.
const COLLECTING_TIME: Duration = Duration::from_millis(1);

fn nodes_at(depth: u32) -> u64 {
    FIRST_DEPTH_NODES * u64::from(depth).pow(3)
}

impl Search<'_> {
    fn last_depth(&self) -> u32 {
        self.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH)
    }

    pub(super) fn most_nodes(&self) -> u64 {
        self.nodes.unwrap_or(u64::MAX).min(nodes_at(self.last_depth()))
    }
}

/// A tree with its task.
struct Worker<'a> {
    tree: &'a mut Tree,
    task: Task<'a>,
    inheritance: Inheritance,
    has_room: bool,
}

impl Worker<'_> {
    fn goal(&self) -> Goal {
        self.task.terminal.goal
    }

    fn branches(&self) -> impl Iterator<Item = Branch> {
        self.tree.root_node().into_iter().flat_map(Node::branches)
    }
}

impl RootState<'_> {
    /// Spends the budget on the results that were asked for.
    pub(super) fn search(
        &mut self,
        trees: &mut [(Goal, Tree)],
        search: &Search,
    ) -> Result<(), SolveError> {
        let (last_depth, most_nodes) = (search.last_depth(), search.most_nodes());
        if !self.has_results() {
            self.lengths.make_room();
            self.grow(trees, search, last_depth, most_nodes)?;
        }
        if self.question.scope == Scope::AllMoves {
            self.settle_detours(trees, search)?;
        }
        self.rank();
        Ok(())
    }

    fn grow(
        &mut self,
        trees: &mut [(Goal, Tree)],
        search: &Search,
        last_depth: u32,
        most_nodes: u64,
    ) -> Result<(), SolveError> {
        let (analyser, history) = (self.analyser, self.history());
        let (mut workers, vouch) = (Vec::new(), |at: &_| analyser.by_books(at));
        for (goal, tree) in trees {
            let terminal = TerminalTest::new(analyser.endings, self.seen_twice.clone(), *goal);
            let mut task = Task::new(analyser.heuristics(), terminal, self.position);
            task.proofs = analyser.proofs;
            task.voucher = (!analyser.books.is_empty()).then_some(&vouch);
            let mut inheritance = Inheritance::default();
            // In a study, a return to the last root is no draw any more.
            if self.purpose == Purpose::Play {
                task.history = &history[..history.len() - 1];
                inheritance = tree.inheritance(&[self.question.history, &[self.position]].concat());
            }
            tree.forget_root();
            workers.push(Worker { tree, task, inheritance, has_room: true });
        }
        for worker in &mut workers {
            self.make_root(worker, search)?;
        }
        self.rank();
        self.effort.need = 1.0;
        loop {
            self.effort.depth += 1;
            self.round(&mut workers, nodes_at(self.effort.depth).min(most_nodes), search)?;
            let is_last = self.has_results()
                || self.effort.is_out_of_memory
                || self.effort.depth == last_depth
                || self.effort.nodes >= most_nodes
                || (search.should_stop)(self.effort);
            if is_last || search.report.is_some() {
                self.expect_lines(&workers[0]);
                self.tell(search)?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// The proof that a player's search has just found of the best move. It starts after the forced
    /// captures that follow the move.
    pub(super) fn proved_win(&self, trees: &[(Goal, Tree)]) -> Option<Positions> {
        let (tree, mover) = (&trees[0].1, self.position.turn());
        let has_searched = self.purpose == Purpose::Play && self.effort.depth > 0;
        let mut branches = tree.root_node().filter(|_| has_searched)?.branches();
        let branch = branches.find(|branch| branch.mv == self.moves[0].mv)?;
        let Link::Solved(Solved::Won(winner, win)) = branch.link else { return None };
        let strategy =
            (winner == mover).then(|| tree.subproof(branch.play(&self.position).1, winner, win));
        Positions::of(strategy?, self.analyser.rules())
    }

    pub(super) fn tell(&mut self, search: &Search) -> Result<(), SolveError> {
        if let Some(report) = search.report {
            report(&self.analysis()?);
        }
        Ok(())
    }

    /// Searches again, from the position after it, each move that may win by a return to the root.
    fn settle_detours(
        &mut self,
        trees: &mut [(Goal, Tree)],
        search: &Search,
    ) -> Result<(), SolveError> {
        let (history, search) = (self.history(), Search { report: None, ..*search });
        for at in 0..self.moves.len() {
            let m = &self.moves[at];
            if m.is_open(Goal::Play)
                || self.standing_of(m).outcome().is_some()
                || (search.should_stop)(self.effort)
            {
                continue;
            }
            let next = self.position.after(m.mv);
            let budget = Budget::Search(search);
            let question = Question {
                seeks_exact_length: false,
                whole_lines: false,
                budget,
                ..Question::new(&next, &history)
            };
            let mut below = RootState::new(self.analyser, &question, self.purpose, self.lengths);
            below.look_up(None)?;
            below.search(trees, &search)?;
            let (found, nodes) = (below.by_moves(), below.effort.nodes);
            self.effort.nodes += nodes;
            self.moves[at].known = self.moves[at].known.narrowed(found.bounds, Basis::Search);
        }
        Ok(())
    }

    /// Gives a tree the moves that are open for it.
    fn make_root(&mut self, worker: &mut Worker, search: &Search) -> Result<(), SolveError> {
        if !self.has_work_for(worker) {
            return Ok(());
        }
        let open = self.moves.iter().filter(|m| m.is_open(worker.goal()));
        let open = Vec::from_iter(open.map(|m| m.mv));
        let has_root = worker.tree.make_root(&worker.task, &open, &worker.inheritance)?;
        self.take_results(worker)?;
        let is_roomy = |tree: &Tree| tree.fullness() <= KEPT_FULLNESS;
        if has_root && (is_roomy(worker.tree) || !matches!(worker.tree.root(), Link::Open(_))) {
            return Ok(());
        }
        let Worker { tree, task, .. } = &mut *worker;
        let has_time =
            search.time.is_none_or(|time| time >= COLLECTING_TIME * (tree.bytes() >> 20) as u32);
        if !(has_root && has_time && tree.collect() && is_roomy(tree)) {
            tree.clear();
            worker.has_room = tree.make_root(task, &open, &Inheritance::default())?;
        }
        self.take_results(worker)
    }

    /// One move that holds shows that the other side does not win the position.
    fn has_work_for(&self, worker: &Worker) -> bool {
        let (goal, other) = (worker.goal(), !self.position.turn());
        let is_refuted = self.question.scope != Scope::AllMoves
            && self.moves.iter().any(|m| !m.bounds().may_win(other));
        worker.has_room
            && !self.has_results()
            && !(goal == Goal::Prove(other) && is_refuted)
            && self.moves.iter().any(|m| m.is_open(goal))
    }

    /// Grows the trees until they have about so many nodes together.
    fn round(
        &mut self,
        workers: &mut [Worker],
        nodes: u64,
        search: &Search,
    ) -> Result<(), SolveError> {
        let count = |workers: &[Worker]| workers.iter().map(|w| w.tree.nodes()).sum::<u64>();
        let (mover, wanted) = (self.position.turn(), nodes.saturating_sub(count(workers)));
        for (share, worker) in self.shares(workers).into_iter().zip(&mut *workers) {
            if !self.has_work_for(worker) {
                continue;
            }
            let (goal, should_stop, effort) = (worker.goal(), search.should_stop, self.effort);
            worker
                .tree
                .rule_out(mover, |mv| !self.moves.iter().any(|m| m.mv == mv && m.is_open(goal)));
            let (start, more) = (worker.tree.nodes(), (share * wanted as f32).ceil() as u64);
            let is_over = |tree: &Tree| {
                let added = tree.nodes() - start;
                added >= more || should_stop(Effort { nodes: effort.nodes + added, ..effort })
            };
            worker.has_room = worker.tree.grow(&worker.task, self.analyser.threads, &is_over)?;
            self.take_results(worker)?;
        }
        self.rank();
        self.effort.need = self.need();
        self.effort.nodes = count(workers);
        self.effort.table_hits = workers.iter().map(|worker| worker.tree.table_hits()).sum();
        self.effort.is_out_of_memory =
            !self.has_results() && !workers.iter().any(|worker| self.has_work_for(worker));
        Ok(())
    }

    fn shares(&self, workers: &[Worker]) -> Vec<f32> {
        let Constants { play_share, least_points, .. } = *self.analyser.constants();
        let own = self.points().clamp(least_points, 1.0 - least_points);
        let claim =
            |side: Color| if side == self.position.turn() { own } else { 1.0 - own }.powi(2);
        let weight = |worker: &Worker| match worker.goal() {
            _ if !self.has_work_for(worker) => 0.0,
            Goal::Play => play_share,
            Goal::Prove(side) => (1.0 - play_share) * claim(side) / (claim(side) + claim(!side)),
        };
        let total: f32 = workers.iter().map(weight).sum();
        workers.iter().map(|worker| weight(worker) / total).collect()
    }

    /// Takes over what a tree has found out about the moves that were open for it.
    fn take_results(&mut self, worker: &Worker) -> Result<(), SolveError> {
        let (goal, mover, tree) = (worker.goal(), self.position.turn(), &*worker.tree);
        let constants = self.analyser.constants();
        for branch in worker.branches() {
            let at = self.moves.iter().position(|m| m.mv == branch.mv && m.is_open(goal));
            let Some(at) = at else { continue };
            let m = &mut self.moves[at];
            match (branch.link, goal) {
                // A prover counts a draw as a win for the other side.
                (Link::Solved(Solved::Won(winner, _)), Goal::Prove(side)) if winner != side => {
                    m.refuted = m.refuted.and(Bounds::no_win_for(side));
                }
                (Link::Solved(Solved::Won(winner, win)), _) => {
                    m.settle(winner, Basis::Search);
                    m.search_size = branch.estimate.size(winner);
                    m.line = expected_line(constants, tree, &branch, &self.position);
                    if m.search_size <= MAX_MEASURED_POSITIONS as f32 {
                        let (forced, end) = branch.play(&self.position);
                        self.measure(at, forced, &tree.subproof(end, winner, win))?;
                    }
                }
                (Link::Solved(Solved::Drawn), _) => {
                    m.refuted = Bounds::of(Outcome::Drawn);
                    m.line = branch.play(&self.position).0;
                }
                (_, Goal::Play) => {
                    let points = points(constants, &branch, mover);
                    m.known = m.known.with_estimate(points_for(mover, points));
                    m.value = branch.estimate.value(constants, mover);
                    (m.work, m.draws) = (branch.work, branch.estimate.draws);
                }
                (_, Goal::Prove(_)) => {}
            }
        }
        Ok(())
    }

    /// Gives the open moves their lines, from the tree for play. A clock has time only for the best.
    fn expect_lines(&mut self, play: &Worker) {
        let wanted = if self.question.whole_lines { usize::MAX } else { self.question.lines() };
        for m in self.moves.iter_mut().take(wanted).filter(|m| m.is_open(Goal::Play)) {
            if let Some(branch) = play.branches().find(|branch| branch.mv == m.mv) {
                m.line =
                    expected_line(self.analyser.constants(), play.tree, &branch, &self.position);
            }
        }
    }
}

//! Searches the moves that are still open, in rounds that the trees share.

use antitb_rules::Color;

use super::answer::{Analysis, Basis, Outcome};
use super::line::MAX_MEASURED_POSITIONS;
use super::principal::{expected_line, points};
use super::root::Root;
use super::{Cache, Purpose, SolveError};
use crate::network::NETWORK;
use crate::search::{Branch, Goal, Link, Node, Solved, Task, TerminalTest, Tree};

/// A best-first search has no depth. For clients that ask for one, it is the cube root of the nodes,
/// in units of this many. Any depth that a client would ask for is then soon reached.
const FIRST_DEPTH_NODES: u64 = 32;
const MAX_DEPTH: u32 = 100_000;
/// A fuller tree is dropped before a search, so that collecting it seldom takes from a short clock.
const KEPT_FULLNESS: f32 = 0.5;
/// The share of the work that goes to play, while a proof is looked for.
const PLAY_SHARE: f32 = 1.0 / 3.0;
/// The provers share the rest by the squares of their sides' points, which count as at least this.
/// A side that looks lost then still gets a seventeenth, in case the guess is wrong.
const LEAST_POINTS: f32 = 0.2;

/// A tree with its task.
struct Worker<'a> {
    tree: &'a mut Tree,
    task: Task<'a>,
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

impl Root<'_> {
    pub(super) fn search(&mut self, cache: &mut Cache) -> Result<Analysis, SolveError> {
        let (analyser, question, history) = (self.analyser, self.question, self.history());
        let mut workers = Vec::new();
        for (goal, tree) in &mut cache.trees {
            let seen_twice = self.seen_twice.clone();
            let mut terminal =
                TerminalTest::new(analyser.tables, analyser.table_men, seen_twice, *goal);
            terminal.bystander = analyser.bystander;
            let mut task = Task::new(&NETWORK, terminal, self.position);
            match cache.purpose {
                Purpose::Play => task.history = &history[..history.len() - 1],
                Purpose::Study => task.proofs = analyser.proofs,
            }
            tree.uproot();
            workers.push(Worker { tree, task, has_room: true });
        }
        for worker in &mut workers {
            self.plant(worker)?;
        }
        let most_nodes = question.nodes.unwrap_or(u64::MAX);
        let last_depth = question.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH);
        loop {
            self.effort.depth += 1;
            let nodes = FIRST_DEPTH_NODES * u64::from(self.effort.depth).pow(3);
            self.round(&mut workers, nodes.min(most_nodes))?;
            let is_last = self.is_settled()
                || self.effort.is_out_of_memory
                || self.effort.depth == last_depth
                || self.effort.nodes >= most_nodes
                || (question.should_stop)();
            if is_last || question.report.is_some() {
                self.expect_lines(&workers[0]);
                let analysis = self.analysis()?;
                question.report.inspect(|report| report(&analysis));
                if is_last {
                    return Ok(analysis);
                }
            }
        }
    }

    /// Gives a tree the moves that are open for it.
    fn plant(&mut self, worker: &mut Worker) -> Result<(), SolveError> {
        if !self.has_work_for(worker) {
            return Ok(());
        }
        let open = self.moves.iter().filter(|m| m.is_open(worker.goal()));
        let open = Vec::from_iter(open.map(|m| m.mv));
        let Worker { tree, task, .. } = &mut *worker;
        if tree.fullness() > KEPT_FULLNESS || !tree.plant(task, &open)? {
            tree.clear();
            worker.has_room = tree.plant(task, &open)?;
        }
        self.harvest(worker)
    }

    /// One move that holds shows that the other side does not win.
    fn has_work_for(&self, worker: &Worker) -> bool {
        let (goal, other) = (worker.goal(), !self.position.turn());
        let is_refuted = self.moves.iter().any(|m| m.is_refuted[other as usize]);
        worker.has_room
            && !self.is_settled()
            && !(goal == Goal::Prove(other) && is_refuted)
            && self.moves.iter().any(|m| m.is_open(goal))
    }

    /// Grows the trees until they have about so many nodes together.
    fn round(&mut self, workers: &mut [Worker], nodes: u64) -> Result<(), SolveError> {
        let count = |workers: &[Worker]| workers.iter().map(|w| w.tree.nodes()).sum::<u64>();
        let (mover, wanted) = (self.position.turn(), nodes.saturating_sub(count(workers)));
        for (share, worker) in self.shares(workers).into_iter().zip(&mut *workers) {
            if !self.has_work_for(worker) {
                continue;
            }
            let (goal, should_stop) = (worker.goal(), self.question.should_stop);
            worker
                .tree
                .rule_out(mover, |mv| !self.moves.iter().any(|m| m.mv == mv && m.is_open(goal)));
            let enough = worker.tree.nodes() + (share * wanted as f32).ceil() as u64;
            let is_over = |tree: &Tree| tree.nodes() >= enough || should_stop();
            worker.has_room = worker.tree.grow(&worker.task, self.analyser.threads, &is_over)?;
            self.harvest(worker)?;
        }
        self.effort.nodes = count(workers);
        self.effort.table_hits = workers.iter().map(|worker| worker.tree.table_hits()).sum();
        self.effort.is_out_of_memory =
            !self.is_settled() && !workers.iter().any(|worker| self.has_work_for(worker));
        Ok(())
    }

    fn shares(&mut self, workers: &[Worker]) -> Vec<f32> {
        self.rank();
        let own = self.points().clamp(LEAST_POINTS, 1.0 - LEAST_POINTS);
        let claim =
            |side: Color| if side == self.position.turn() { own } else { 1.0 - own }.powi(2);
        let weight = |worker: &Worker| match worker.goal() {
            _ if !self.has_work_for(worker) => 0.0,
            Goal::Play => PLAY_SHARE,
            Goal::Prove(side) => (1.0 - PLAY_SHARE) * claim(side) / (claim(side) + claim(!side)),
        };
        let total: f32 = workers.iter().map(weight).sum();
        workers.iter().map(|worker| weight(worker) / total).collect()
    }

    /// Takes over what a tree has found out about the moves that were open for it.
    fn harvest(&mut self, worker: &Worker) -> Result<(), SolveError> {
        let (goal, mover, tree) = (worker.goal(), self.position.turn(), &*worker.tree);
        for branch in worker.branches() {
            let at = self.moves.iter().position(|m| m.mv == branch.mv && m.is_open(goal));
            let Some(at) = at else { continue };
            let m = &mut self.moves[at];
            match (branch.link, goal) {
                // A prover counts a draw as a win for the other side.
                (Link::Solved(Solved::Won(winner, _)), Goal::Prove(side)) if winner != side => {
                    m.is_refuted[side as usize] = true;
                }
                (Link::Solved(Solved::Won(winner, win)), _) => {
                    m.settle(Outcome::Won(winner), Basis::Search);
                    m.size = branch.estimate.size(winner);
                    m.line = expected_line(tree, &branch, &self.position);
                    let (forced, end) = branch.play(&self.position);
                    if m.size <= MAX_MEASURED_POSITIONS as f32
                        && let Some((plies, line)) =
                            self.longest_line(&tree.subproof(end, winner, win))?
                    {
                        self.moves[at].plies = Some(forced.len() as u32 + plies);
                        self.moves[at].line = [forced, line].concat();
                    }
                }
                (Link::Solved(Solved::Drawn), _) => {
                    m.settle(Outcome::Drawn, Basis::Search);
                    m.line = branch.play(&self.position).0;
                }
                (_, Goal::Play) => {
                    m.points = points(&branch, mover);
                    (m.promise, m.work) = (branch.estimate.promise(goal, mover), branch.work);
                }
                (_, Goal::Prove(_)) => {}
            }
        }
        Ok(())
    }

    /// Gives the open moves their lines, from the tree for play. A clock has time only for the best.
    fn expect_lines(&mut self, play: &Worker) {
        self.rank();
        let wanted = if self.question.whole_lines { usize::MAX } else { self.question.lines };
        for m in self.moves.iter_mut().take(wanted).filter(|m| m.is_open(Goal::Play)) {
            if let Some(branch) = play.branches().find(|branch| branch.mv == m.mv) {
                m.line = expected_line(play.tree, &branch, &self.position);
            }
        }
    }
}

//! Makes a proof smaller. The search keeps the first win that it finds, which is seldom the shortest.

use antitb_proof::{Key, KeyMap, MAX_PLIES, Strategies, Strategy};
use antitb_rules::{Move, Position};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::Error;

use super::graph::Task;
use super::terminal::Status;
use super::transpositions::Transpositions;
use super::tree::{self, Tree};
use super::{Solver, estimate};

/// How many answers to other defences are tried against each defence.
const BORROWED: usize = 48;

/// How many other moves of the winner are searched in a position, at most.
const RIVALS: usize = 3;
/// A rival must promise at most this many times the size in hand, since guesses are rough.
const RIVAL_SLACK: f32 = 4.0;
/// A rival's search gets this many nodes for each position of the proof in hand.
const RIVAL_NODES: usize = 30;
const MAX_RIVAL_NODES: usize = 1_000_000;
/// A smaller strategy has no rivals.
const MIN_SIZE: u32 = 6;

struct Shrinker<'a> {
    solver: &'a Solver<'a>,
    task: &'a Task<'a>,
    strategies: &'a mut Strategies,
    /// What was chosen for each position at clock 0.
    chosen: KeyMap<Key, Strategy>,
    /// From the root to the parent of the position at hand.
    path: Vec<Position>,
    simd: Simd,
    tree: Tree,
    /// It stays empty.
    tt: Transpositions,
}

/// A strategy that wins the root as `strategy` does.
pub(super) fn shrink(
    solver: &Solver,
    task: &Task,
    strategies: &mut Strategies,
    strategy: Strategy,
) -> Result<Strategy, Error> {
    let (chosen, path) = (KeyMap::default(), Vec::new());
    let (simd, tree, tt) = (Simd::detect(), Tree::default(), Transpositions::new(0));
    Shrinker { solver, task, strategies, chosen, path, simd, tree, tt }.improve(task.root, strategy)
}

impl Shrinker<'_> {
    fn improve(&mut self, position: Position, strategy: Strategy) -> Result<Strategy, Error> {
        let bytes = self.strategies.bytes() + 20 * self.chosen.capacity();
        if strategy.is_leaf() || bytes > self.solver.graph_bytes() || self.solver.should_stop() {
            return Ok(strategy);
        }
        let key = (position.clock() == 0).then(|| Key::of(&position));
        if let Some(&chosen) = key.and_then(|key| self.chosen.get(&key)) {
            return Ok(chosen);
        }
        let mut edges = self.strategies.edges(strategy).to_vec();
        edges.sort_by_key(|edge| self.strategies.size(edge.1));
        self.path.push(position);
        // Most defences change nothing that matters, and fall to the same moves as a neighbour.
        let mut answers: Vec<Strategy> = Vec::new();
        for (mv, answer) in &mut edges {
            let next = position.after(*mv);
            *answer = match self.borrow(next, *answer, &answers)? {
                Some(borrowed) => borrowed,
                None => self.improve(next, *answer)?,
            };
            if !answers.contains(answer) {
                answers.push(*answer);
            }
        }
        if position.turn() == self.task.terminal.winner {
            self.try_rivals(&position, &mut edges[0])?;
        }
        self.path.pop();
        let improved = self.strategies.join(&mut edges);
        if let Some(key) = key {
            self.chosen.insert(key, improved);
        }
        Ok(improved)
    }

    /// Searches the winner's other moves that promise a smaller proof than `best`.
    fn try_rivals(
        &mut self,
        position: &Position,
        best: &mut (Move, Strategy),
    ) -> Result<(), Error> {
        let (terminal, moves) = (&self.task.terminal, position.legal_moves());
        if self.strategies.size(best.1) < MIN_SIZE
            || moves.len() == 1
            || self.path.len() + tree::MAX_DEPTH >= MAX_PLIES
        {
            return Ok(());
        }
        let mut rivals = Vec::new();
        kernel!(self.simd, guess_sizes, || {
            for &mv in moves.iter().filter(|&&mv| mv != best.0) {
                rivals.push((estimate::proof_size(terminal, &position.after(mv))?, mv));
            }
            Ok::<(), Error>(())
        },)?;
        rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (promise, mv) in rivals.into_iter().take(RIVALS) {
            let size = self.strategies.size(best.1);
            if promise > RIVAL_SLACK * size as f32 || self.solver.should_stop() {
                break;
            }
            let budget = RIVAL_NODES
                .saturating_mul(size as usize)
                .min(MAX_RIVAL_NODES)
                .min(self.solver.job_limit());
            let next = position.after(mv);
            self.path.push(next);
            self.tree
                .search(terminal, &self.tt, &self.path, budget, &|| self.solver.should_stop())?;
            self.path.pop();
            if self.tree.root().odds() != f32::NEG_INFINITY {
                continue;
            }
            let found =
                self.tree.strategy(self.tree.root(), self.strategies, &mut KeyMap::default());
            // It has yet to be shrunk itself.
            if self.strategies.size(found) < size.saturating_add(size / 2) {
                let found = self.improve(next, found)?;
                if self.strategies.size(found) < size {
                    *best = (mv, found);
                }
            }
        }
        Ok(())
    }

    fn borrow(
        &mut self,
        position: Position,
        own: Strategy,
        answers: &[Strategy],
    ) -> Result<Option<Strategy>, Error> {
        for &answer in answers.iter().take(BORROWED) {
            if answer == own
                || self.strategies.size(answer) <= self.strategies.size(own)
                    && self.wins(position, answer)?
            {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    fn wins(&mut self, position: Position, strategy: Strategy) -> Result<bool, Error> {
        let status = self.task.terminal.status(&position, &self.path)?;
        if status != Status::Open || strategy.is_leaf() {
            return Ok(status == Status::Won(strategy));
        }
        let count = self.strategies.edges(strategy).len();
        if !self.fits(&position, strategy) {
            return Ok(false);
        }
        self.path.push(position);
        let mut wins = true;
        for edge in 0..count {
            let (mv, next) = self.strategies.edges(strategy)[edge];
            wins = wins && self.wins(position.after(mv), next)?;
        }
        self.path.pop();
        Ok(wins)
    }

    /// Whether the strategy's first moves are legal, and all that are needed.
    #[inline(never)]
    fn fits(&self, position: &Position, strategy: Strategy) -> bool {
        let (legal, edges) = (position.legal_moves(), self.strategies.edges(strategy));
        let needed = if position.turn() == self.task.terminal.winner { 1 } else { legal.len() };
        edges.len() == needed && edges.iter().all(|edge| legal.contains(&edge.0))
    }
}

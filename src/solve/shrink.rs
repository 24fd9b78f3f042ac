//! Makes a proof smaller. The search keeps the first win that it finds, which is seldom the shortest.

use super::Solver;
use super::graph::Task;
use super::referee::Ruling;
use crate::Error;
use crate::proof::{Key, KeyMap, Strategies, Strategy};
use crate::rules::Position;

/// How many answers to other defences are tried against each defence.
const BORROWED: usize = 48;

struct Shrinker<'a> {
    solver: &'a Solver<'a>,
    task: &'a Task<'a>,
    strategies: &'a mut Strategies,
    /// What was chosen for each position at clock 0.
    chosen: KeyMap<Key, Strategy>,
    /// From the root to the parent of the position at hand.
    path: Vec<Position>,
}

/// A strategy that wins the root as `strategy` does.
pub(super) fn shrink(
    solver: &Solver,
    task: &Task,
    strategies: &mut Strategies,
    strategy: Strategy,
) -> Result<Strategy, Error> {
    let (chosen, path) = (KeyMap::default(), Vec::new());
    Shrinker { solver, task, strategies, chosen, path }.improve(task.root, strategy)
}

impl Shrinker<'_> {
    fn improve(&mut self, position: Position, strategy: Strategy) -> Result<Strategy, Error> {
        let bytes = self.strategies.bytes() + 20 * self.chosen.capacity();
        if strategy.is_leaf() || bytes > self.solver.graph_bytes() {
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
        self.path.pop();
        let improved = self.strategies.join(&mut edges);
        if let Some(key) = key {
            self.chosen.insert(key, improved);
        }
        Ok(improved)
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
        let moves = position.mobility().legal();
        let ruling = self.task.referee.rule(&position, moves, &self.path)?;
        if ruling != Ruling::Open || strategy.is_leaf() {
            return Ok(ruling == Ruling::Won(strategy));
        }
        let count = self.strategies.edges(strategy).len();
        let needed = if position.turn() == self.task.referee.winner { 1 } else { moves as usize };
        if count != needed || !self.is_legal(&position, strategy) {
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

    #[inline(never)]
    fn is_legal(&self, position: &Position, strategy: Strategy) -> bool {
        let legal = position.legal_moves();
        self.strategies.edges(strategy).iter().all(|edge| legal.contains(&edge.0))
    }
}

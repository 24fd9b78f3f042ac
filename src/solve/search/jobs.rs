//! Hands a position at clock 0 to another process, whose search needs nothing from this tree.
//!
//! A thread waits for its job, so the others spread over the tree as they do around one that works.
//! A position is a job once at most. If that is not enough, the tree grows below it, and its parts
//! become jobs.

use antitb_rules::{Color, Position};

use super::edge::Solved;
use super::estimate::{Goal, NODES_PER_POSITION};
use super::node::Node;
use super::searcher::{Halt, Searcher};
use super::win::Win;

/// A position is first searched here for this part of a job's nodes. That takes about as long as
/// starting a job, and settles most.
const TRIALS_PER_JOB: u64 = 400;
/// A job is expected to take at most this share of its nodes, since a guess is often too low.
const EXPECTED_SHARE: f32 = 0.4;

/// Runs a job for a winner, until it has ended or is needless. Gives the nodes that it took, and
/// whether that side wins. Its proof is then in the journal or the book.
type Run<'a> = dyn Fn(&Position, Color, &dyn Fn() -> bool) -> (u64, Option<bool>) + Sync + 'a;

#[derive(Clone, Copy)]
pub(crate) struct Jobs<'a> {
    /// The most for each.
    pub(crate) nodes: u64,
    pub(crate) run: &'a Run<'a>,
}

impl<'a> Searcher<'a> {
    /// Makes a job of an open node if it has the size for one, and says whether it did.
    #[inline(never)]
    pub(super) fn try_job(
        &mut self,
        jobs: Jobs,
        node: Node<'a>,
        position: &Position,
    ) -> Result<bool, Halt> {
        let Goal::Prove(winner) = self.goal else { return Ok(false) };
        let easier = node.size(winner).open.min(node.size(!winner).open);
        if position.clock() > 0
            || !(jobs.nodes / TRIALS_PER_JOB..jobs.nodes).contains(&(node.work() as u64))
            || NODES_PER_POSITION * easier > EXPECTED_SHARE * jobs.nodes as f32
        {
            return Ok(false);
        }
        self.update(node, &node.estimate(), jobs.nodes);
        let is_needless =
            || self.ancestors.iter().chain([&node]).any(|node| node.solved().is_some());
        let (nodes, wins) = (jobs.run)(position, winner, &is_needless);
        self.nodes += nodes;
        let solved = match wins {
            Some(true) => {
                match self.task.keeper.and_then(|keeper| keeper.book().proved(position)) {
                    Some(size) => Some(self.refer(winner, size)?),
                    None => self.recall(position)?,
                }
            }
            Some(false) => Some(Solved::Won(!winner, Win::UNRECORDED)),
            None => None,
        };
        if let Some(solved) = solved {
            self.conclude(node, position, solved);
        }
        self.poll_now().map(|()| true)
    }
}

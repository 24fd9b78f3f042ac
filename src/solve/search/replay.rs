//! Tries a strategy in a position that it was not found for, which takes no network.
//!
//! Most defences change nothing that matters, and fall to the same moves as a neighbour (Kawano's
//! simulation).

use std::sync::atomic::Ordering::{Acquire, Release};

use antitb_rules::{Color, Position};
use antitb_support::kernel;

use super::edge::{Edge, Link, Solved};
use super::estimate::Goal;
use super::node::Node;
use super::searcher::{Halt, MAX_DEPTH, Searcher, end_of};
use super::win::Win;

/// A replay gives up after so many positions, which take a few milliseconds.
const MAX_POSITIONS: u32 = 30_000;

struct Replay {
    winner: Color,
    /// The strategy has won this position after another path, so its moves are the right ones.
    is_own: bool,
    positions_left: u32,
}

impl<'a> Searcher<'a> {
    /// Whether a strategy that has won a position after some path wins it after this one.
    #[inline(always)]
    pub(super) fn wins_again(
        &mut self,
        position: &Position,
        winner: Color,
        win: Win,
    ) -> Result<bool, Halt> {
        // A draw may have come of the history, and a win only in spite of it.
        if position.clock() == 0 && self.goal != Goal::Prove(!winner) {
            return Ok(true);
        }
        self.replay(
            position,
            win,
            &mut Replay { winner, is_own: true, positions_left: MAX_POSITIONS },
        )
    }

    fn wins(&mut self, position: &Position, winner: Color, win: Win) -> Result<bool, Halt> {
        self.replay(
            position,
            win,
            &mut Replay { winner, is_own: false, positions_left: MAX_POSITIONS },
        )
    }

    /// The answer to another of a node's moves, if one wins this position too, and is not far
    /// larger than `guess`. The position's moves must be listed, and stay so.
    #[inline(always)]
    pub(super) fn borrow(
        &mut self,
        node: Node<'a>,
        position: &Position,
        winner: Color,
        guess: f32,
    ) -> Result<Option<Win>, Halt> {
        self.answers.clear();
        for word in node.edges() {
            if let Link::Solved(Solved::Won(side, win)) = Link::of(word.load(Acquire))
                && side == winner
                && !win.is_leaf()
                && !self.answers.contains(&win)
            {
                self.answers.push(win);
            }
        }
        if self.answers.is_empty() {
            return Ok(None);
        }
        let arena = &self.tree.arena;
        self.answers.retain(|win| {
            win.size(arena) as f32 <= self.constants.borrowed_excess * guess
                && win.edges(arena).all(|edge| self.moves.contains(&edge.0))
        });
        self.answers.sort_by_key(|win| win.size(arena));
        for at in 0..self.answers.len() {
            if self.wins(position, winner, self.answers[at])? {
                return Ok(Some(self.answers[at]));
            }
        }
        if !self.answers.is_empty() {
            position.list_moves(&mut self.moves);
        }
        Ok(None)
    }

    /// Tries a new answer on the other moves of the path's last position, and says whether any fell.
    #[inline(never)]
    pub(super) fn lend(&mut self, node: Node<'a>, answer: Win) -> Result<bool, Halt> {
        let (arena, position) = (&self.tree.arena, self.path[self.path.len() - 1]);
        let (winner, size, mut has_won) = (!position.turn(), answer.size(arena) as f32, false);
        kernel!(self.simd, lend_answer, || {
            for word in node.edges() {
                let edge = Edge(word.load(Acquire));
                let Link::Open(child) = edge.link() else { continue };
                let child = Node::at(arena, child);
                if size <= self.constants.borrowed_excess * child.estimate().size(winner)
                    && self.wins(&end_of(&position, edge), winner, answer)?
                {
                    let solved = Solved::Won(winner, answer);
                    child.solve(solved);
                    word.store(Edge::solved(arena, edge.mv(), edge.forced(), solved).0, Release);
                    has_won = true;
                }
            }
            Ok(has_won)
        })
    }

    /// Plays a strategy out from a position that follows the path, and is no terminal node.
    #[inline(never)]
    fn replay(&mut self, position: &Position, win: Win, replay: &mut Replay) -> Result<bool, Halt> {
        if replay.positions_left == 0 || self.path.len() >= self.task.history.len() + MAX_DEPTH {
            return Ok(false);
        }
        replay.positions_left -= 1;
        self.poll()?;
        self.path.push(*position);
        let wins = kernel!(self.simd, replay_moves, || self.replay_moves(position, win, replay));
        self.path.pop();
        wins
    }

    #[inline(always)]
    fn replay_moves(
        &mut self,
        position: &Position,
        win: Win,
        replay: &mut Replay,
    ) -> Result<bool, Halt> {
        let edges = win.edges(&self.tree.arena);
        if edges.len() == 0 {
            // A reference has no moves to play.
            return Ok(false);
        }
        if !replay.is_own {
            position.list_moves(&mut self.moves);
            let needed = if position.turn() == replay.winner { 1 } else { self.moves.len() };
            if edges.len() != needed || !edges.clone().all(|edge| self.moves.contains(&edge.0)) {
                return Ok(false);
            }
        }
        for (mv, win) in edges {
            let next = position.after(mv);
            // Once the clock is reset, the path makes no difference.
            if replay.is_own && next.clock() == 0 {
                continue;
            }
            let wins = match self.task.terminal.solve(&next, &self.path)? {
                Some(solved) => solved == Solved::Won(replay.winner, win),
                None => !win.is_leaf() && self.replay(&next, win, replay)?,
            };
            if !wins {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

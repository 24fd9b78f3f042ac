//! The trees that are kept from one question to the next.

use std::io;

use antitb_proof::Positions;
use antitb_rules::{Color, Move, Position, Rules};

use crate::search::{Goal, Link, Solved, Tree};

/// A tree needs room for a root and its moves.
const LEAST_TREE_BYTES: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To choose a move. One tree looks for the best, and shuns the positions of the game so far.
    Play,
    /// To find out the truth. Two more trees each look for one side's proof.
    Study,
}

/// Most lines soon reset the clock, and from there on a later search finds what an earlier one knew.
pub struct Cache {
    pub(super) purpose: Purpose,
    /// That for play comes first.
    pub(super) trees: Vec<(Goal, Tree)>,
}

impl Cache {
    pub fn new(purpose: Purpose, bytes: usize) -> io::Result<Cache> {
        let goals: &[Goal] = match purpose {
            Purpose::Play => &[Goal::Play],
            Purpose::Study => &[Goal::Play, Goal::Prove(Color::White), Goal::Prove(Color::Black)],
        };
        let plant = |&goal: &Goal| {
            let mut tree = Tree::new((bytes / goals.len()).max(LEAST_TREE_BYTES))?;
            // A table that grows would do so on the clock.
            if purpose == Purpose::Play {
                tree.widen_fully()?;
            }
            Ok((goal, tree))
        };
        Ok(Cache { purpose, trees: goals.iter().map(plant).collect::<io::Result<_>>()? })
    }

    /// Gives its memory back, so that the next cache need not stand beside it.
    pub fn release(&mut self) {
        self.trees.clear();
    }

    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    pub fn clear(&mut self) {
        self.trees.iter_mut().for_each(|(_, tree)| tree.clear());
    }

    /// The proof that the last search for play has found of a winning move in `root`. It starts
    /// after the forced captures that follow the move.
    pub fn proof(&self, root: &Position, mv: Move, rules: Rules) -> Option<Positions> {
        let tree = &self.trees[0].1;
        let branch = tree.root_node()?.branches().find(|branch| branch.mv == mv)?;
        let Link::Solved(Solved::Won(winner, win)) = branch.link else { return None };
        Positions::of(tree.subproof(branch.play(root).1, winner, win), rules)
    }
}

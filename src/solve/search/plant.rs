//! Builds the top of a tree again from a book, so that a search goes on where the last one stopped.

use antitb_proof::{Key, KeyMap};
use antitb_rules::{Color, Position};

use super::edge::Link;
use super::estimate::{Estimate, Prospect, Size};
use super::node::Node;
use super::searcher::{Halt, MAX_DEPTH, Searcher, end_of};
use super::tree::Tree;
use super::{SolveError, Task};
use crate::book::{Book, Open};
use crate::network::MAX_SIZE;

struct Planting<'a> {
    book: &'a Book,
    side: Color,
    /// A position has its moves planted on the first line that comes to it.
    seen: KeyMap<Key, ()>,
}

impl Tree {
    /// The root must be new. As much is planted as there is room for.
    pub(crate) fn plant(
        &mut self,
        task: &Task,
        book: &Book,
        side: Color,
    ) -> Result<(), SolveError> {
        let Link::Open(root) = self.root() else { return Ok(()) };
        let mut searcher = Searcher::new(self, task, &|| false);
        let mut planting = Planting { book, side, seen: KeyMap::default() };
        match searcher.plant(self.node(root), &task.root, &mut planting) {
            Err(Halt::Table(error)) => Err((*error).into()),
            _ => Ok(()),
        }
    }
}

impl<'a> Searcher<'a> {
    fn plant(
        &mut self,
        node: Node<'a>,
        position: &Position,
        planting: &mut Planting,
    ) -> Result<(), Halt> {
        let Some(open) = planting.book.outlook(position).filter(|open| open.work > 0.0) else {
            return Ok(());
        };
        if open.work > node.work() {
            self.recall_outlook(node, open, planting.side);
        }
        let moves = planting.book.moves(position);
        if moves.is_empty()
            || self.path.len() >= MAX_DEPTH
            || self.tree.fullness() > 0.5
            || planting.seen.insert(Key::of(position), ()).is_some()
        {
            return Ok(());
        }
        self.path.push(*position);
        for (at, word) in node.edges().iter().enumerate() {
            let is_listed = moves.contains(&node.edge(word).mv());
            // An untried defence would count for a share of the whole, on top of those that are planted.
            if node.edge(word).is_untried() && (is_listed || position.turn() != planting.side) {
                self.try_move(node, at)?;
            }
            if let (true, Link::Open(child)) = (is_listed, node.edge(word).link()) {
                self.plant(self.tree.node(child), &end_of(position, node.edge(word)), planting)?;
            }
        }
        self.path.pop();
        self.visit(node, position, 0).map(drop)
    }

    /// Puts what the book knows of a node in the place of the network's guess.
    fn recall_outlook(&self, node: Node<'a>, open: Open, side: Color) {
        let (mut prior, is_refuted) = (node.prior(), open.is_refuted());
        let (own, mut other) = (prior.estimate.size(side), prior.estimate.sizes[!side as usize]);
        // How long a guide is trusted goes by its own size.
        let own =
            if node.hints() > 0 && !is_refuted { own } else { open.left.clamp(2.0, MAX_SIZE) };
        other.open = if is_refuted { other.open.min(open.work) } else { other.open };
        let guessed = prior.estimate.prospect(side);
        let result = open.points.map_or(guessed.result, |points| 2.0 * points - 1.0);
        let own = Size { open: own, found: 0.0 };
        prior.estimate = Estimate::new(side, own, other, Prospect { result, ..guessed });
        node.start(prior, node.edges().len(), node.hints(), open.work);
        self.update(node, &prior.estimate, 0);
    }
}

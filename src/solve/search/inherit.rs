//! Finds in a tree what it knows of a later position of the same game.

use antitb_rules::Position;

use super::edge::{Edge, Link};
use super::tree::Tree;

/// The edges that a new root takes over from a node of the old tree.
#[derive(Default)]
pub(crate) struct Inheritance(pub(super) Vec<Edge>);

#[cfg(test)]
impl Inheritance {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Tree {
    /// For the last position of a game that has passed through the root. A node's draws rest on the
    /// way to it, so the game must have come to the root as the last search assumed.
    pub(crate) fn inheritance(&self, game: &[Position]) -> Inheritance {
        Inheritance(self.edges_at_end(game).unwrap_or_default())
    }

    fn edges_at_end(&self, game: &[Position]) -> Option<Vec<Edge>> {
        let root_ply = game.iter().rposition(|position| Some(position) == self.way.last())?;
        let since_zeroing = root_ply.saturating_sub(game[root_ply].clock() as usize);
        let mut node = self.root_node().filter(|_| game[since_zeroing..=root_ply] == self.way)?;
        let mut ply = root_ply;
        loop {
            let mut edges = node.edges().iter().map(|word| node.edge(word));
            let Some(&next) = game.get(ply + 1) else {
                // The old root's moves may only have been ruled out.
                let holds = |edge: &Edge| ply > root_ply || matches!(edge.link(), Link::Open(_));
                return Some(edges.filter(holds).collect());
            };
            let edge = edges.find(|edge| game[ply].after(edge.mv()) == next)?;
            let Link::Open(child) = edge.link() else { return None };
            ply += 1;
            for left in (0..edge.forced()).rev() {
                let capture = game[ply].only_capture()?;
                match game.get(ply + 1) {
                    None => return Some(vec![Edge::new(capture, left, edge.link(), 1.0)]),
                    Some(&next) if next == game[ply].after(capture) => ply += 1,
                    Some(_) => return None,
                }
            }
            node = self.node(child);
        }
    }
}

//! The tree that the engine keeps from one move to the next.

use std::io;

use crate::search::Tree;

/// Most lines soon reset the clock, and from there on a later search finds what an earlier one knew.
pub struct Cache(pub(super) Tree);

impl Cache {
    pub fn new(bytes: usize) -> io::Result<Cache> {
        let mut tree = Tree::new(bytes)?;
        // A table that grows would do so on the clock.
        tree.widen_fully()?;
        Ok(Cache(tree))
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

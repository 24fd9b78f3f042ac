//! The index of one root, in tiers by the number of men.

use std::sync::OnceLock;

use antitb_rules::{Color, Position, Role};

use super::Key;
use super::format::Root;

/// The fewest men of each tier. Few positions have many men, so the opening is indexed in a moment.
pub(super) const FLOORS: [u32; 3] = [28, 22, 0];

/// The positions below one root, indexed on first use.
pub(super) struct Tiers {
    pub(super) root: Position,
    /// Each is sorted.
    pub(super) tiers: [OnceLock<Vec<Entry>>; FLOORS.len()],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) key: Key,
    pub(super) plies: u8,
    pub(super) node: u32,
}

impl Tiers {
    pub(super) fn new(root: &Root) -> Tiers {
        Tiers { root: root.line.end(), tiers: Default::default() }
    }

    /// No man comes back to the board, and no pawn to its first square.
    pub(super) fn may_hold(&self, position: &Position) -> bool {
        Color::ALL.into_iter().all(|color| {
            let unmoved = |p: &Position| p.men(color, Role::Pawn) & color.rank_mask(1);
            position.side(color).count_ones() <= self.root.side(color).count_ones()
                && unmoved(position) & !unmoved(&self.root) == 0
        })
    }
}

pub(super) fn tier_of(position: &Position) -> usize {
    let men = position.occupied().count_ones();
    FLOORS.iter().filter(|&&floor| men < floor).count()
}

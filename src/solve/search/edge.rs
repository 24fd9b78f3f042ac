//! A move and what it leads to, in one word, so that threads see the two change together.

use antitb_rules::{Color, Move};

use super::win::Win;

/// The result of a position, for certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Solved {
    Won(Color, Win),
    Drawn,
}

/// A link only ever moves on: from untried to open, and from either to solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Untried,
    /// With the number of a node.
    Open(u32),
    Solved(Solved),
}

impl Link {
    /// A number in 32 bits, and above it the kind.
    pub(super) const BITS: u32 = 34;
    pub(super) const MASK: u64 = (1 << Link::BITS) - 1;

    #[inline(always)]
    pub(super) fn to_bits(self) -> u64 {
        match self {
            Link::Untried => 0,
            Link::Solved(Solved::Drawn) => 1,
            Link::Open(node) => 1 << 32 | u64::from(node),
            Link::Solved(Solved::Won(winner, win)) => (2 + winner as u64) << 32 | u64::from(win.0),
        }
    }

    /// From the low bits of a word.
    #[inline(always)]
    pub(super) fn of(word: u64) -> Link {
        match (word >> 32 & 3, word as u32) {
            (0, 0) => Link::Untried,
            (0, _) => Link::Solved(Solved::Drawn),
            (1, node) => Link::Open(node),
            (kind, win) => Link::Solved(Solved::Won(Color::ALL[kind as usize & 1], Win(win))),
        }
    }
}

/// From the lowest bit: a link, the move in 15 bits, the number of forced captures that follow it
/// in 5, and a weight in 10.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Edge(pub(super) u64);

const FORCED_SHIFT: u32 = Link::BITS + 15;
const WEIGHT_SHIFT: u32 = FORCED_SHIFT + 5;
/// A weight is a float with 4 bits of fraction, from 2^-31 to 2^33.
const DROPPED_BITS: u32 = 19;
const LEAST_WEIGHT: u32 = (127 - 31) << 4;

impl Edge {
    #[inline(always)]
    pub(super) fn new(mv: Move, forced: u8, link: Link, weight: f32) -> Edge {
        let rounded = (weight.to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
        let weight = rounded.saturating_sub(LEAST_WEIGHT).min((1 << (64 - WEIGHT_SHIFT)) - 1);
        let (mv, forced) = (u64::from(mv.to_bits()), u64::from(forced));
        Edge(
            u64::from(weight) << WEIGHT_SHIFT
                | forced << FORCED_SHIFT
                | mv << Link::BITS
                | link.to_bits(),
        )
    }

    #[inline(always)]
    pub(super) fn link(self) -> Link {
        Link::of(self.0)
    }

    #[inline(always)]
    pub(super) fn is_untried(self) -> bool {
        self.0 & Link::MASK == 0
    }

    #[inline(always)]
    pub(super) fn mv(self) -> Move {
        Move::from_bits((self.0 >> Link::BITS) as u16 & 0x7fff)
    }

    #[inline(always)]
    pub(super) fn forced(self) -> u8 {
        (self.0 >> FORCED_SHIFT) as u8 & 31
    }

    /// The move's share, by the network, until it is solved. Then it is the size of the proof, forced
    /// captures included.
    #[inline(always)]
    pub(super) fn weight(self) -> f32 {
        f32::from_bits(((self.0 >> WEIGHT_SHIFT) as u32 + LEAST_WEIGHT) << DROPPED_BITS)
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::{games, seeded};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn an_edge_keeps_its_parts(game in games(), number: u32, forced in 0..32u8, power in -30.0..32.0f32) {
            let won = Color::ALL.map(|winner| Link::Solved(Solved::Won(winner, Win(number))));
            let links = [Link::Untried, Link::Open(number), Link::Solved(Solved::Drawn), won[0], won[1]];
            for (&mv, &link) in game.moves.iter().zip(links.iter().cycle()) {
                let edge = Edge::new(mv, forced, link, power.exp2());
                prop_assert_eq!((edge.mv(), edge.forced(), edge.link()), (mv, forced, link));
                prop_assert!((edge.weight() / power.exp2() - 1.0).abs() <= 1.0 / 32.0);
            }
        }
    }
}

//! What the search needs to know of a table's men, worked out once.
//!
//! Here a man goes by the number of his byte in a key, so the word man is 0. A set of men has a bit
//! for each.

use antitb_rules::attacks::Reach;
use antitb_rules::{Color, MAX_MEN, MIRROR_RANKS, Material};

use crate::index::{Key, Man, Order};
use crate::planes::Half;

/// No key has a man in this byte, so it is always 0.
const SPARE_BYTE: usize = 7;

pub(super) struct Roster {
    pub(super) reach: [Reach; size_of::<Key>()],
    /// The sets of each colour's men, and of the pawns.
    pub(super) sides: [u8; 2],
    pub(super) pawns: u8,
    pub(super) is_symmetric: bool,
}

/// The men of an order, by byte.
fn by_byte(order: &Order) -> impl Iterator<Item = (usize, Man)> + Clone {
    order.men().iter().copied().rev().enumerate()
}

impl Roster {
    pub(super) fn new(order: &Order) -> Roster {
        let is_symmetric = order.material().is_symmetric();
        let mut roster =
            Roster { is_symmetric, reach: [Reach::default(); _], sides: [0; 2], pawns: 0 };
        for (at, man) in by_byte(order) {
            roster.reach[at] = Reach::of(man.color, man.role);
            roster.sides[man.color as usize] |= 1 << at;
            roster.pawns |= u8::from(man.is_pawn()) << at;
        }
        roster
    }

    #[inline(always)]
    pub(super) fn pieces(&self, color: Color) -> u8 {
        self.sides[color as usize] & !self.pawns
    }

    #[inline(always)]
    pub(super) fn pawns(&self, color: Color) -> u8 {
        self.sides[color as usize] & self.pawns
    }
}

/// How the capture of one man, without a promotion, turns a key into one of a smaller table.
#[derive(Clone, Copy)]
pub(super) struct Removal {
    /// For each byte of the new key, the byte of the old one that it comes from.
    sources: [u8; MAX_MEN - 1],
    /// The side to move there, and whether the colours are exchanged.
    pub(super) turn: Color,
    pub(super) swapped: bool,
}

impl Removal {
    /// With the smaller table. There is none if the victim is the last of his side.
    pub(super) fn new(order: &Order, victim: usize) -> Option<(Material, Removal)> {
        let (_, taken) = by_byte(order).nth(victim)?;
        let mut left = Vec::from_iter(by_byte(order).filter(|&(at, _)| at != victim));
        let material = Man::material(left.iter().map(|&(_, man)| man));
        if !material.has_both_sides() {
            return None;
        }
        let (Half { table, turn }, swapped) = Half::of(material, taken.color);
        let mut sources = [SPARE_BYTE as u8; _];
        for (at, new) in by_byte(&Order::of(table)) {
            let old = Man::new(if swapped { !new.color } else { new.color }, new.role);
            let found = left.iter().position(|&(_, man)| man == old).expect("the same men");
            sources[at] = left.remove(found).0 as u8;
        }
        Some((table, Removal { sources, turn, swapped }))
    }

    #[inline(always)]
    pub(super) fn apply(&self, key: Key) -> Key {
        const MIRROR: Key = Key::from_le_bytes([MIRROR_RANKS as u8; 8]) >> 8;
        let (old, mut new) = (key ^ (MIRROR * Key::from(self.swapped)), 0);
        for (at, source) in self.sources.into_iter().enumerate() {
            new |= (old.wrapping_shr(8 * u32::from(source)) & 63) << (8 * at);
        }
        new
    }
}

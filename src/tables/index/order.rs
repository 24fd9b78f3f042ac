//! The order of a table's men, and the one key that stands for each class of symmetric positions.

use std::cmp::Reverse;

use antitb_rules::{Color, MAX_MEN, Material, PAWN_SQUARES, Position, Role, Square};
use arrayvec::ArrayVec;

use super::Symmetry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Man {
    pub color: Color,
    pub role: Role,
}

impl Man {
    #[inline(always)]
    pub fn is_pawn(self) -> bool {
        self.role == Role::Pawn
    }

    /// The squares on which it can stand.
    #[inline(always)]
    pub(crate) fn domain(self) -> u64 {
        if self.is_pawn() { PAWN_SQUARES } else { !0 }
    }
}

/// The square of each man of an order.
pub type Placement = [u8; 8];

/// A placement with one square in each byte, the word man's lowest, so that keys compare as
/// placements do.
pub type Key = u64;

/// A list of two or more men.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    men: ArrayVec<Man, MAX_MEN>,
    /// Bit `i` is set if man `i` is like the one before it.
    repeats: u8,
    has_pawns: bool,
}

impl Order {
    pub fn new(men: impl IntoIterator<Item = Man>) -> Order {
        let men: ArrayVec<Man, MAX_MEN> = men.into_iter().collect();
        let repeats = (1..men.len()).map(|i| u8::from(men[i] == men[i - 1]) << i).sum();
        Order { repeats, has_pawns: men.iter().any(|man| man.is_pawn()), men }
    }

    /// The order of a stored table. Pawns lead, so that each placement of them is a run of rows.
    /// Like men follow, because rows merge them. The most mobile men come last, where moves
    /// touch the least memory.
    pub fn of(material: Material) -> Order {
        let mut men: ArrayVec<Man, MAX_MEN> =
            material.list().map(|(color, role)| Man { color, role }).collect();
        men.sort_by_key(|man| {
            let mobility = [1, 4, 3, 2, 0, 0][man.role as usize];
            (!man.is_pawn(), Reverse(material.count(man.color, man.role)), mobility, man.color)
        });
        Order::new(men)
    }

    #[inline(always)]
    pub fn men(&self) -> &[Man] {
        &self.men
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.men.len()
    }

    /// The number of outer men, and so the row man's place.
    #[inline(always)]
    pub fn outer(&self) -> usize {
        self.men.len() - 2
    }

    #[inline(always)]
    pub fn has_pawns(&self) -> bool {
        self.has_pawns
    }

    #[inline(always)]
    pub fn repeats(&self, slot: usize) -> bool {
        self.repeats >> slot & 1 != 0
    }

    pub fn material(&self) -> Material {
        Material::from_list(self.men.iter().map(|man| (man.color, man.role)))
    }

    /// The number of ways to rearrange like men.
    pub fn exchanges(&self) -> u64 {
        let like_so_far =
            |slot: usize| self.men[..=slot].iter().filter(|&&man| man == self.men[slot]).count();
        (0..self.len()).map(like_so_far).product::<usize>() as u64
    }

    /// The number of positions with one side to move, like men interchangeable.
    pub fn positions(&self) -> u64 {
        let pawns = self.men.iter().filter(|man| man.is_pawn()).count();
        let choices =
            (0..self.len()).map(|placed| if placed < pawns { 48 - placed } else { 64 - placed });
        choices.map(|choice| choice as u64).product::<u64>() / self.exchanges()
    }

    /// The key of a position with this material or, if `swapped`, with the colours exchanged.
    #[inline(always)]
    pub fn key(&self, position: &Position, swapped: bool) -> Key {
        let (mut key, mut unplaced) = (0, position.occupied());
        for man in &self.men {
            let color = if swapped { !man.color } else { man.color };
            let square = Square::first_of(position.men(color, man.role) & unplaced);
            unplaced ^= square.bit();
            key = key << 8 | square.index() as u64 ^ (56 * u64::from(swapped));
        }
        key
    }

    #[inline(always)]
    pub fn pack(&self, placement: Placement) -> Key {
        u64::from_be_bytes(placement) >> (64 - 8 * self.len())
    }

    #[inline(always)]
    pub fn unpack(&self, key: Key) -> Placement {
        (key << (64 - 8 * self.len())).to_be_bytes()
    }

    /// Whether a key from outside puts each man on a square of its own where it can stand.
    pub(crate) fn is_position(&self, key: Key) -> bool {
        let place = |occupied: u64, (man, square): (&Man, u8)| {
            let bit = Square::new(square)?.bit() & man.domain() & !occupied;
            (bit != 0).then_some(occupied | bit)
        };
        self.men.iter().zip(self.unpack(key)).try_fold(0, place).is_some()
    }

    pub fn position(&self, key: Key, turn: Color) -> Position {
        let mut position = Position::empty(turn);
        for (man, square) in self.men.iter().zip(self.unpack(key)) {
            position.toggle(man.color, man.role, Square::at(square.into()));
        }
        position
    }

    /// The least key among a placement's symmetric images and exchanges of like men.
    #[inline(always)]
    pub fn representative(&self, key: Key) -> Key {
        let used = !0 >> (64 - 8 * self.len());
        let mut least = Key::MAX;
        for symmetry in Symmetry::group(self.has_pawns) {
            least = least.min(self.sort_like_men(symmetry.bytes(key) & used));
        }
        least
    }

    /// Whether the outer men of `key` alone show that no symmetry can give a lesser key.
    #[inline(always)]
    pub fn is_oriented_by_outer_men(&self, key: Key) -> bool {
        // Outer men that are like an inner one may trade places with it, so they show nothing.
        let settled = (0..=self.outer()).rev().find(|&slot| !self.repeats(slot)).unwrap_or(0);
        let used = !0 >> (64 - 8 * self.len());
        let lead = |key: Key| key >> (8 * (self.len() - settled));
        let mut images = Symmetry::group(self.has_pawns).skip(1);
        images.all(|symmetry| lead(self.sort_like_men(symmetry.bytes(key) & used)) > lead(key))
    }

    #[inline(always)]
    pub(crate) fn sort_like_men(&self, mut key: Key) -> Key {
        // A bubble sort: each round has one pair fewer in each run of like men.
        let mut pairs = self.repeats;
        while pairs != 0 {
            let mut rest = pairs;
            while rest != 0 {
                let shift = 8 * (self.len() as u32 - 1 - rest.trailing_zeros());
                let (earlier, later) = (key >> shift >> 8 & 63, key >> shift & 63);
                let differing = if earlier > later { earlier ^ later } else { 0 };
                key ^= (differing * 0x101) << shift;
                rest &= rest - 1;
            }
            pairs &= pairs >> 1;
        }
        key
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::random_position;

    use super::*;

    #[test]
    fn symmetric_positions_share_one_representative() {
        let mut rng = fastrand::Rng::with_seed(4);
        for material in Material::all(6) {
            let order = Order::of(material);
            let position = random_position(material, &mut rng);
            let key = order.key(&position, false);
            assert_eq!(order.position(key, position.turn()), position);
            let least = order.representative(key);
            assert_eq!(
                order.representative(order.key(&position.with_colors_swapped(), true)),
                least
            );
            for symmetry in Symmetry::group(order.has_pawns()) {
                let image = order.position(symmetry.bytes(key), Color::White);
                assert_eq!(order.representative(order.key(&image, false)), least);
            }
        }
    }
}

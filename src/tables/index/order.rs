//! The order of a table's men, and the one key that stands for each class of symmetric positions.

use std::cmp::Reverse;
use std::ops::Index;

use antitb_rules::{Color, MAX_MEN, MIRROR_RANKS, Material, PAWN_SQUARES, Position, Role, Square};
use arrayvec::ArrayVec;

use super::key::{Key, Placement};
use super::slot::{Slot, SlotKind};
use super::symmetry::Symmetry;

/// The roles, from the fewest moves to the most. The file format fixes this list.
const BY_MOBILITY: [Role; 6] =
    [Role::Pawn, Role::Knight, Role::King, Role::Bishop, Role::Rook, Role::Queen];

/// A pawn or a piece. Equal men are *like men*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Man {
    /// Its side.
    pub color: Color,
    /// Its kind.
    pub role: Role,
}

impl Man {
    /// Whether it is a pawn.
    #[inline(always)]
    pub fn is_pawn(self) -> bool {
        self.role == Role::Pawn
    }

    /// Whether it belongs to `color` and is no pawn.
    #[inline(always)]
    pub(crate) fn is_piece_of(self, color: Color) -> bool {
        self.color == color && !self.is_pawn()
    }

    /// The squares on which it can stand.
    #[inline(always)]
    pub(crate) fn domain(self) -> u64 {
        if self.is_pawn() { PAWN_SQUARES } else { !0 }
    }

    pub(crate) fn material(men: impl IntoIterator<Item = Man>) -> Material {
        Material::from_list(men.into_iter().map(|man| (man.color, man.role)))
    }
}

/// A list of two or more men, indexed by [`Slot`].
///
/// ```
/// use antitb_rules::{Color, Role};
/// use antitb_tables::index::Order;
///
/// let order = Order::of("KRvP".parse()?);
/// assert_eq!(order.outer_men()[0].role, Role::Pawn);
/// assert_eq!(order[order.row_man()].role, Role::King);
/// assert_eq!(order[order.word_man()].role, Role::Rook);
///
/// // A key has a byte for each: here a7, b1 and c1.
/// let position = order.position(48 << 16 | 1 << 8 | 2, Color::White);
/// assert_eq!(position, "8/p7/8/8/8/8/8/1KR5 w".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    men: ArrayVec<Man, MAX_MEN>,
    /// Bit `i` is set if man `i` is like the one before it.
    repeats: u8,
    has_pawns: bool,
}

impl Index<Slot> for Order {
    type Output = Man;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Man {
        &self.men[slot]
    }
}

/// The men.
impl Order {
    pub(crate) fn new(men: impl IntoIterator<Item = Man>) -> Order {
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
            let mobility = BY_MOBILITY.iter().position(|&role| role == man.role);
            (!man.is_pawn(), Reverse(material.count(man.color, man.role)), mobility, man.color)
        });
        Order::new(men)
    }

    #[inline(always)]
    pub(crate) fn men(&self) -> &[Man] {
        &self.men
    }

    /// All but the last two.
    #[inline(always)]
    pub fn outer_men(&self) -> &[Man] {
        &self.men[..self.row_man().0]
    }

    /// The slot of the last man but one.
    #[inline(always)]
    pub fn row_man(&self) -> Slot {
        Slot(self.men.len() - 2)
    }

    /// The slot of the last man.
    #[inline(always)]
    pub fn word_man(&self) -> Slot {
        Slot(self.men.len() - 1)
    }

    /// The slots of the outer men.
    #[inline(always)]
    pub(crate) fn outer_slots(&self) -> impl DoubleEndedIterator<Item = Slot> + Clone + use<> {
        (0..self.row_man().0).map(Slot)
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> + Clone + use<> {
        (0..self.men.len()).map(Slot)
    }

    #[inline(always)]
    pub(crate) fn slots_of(&self, color: Color) -> impl Iterator<Item = Slot> + Clone {
        self.slots().filter(move |&slot| self[slot].color == color)
    }

    #[inline(always)]
    pub(crate) fn pawn_slots(&self, color: Color) -> impl Iterator<Item = Slot> + Clone {
        self.slots().filter(move |&slot| self[slot] == Man { color, role: Role::Pawn })
    }

    #[inline(always)]
    pub(crate) fn kind(&self, slot: Slot) -> SlotKind {
        match slot.0.checked_sub(self.row_man().0) {
            None => SlotKind::Outer,
            Some(0) => SlotKind::RowMan,
            Some(_) => SlotKind::WordMan,
        }
    }

    /// Whether either side has a pawn.
    #[inline(always)]
    pub fn has_pawns(&self) -> bool {
        self.has_pawns
    }

    /// Whether a side has a man that is no pawn.
    #[inline(always)]
    pub fn has_piece(&self, color: Color) -> bool {
        self.men.iter().any(|man| man.is_piece_of(color))
    }

    /// Whether the man in `slot` is like the one before it.
    #[inline(always)]
    pub(crate) fn repeats(&self, slot: Slot) -> bool {
        self.repeats >> slot.0 & 1 != 0
    }

    /// The men, without their order.
    pub fn material(&self) -> Material {
        Man::material(self.men.iter().copied())
    }

    /// How many men up to and including `slot` are like the one there. Their product over a run of
    /// like men is its factorial.
    pub(super) fn like_so_far(&self, slot: Slot) -> usize {
        self.men[..=slot.0].iter().filter(|&&man| man == self[slot]).count()
    }

    /// The number of ways to rearrange like men.
    pub fn exchanges(&self) -> u64 {
        self.slots().map(|slot| self.like_so_far(slot)).product::<usize>() as u64
    }

    /// The number of positions with one side to move, like men interchangeable.
    pub(crate) fn positions(&self) -> u64 {
        // Pawns lead, so every man before this one stands within its domain.
        let choices = |slot: Slot| u64::from(self[slot].domain().count_ones()) - slot.0 as u64;
        self.slots().map(choices).product::<u64>() / self.exchanges()
    }
}

/// Keys.
impl Order {
    /// The key of a position with this material or, if `swapped`, with the colours exchanged.
    #[inline(always)]
    pub(crate) fn key(&self, position: &Position, swapped: bool) -> Key {
        let (mut key, mut unplaced) = (0, position.occupied());
        for man in &self.men {
            let color = if swapped { !man.color } else { man.color };
            let square = Square::first_of(position.men(color, man.role) & unplaced);
            unplaced ^= square.bit();
            key = key << 8 | (square.index() ^ (MIRROR_RANKS * usize::from(swapped))) as Key;
        }
        key
    }

    /// The position that a key stands for.
    pub fn position(&self, key: Key, turn: Color) -> Position {
        let mut position = Position::empty(turn);
        for (man, square) in self.men.iter().zip(self.unpack(key)) {
            position.toggle(man.color, man.role, Square::at(square.into()));
        }
        position
    }

    /// The high bits of a key that no man uses.
    #[inline(always)]
    fn unused_bits(&self) -> usize {
        64 - 8 * self.men.len()
    }

    #[inline(always)]
    pub(super) fn pack(&self, placement: Placement) -> Key {
        u64::from_be_bytes(placement) >> self.unused_bits()
    }

    #[inline(always)]
    pub(crate) fn unpack(&self, key: Key) -> Placement {
        (key << self.unused_bits()).to_be_bytes()
    }

    /// Whether a key from outside puts each man on a square of its own where it can stand.
    pub(crate) fn is_position(&self, key: Key) -> bool {
        let place = |occupied: u64, (man, square): (&Man, u8)| {
            let bit = Square::new(square)?.bit() & man.domain() & !occupied;
            (bit != 0).then_some(occupied | bit)
        };
        self.men.iter().zip(self.unpack(key)).try_fold(0, place).is_some()
    }

    /// The least key among a placement's symmetric images and exchanges of like men.
    #[inline(always)]
    pub(crate) fn representative(&self, key: Key) -> Key {
        let mut least = Key::MAX;
        for symmetry in Symmetry::group(self.has_pawns) {
            least = least.min(self.least_image(key, symmetry));
        }
        least
    }

    /// Whether the outer men of `key` alone show that no symmetry can give a lesser key.
    #[inline(always)]
    pub(crate) fn is_oriented_by_outer_men(&self, key: Key) -> bool {
        // Outer men that are like an inner one may trade places with it, so they show nothing.
        let settled = (0..=self.row_man().0).rev().find(|&i| !self.repeats(Slot(i))).unwrap_or(0);
        let lead = |key: Key| key >> (8 * (self.men.len() - settled));
        let mut others = Symmetry::group(self.has_pawns).skip(1);
        others.all(|symmetry| lead(self.least_image(key, symmetry)) > lead(key))
    }

    /// The least key of a placement's image under one symmetry.
    #[inline(always)]
    fn least_image(&self, key: Key, symmetry: Symmetry) -> Key {
        self.sort_like_men(symmetry.bytes(key) & !0 >> self.unused_bits())
    }

    /// Puts the squares of each run of like men in rising order, by a bubble sort within the key.
    ///
    /// Bit `i` of `pairs` compares man `i` with the one before. A round carries the greatest square
    /// of each run to its end, so the next can leave out each run's last pair: the bit with no set
    /// bit above it. Without like men there is no round at all.
    #[inline(always)]
    fn sort_like_men(&self, mut key: Key) -> Key {
        let mut pairs = self.repeats;
        while pairs != 0 {
            let mut rest = pairs;
            while rest != 0 {
                let shift = 8 * (self.men.len() as u32 - 1 - rest.trailing_zeros());
                let (earlier, later) = (key >> shift >> 8 & 63, key >> shift & 63);
                // XOR with their difference, copied into both bytes, exchanges the two.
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
    use antitb_rules::testing::{positions, seeded};
    use proptest::prelude::*;

    use super::*;

    fn one_of_each_material() -> impl Strategy<Value = Vec<Position>> {
        Vec::from_iter(Material::all(6).into_iter().map(|material| positions(vec![material])))
    }

    proptest! {
        #![proptest_config(seeded(3))]

        #[test]
        fn symmetric_positions_share_one_representative(all in one_of_each_material()) {
            for position in all {
                let order = Order::of(Material::of(&position));
                let key = order.key(&position, false);
                prop_assert_eq!(order.position(key, position.turn()), position);
                let least = order.representative(key);
                let swapped = order.key(&position.with_colors_swapped(), true);
                prop_assert_eq!(order.representative(swapped), least);
                for symmetry in Symmetry::group(order.has_pawns()) {
                    let image = order.position(symmetry.bytes(key), Color::White);
                    prop_assert_eq!(order.representative(order.key(&image, false)), least);
                }
            }
        }

        #[test]
        fn like_men_are_sorted_as_a_list_would_be(all in one_of_each_material()) {
            for position in all {
                let order = Order::of(Material::of(&position));
                for symmetry in Symmetry::group(false) {
                    let mut squares = order.unpack(symmetry.bytes(order.key(&position, false)));
                    let (key, mut rest) = (order.pack(squares), &mut squares[..]);
                    for like in order.men().chunk_by(|a, b| a == b) {
                        rest.split_off_mut(..like.len()).unwrap().sort();
                    }
                    prop_assert_eq!(order.sort_like_men(key), order.pack(squares));
                }
            }
        }
    }
}

//! The order of a table's men, and the one key that stands for each class of symmetric positions.

use std::cmp::Reverse;
use std::ops::Index;

use antitb_rules::{
    Color, MAX_MEN, MIRROR_RANKS, Material, PAWN_SQUARES, Position, Role, Rules, Square, Wdl,
};
use arrayvec::ArrayVec;

use super::key::{Key, Placement};
use super::slot::{Slot, SlotKind};
use super::symmetry::Symmetry;

/// The roles, from the fewest moves to the most. The file format fixes this list.
const BY_MOBILITY: [Role; 6] =
    [Role::Pawn, Role::Knight, Role::King, Role::Bishop, Role::Rook, Role::Queen];

/// A word's worth. More would need a larger buffer to be cleared for each call.
const KEYS_AT_ONCE: usize = 64;

/// A pawn or a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Man {
    /// Its side.
    pub color: Color,
    /// Its kind.
    pub role: Role,
    /// Whether it stands for a pawn that has just promoted. Such a man is like no other, so that
    /// its orders number their rows in one way, whatever its role.
    pub is_promoted: bool,
}

impl Man {
    /// An ordinary man.
    pub const fn new(color: Color, role: Role) -> Man {
        Man { color, role, is_promoted: false }
    }

    /// What a pawn becomes.
    pub fn promoted_to(self, role: Role) -> Man {
        Man { role, is_promoted: true, ..self }
    }

    /// Whether two men can trade places and leave the same position.
    fn is_like(self, other: Man) -> bool {
        self == other && !self.is_promoted
    }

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

    /// Some men, without their order.
    pub fn material(men: impl IntoIterator<Item = Man>) -> Material {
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
    /// Their colours, and the same exchanged.
    colors: [[Color; MAX_MEN]; 2],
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
    /// Any order.
    pub fn new(men: impl IntoIterator<Item = Man>) -> Order {
        let men: ArrayVec<Man, MAX_MEN> = men.into_iter().collect();
        let repeats = (1..men.len()).map(|i| u8::from(men[i].is_like(men[i - 1])) << i).sum();
        let own = std::array::from_fn(|slot| men.get(slot).map_or(Color::White, |man| man.color));
        let colors = [own, own.map(|color| !color)];
        Order { colors, repeats, has_pawns: men.iter().any(|man| man.is_pawn()), men }
    }

    /// The order of a stored table. Pawns lead, so that each placement of them is a run of rows.
    /// Like men follow, because rows merge them. The most mobile men come last, where moves
    /// touch the least memory.
    pub fn of(material: Material) -> Order {
        let mut men: ArrayVec<Man, MAX_MEN> =
            material.list().map(|(color, role)| Man::new(color, role)).collect();
        men.sort_by_key(|man| {
            let mobility = BY_MOBILITY.iter().position(|&role| role == man.role);
            (!man.is_pawn(), Reverse(material.count(man.color, man.role)), mobility, man.color)
        });
        Order::new(men)
    }

    /// By slot.
    #[inline(always)]
    pub fn men(&self) -> &[Man] {
        &self.men
    }

    /// All but the last two.
    #[inline(always)]
    pub fn outer_men(&self) -> &[Man] {
        &self.men[..self.row_man().0]
    }

    /// How many of those are pawns.
    pub fn outer_pawns(&self) -> usize {
        self.outer_men().iter().filter(|man| man.is_pawn()).count()
    }

    /// Whether the row man or the word man is a pawn.
    pub fn has_inner_pawn(&self) -> bool {
        self.outer_pawns() < self.material().pawns()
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
    pub fn outer_slots(&self) -> impl DoubleEndedIterator<Item = Slot> + Clone + use<> {
        (0..self.row_man().0).map(Slot)
    }

    /// All slots.
    #[inline(always)]
    pub fn slots(&self) -> impl Iterator<Item = Slot> + Clone + use<> {
        (0..self.men.len()).map(Slot)
    }

    #[inline(always)]
    pub(crate) fn slots_of(&self, color: Color) -> impl Iterator<Item = Slot> + Clone {
        self.slots().filter(move |&slot| self[slot].color == color)
    }

    /// The slots of one side's pawns.
    #[inline(always)]
    pub fn pawn_slots(&self, color: Color) -> impl Iterator<Item = Slot> + Clone {
        self.slots_of(color).filter(|&slot| self[slot].is_pawn())
    }

    /// What the square of the man in `slot` selects.
    #[inline(always)]
    pub fn kind(&self, slot: Slot) -> SlotKind {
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

    /// Whether one side has a pawn.
    #[inline(always)]
    pub fn has_pawn(&self, color: Color) -> bool {
        self.pawn_slots(color).next().is_some()
    }

    /// Whether a side has a man that is no pawn.
    #[inline(always)]
    pub fn has_piece(&self, color: Color) -> bool {
        self.men.iter().any(|man| man.is_piece_of(color))
    }

    /// The result for a side that has no move.
    pub fn stalemate(&self, rules: Rules, turn: Color) -> Wdl {
        let men = |color| self.slots_of(color).count() as u32;
        rules.stalemate(men(turn), men(!turn))
    }

    /// Whether the man in `slot` is like the one before it.
    #[inline(always)]
    pub(crate) fn repeats(&self, slot: Slot) -> bool {
        self.repeats >> slot.0 & 1 != 0
    }

    /// The slots whose men can trade places with the one in `slot`, itself included.
    pub(super) fn slots_like(&self, slot: Slot) -> impl Iterator<Item = Slot> + Clone {
        self.slots().filter(move |&other| other == slot || self[other].is_like(self[slot]))
    }

    /// The men, without their order.
    pub fn material(&self) -> Material {
        Man::material(self.men.iter().copied())
    }

    /// How many men up to and including `slot` are like the one there. Their product over a run of
    /// like men is its factorial.
    pub(super) fn like_so_far(&self, slot: Slot) -> usize {
        self.slots_like(slot).filter(|&other| other <= slot).count()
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
    pub fn key(&self, position: &Position, swapped: bool) -> Key {
        // A branch on `swapped` would be mispredicted half of the time, and a loop with a fixed bound
        // is unrolled. Both let the processor start on the next probe while this one waits for memory.
        let (mut key, mut unplaced) = (0, position.occupied());
        for slot in 0..MAX_MEN {
            let Some(man) = self.men.get(slot) else { break };
            let color = self.colors[usize::from(swapped)][slot];
            let square = (position.men(color, man.role) & unplaced).trailing_zeros();
            unplaced ^= 1 << (square % 64);
            key = key << 8 | Key::from(square);
        }
        key ^ Key::from_le_bytes([MIRROR_RANKS as u8 * u8::from(swapped); 8]) >> self.unused_bits()
    }

    /// The position that a key stands for.
    #[inline]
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
    pub(crate) fn pack(&self, placement: Placement) -> Key {
        u64::from_be_bytes(placement) >> self.unused_bits()
    }

    /// The squares of a placement's outer men.
    #[inline(always)]
    pub(crate) fn occupied(&self, placement: &Placement) -> u64 {
        placement[..self.row_man().0].iter().fold(0, |set, square| set | 1 << (square & 63))
    }

    /// The squares of a key.
    #[inline(always)]
    pub fn unpack(&self, key: Key) -> Placement {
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

    /// The symmetries that may give the least image of a key, of which only the men before `moving`
    /// are known. They are the bits of the result.
    #[inline(always)]
    pub(crate) fn least_symmetries(&self, key: Key, moving: Slot) -> u8 {
        // Men that are like a moving one may trade places with it, so they show nothing.
        let settled = (0..=moving.0).rev().find(|&i| !self.repeats(Slot(i))).unwrap_or(0);
        let (mut least, mut found) = (Key::MAX, 0);
        for symmetry in Symmetry::group(self.has_pawns) {
            let lead = self.least_image(key, symmetry) >> (8 * (self.men.len() - settled));
            found =
                if lead < least { 0 } else { found } | u8::from(lead <= least) << symmetry.number();
            least = least.min(lead);
        }
        found
    }

    /// Fills `least` with the least image of each key under these `symmetries`.
    ///
    /// It takes all keys through one step before the next, so that the steps run on vectors.
    #[inline(always)]
    pub(crate) fn least_images(&self, keys: &[Key], symmetries: u8, least: &mut [Key]) {
        let (mut images, used) = ([0; KEYS_AT_ONCE], !0 >> self.unused_bits());
        for (keys, least) in keys.chunks(KEYS_AT_ONCE).zip(least.chunks_mut(KEYS_AT_ONCE)) {
            least.fill(used);
            for symmetry in Symmetry::among(symmetries) {
                let images = &mut images[..keys.len()];
                images.iter_mut().zip(keys).for_each(|(to, &key)| *to = symmetry.bytes(key) & used);
                self.for_each_comparison(
                    #[inline(always)]
                    |shift| images.iter_mut().for_each(|key| *key = sort_pair(*key, shift)),
                );
                // AVX2 compares only with a sign, which no key reaches.
                for (least, &image) in least.iter_mut().zip(&*images) {
                    *least = (*least as i64).min(image as i64) as Key;
                }
            }
        }
    }

    /// The least key of a placement's image under one symmetry.
    #[inline(always)]
    fn least_image(&self, key: Key, symmetry: Symmetry) -> Key {
        self.sort_like_men(symmetry.bytes(key) & !0 >> self.unused_bits())
    }

    /// Puts the squares of each run of like men in rising order.
    #[inline(always)]
    fn sort_like_men(&self, mut key: Key) -> Key {
        self.for_each_comparison(
            #[inline(always)]
            |shift| key = sort_pair(key, shift),
        );
        key
    }

    /// The steps of a bubble sort within a key, each as the place of the later of its two bytes.
    ///
    /// Bit `i` of `pairs` compares man `i` with the one before. A round carries the greatest square
    /// of each run to its end, so the next can leave out each run's last pair: the bit with no set
    /// bit above it. Without like men there is no round at all.
    #[inline(always)]
    fn for_each_comparison(&self, mut compare: impl FnMut(u32)) {
        let mut pairs = self.repeats;
        while pairs != 0 {
            let mut rest = pairs;
            while rest != 0 {
                compare(8 * (self.men.len() as u32 - 1 - rest.trailing_zeros()));
                rest &= rest - 1;
            }
            pairs &= pairs >> 1;
        }
    }
}

/// Puts the byte at bit `shift` and the one above it in rising order.
#[inline(always)]
fn sort_pair(key: Key, shift: u32) -> Key {
    let (earlier, later) = (key >> shift >> 8 & 63, key >> shift & 63);
    // XOR with their difference, copied into both bytes, exchanges the two.
    let differing = if earlier > later { earlier ^ later } else { 0 };
    key ^ (differing | differing << 8) << shift
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::{positions, seeded};
    use proptest::prelude::*;

    use super::*;

    fn one_of_each_material() -> impl Strategy<Value = Vec<Position>> {
        let some = Material::all(MAX_MEN)
            .into_iter()
            .zip(0..)
            .filter(|(table, at)| table.men() < MAX_MEN || at % 5 == 0);
        Vec::from_iter(some.map(|(material, _)| positions(vec![material])))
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
                    let (key, mut in_bulk) = (order.key(&image, false), [0]);
                    prop_assert_eq!(order.representative(key), least);
                    for moving in order.slots() {
                        let known = key & !0 << (8 * (order.men().len() - moving.0));
                        order.least_images(&[key], order.least_symmetries(known, moving), &mut in_bulk);
                        prop_assert_eq!(in_bulk, [least]);
                    }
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

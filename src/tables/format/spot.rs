//! Splits a key into a shard and a spot within it.

use antitb_rules::Color;

use crate::index::{Key, Order, SQUARE_BITS, gather_squares};

/// The last so many men move within a shard.
const SPOT_MEN: usize = 3;
/// The first man of a representative key stands on files a to d of a pawn's six ranks or, without
/// pawns, in the triangle a1-d1-d4.
const HALF_BOARD_SQUARES: usize = 24;
const TRIANGLE_SQUARES: usize = 10;

/// How many men stand still within a shard.
pub fn shard_men(order: &Order) -> usize {
    order.men().len().saturating_sub(SPOT_MEN)
}

/// The number of shards in a file.
pub fn shard_count(order: &Order) -> usize {
    let first_man = if order.has_pawns() { HALF_BOARD_SQUARES } else { TRIANGLE_SQUARES };
    let placements = match shard_men(order) {
        0 => 1,
        men => first_man << (SQUARE_BITS * (men - 1)),
    };
    Color::ALL.len() * placements
}

/// The shard of a representative key.
#[inline(always)]
pub fn shard_number(order: &Order, key: Key, turn: Color) -> usize {
    let placement = order.unpack(key);
    let Some((first, others)) = placement[..shard_men(order)].split_first() else {
        return turn as usize;
    };
    // The triangle has 1 + 2 + … + `file` squares to the left of a file.
    let (file, rank) = (usize::from(first % 8), usize::from(first / 8));
    let first =
        if order.has_pawns() { 4 * (rank - 1) + file } else { file * (file + 1) / 2 + rank };
    let place = others.iter().fold(first, |sum, &square| sum << SQUARE_BITS | usize::from(square));
    place << 1 | turn as usize
}

/// How many features a spot has.
pub(super) const FEATURES: usize = 7;
/// The first feature that is a step. Those before it are squares.
pub const FIRST_STEP: usize = SPOT_MEN;
/// The men that each step goes from and to, counted from the word man.
pub(super) const STEPS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];
/// The last feature, after the steps.
pub const HINT: usize = 6;
/// The bytes of a set of each feature's values: 64 squares, steps below 240, or one bit.
pub const SET_BYTES: [usize; FEATURES] = [8, 8, 8, 30, 30, 30, 1];

/// A position within a shard: the squares of the last three men in 18 bits, the word man's lowest,
/// and above them a *hint*, one bit that the prober knows before it looks.
///
/// ```
/// use antitb_tables::format::Spot;
///
/// // The last three men are on a1, c2 and b1.
/// let spot = Spot::new(0 << 16 | 10 << 8 | 1, true);
/// assert_eq!(spot.bits(), 1 << 18 | 0 << 12 | 10 << 6 | 1);
/// let [a, b, c, a_to_b, .., hint] = spot.features();
/// assert_eq!((a, b, c, hint), (1, 10, 0, 1));
/// // From b1 to c2 is one rank up and one file to the right.
/// assert_eq!(a_to_b, 16 * (7 + 1) + (7 + 1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot(u32);

impl Spot {
    /// The bits that a spot takes. The hint is the highest.
    pub const BITS: u32 = (SPOT_MEN * SQUARE_BITS) as u32 + 1;

    /// The low bits of a key that its spot has.
    pub(crate) const KEY_BITS: usize = 8 * SPOT_MEN;

    /// The spot of a key.
    #[inline(always)]
    pub fn new(key: Key, hint: bool) -> Spot {
        Spot(gather_squares(key, SPOT_MEN) as u32 | u32::from(hint) << (Spot::BITS - 1))
    }

    /// The part of a key that its spot leaves out, which is the same throughout a shard.
    #[inline(always)]
    pub fn shard_part(key: Key) -> Key {
        key & !0 << Spot::KEY_BITS
    }

    /// The rest of the key, and the hint.
    #[inline(always)]
    pub fn parts(self) -> (Key, bool) {
        (
            (self.digit(0) | self.digit(1) << 8 | self.digit(2) << 16).into(),
            self.digit(SPOT_MEN) != 0,
        )
    }

    /// The spot in the low bits of `bits`.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Spot {
        Spot(bits & ((1 << Spot::BITS) - 1))
    }

    /// The spot as a number.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0
    }

    /// The square of a man, counted from the word man. The hint follows as if it were a fourth.
    #[inline(always)]
    pub(super) fn digit(self, man: usize) -> u32 {
        self.0 >> (SQUARE_BITS * man) & 63
    }

    /// The step from one man to another, as `16 * (ranks + 7) + files + 7`.
    ///
    /// Adding a square's rank bits to it again gives `16 * rank + file`, its number on a 0x88
    /// board. With ranks so far apart, the difference of two squares tells both parts of the step.
    /// It is at least -0x77, from h8 to a1.
    #[inline(always)]
    pub(super) fn step(self, (from, to): (usize, usize)) -> u32 {
        let on_0x88 = |square: u32| square + (square & 0o70);
        0x77 + on_0x88(self.digit(to)) - on_0x88(self.digit(from))
    }

    /// What a tree can split on: the three squares, the three steps between them, and the hint.
    #[inline(always)]
    pub fn features(self) -> [u8; FEATURES] {
        let (digit, step) = (|man| self.digit(man) as u8, |n: usize| self.step(STEPS[n]) as u8);
        [digit(0), digit(1), digit(2), step(0), step(1), step(2), digit(SPOT_MEN)]
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::prelude::*;

    use super::*;
    use crate::index::Layout;

    #[test]
    fn each_placement_of_the_leading_men_has_a_shard_of_its_own() {
        for name in ["KvR", "KRvN", "KRvBN", "KPvBN", "KRPvBN", "KKRvBN", "KPPvBN"] {
            let layout = Layout::new(Order::of(name.parse().unwrap()));
            let order = layout.order();
            let mut taken = vec![false; shard_count(order)];
            for rows in layout.runs(layout.rows(), shard_men(order)) {
                for turn in Color::ALL {
                    let number = shard_number(order, layout.key(rows.first()), turn);
                    assert!(!std::mem::replace(&mut taken[number], true), "{name}");
                }
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn features_are_the_squares_and_their_steps(bytes: [u8; 8], hint: bool) {
            let squares @ [a, b, c, ..] = bytes.map(|byte| byte % 64);
            let key = Key::from_le_bytes(squares);
            let step = |p: u8, q: u8| 16 * (q / 8 + 7 - p / 8) + (q % 8 + 7 - p % 8);
            let spot = Spot::new(key, hint);
            let expected = [a, b, c, step(a, b), step(a, c), step(b, c), hint.into()];
            prop_assert_eq!(spot.features(), expected);
            prop_assert_eq!(spot.parts(), (key ^ Spot::shard_part(key), hint));
        }
    }
}

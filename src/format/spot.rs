//! Splits a key into a shard and a spot within it.

use crate::index::{Key, Order};
use crate::rules::Color;

/// How many men stand still within a shard.
pub(crate) fn shard_men(order: &Order) -> usize {
    order.len().saturating_sub(3)
}

/// The number of shards in a file.
pub(super) fn shard_count(order: &Order) -> usize {
    match shard_men(order) {
        0 => 2,
        men => (if order.has_pawns() { 48 } else { 20 }) << (6 * (men - 1)),
    }
}

/// The shard of a representative key, whose first man stands on files a to d and, without pawns,
/// in the triangle a1-d1-d4.
#[inline(always)]
pub(crate) fn shard_number(order: &Order, key: Key, turn: Color) -> usize {
    let placement = order.unpack(key);
    let Some((first, others)) = placement[..shard_men(order)].split_first() else {
        return turn as usize;
    };
    let (file, rank) = (usize::from(first % 8), usize::from(first / 8));
    let place =
        if order.has_pawns() { 4 * (rank - 1) + file } else { file * (file + 1) / 2 + rank };
    others.iter().fold(place, |sum, &square| sum << 6 | usize::from(square)) << 1 | turn as usize
}

/// The squares of the last three men in 18 bits, the word man's lowest, and above them a *hint*:
/// one bit that the prober knows before it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot(u32);

impl Spot {
    pub(super) const BITS: u32 = 19;

    #[inline(always)]
    pub(crate) fn new(key: Key, hint: bool) -> Spot {
        Spot((key & 63 | key >> 2 & 63 << 6 | key >> 4 & 63 << 12) as u32 | u32::from(hint) << 18)
    }

    /// The last three bytes of the key, and the hint.
    #[cfg(all(test, feature = "generate"))]
    pub(crate) fn parts(self) -> (Key, bool) {
        let [a, b, c, .., hint] = self.features();
        (u32::from_le_bytes([a, b, c, 0]).into(), hint != 0)
    }

    /// The spot in the low bits of `bits`.
    #[inline(always)]
    pub(super) fn from_bits(bits: u32) -> Spot {
        Spot(bits & ((1 << Spot::BITS) - 1))
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u32 {
        self.0
    }

    /// Features 0 to 2 are the three squares. Features 3 to 5 are the steps from one man to
    /// another, as `16 * (ranks + 7) + files + 7`. Feature 6 is the hint.
    #[inline(always)]
    pub(super) fn features(self) -> [u8; FEATURES] {
        let [a, b, c] = [0, 6, 12].map(|shift| (self.0 >> shift & 63) as u8);
        let step = |from: u8, to: u8| 119 + (to + (to & 56)) - (from + (from & 56));
        [a, b, c, step(a, b), step(a, c), step(b, c), (self.0 >> 18) as u8]
    }
}

pub(super) const FEATURES: usize = 7;
pub(super) const HINT: usize = 6;

/// The bytes of a set of each feature's values.
pub(super) const SET_BYTES: [usize; FEATURES] = [8, 8, 8, 30, 30, 30, 1];

/// Moves the items for which `is_first` holds to the front, without branching, and counts them.
#[inline(always)]
pub(super) fn partition<T: Copy>(items: &mut [T], is_first: impl Fn(T) -> bool) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        let item = items[at];
        items[at] = items[count];
        items[count] = item;
        count += usize::from(is_first(item));
    }
    count
}

/// Moves to the front the items whose `feature` is in `set`, and counts them.
#[inline(always)]
pub(super) fn partition_by_set<T: Copy>(
    items: &mut [T],
    spot: impl Fn(T) -> Spot + Copy,
    feature: usize,
    set: &[u8],
) -> usize {
    #[inline(always)]
    fn by<T: Copy, const FEATURE: usize>(
        items: &mut [T],
        spot: impl Fn(T) -> Spot,
        holds: &[bool; 256],
    ) -> usize {
        partition(items, |item| holds[usize::from(spot(item).features()[FEATURE])])
    }
    let mut holds = [false; 256];
    for (bits, byte) in holds.as_chunks_mut::<8>().0.iter_mut().zip(set) {
        *bits = std::array::from_fn(|bit| byte >> bit & 1 != 0);
    }
    // One loop for each feature, which then works out only that one.
    match feature {
        0 => by::<T, 0>(items, spot, &holds),
        1 => by::<T, 1>(items, spot, &holds),
        2 => by::<T, 2>(items, spot, &holds),
        3 => by::<T, 3>(items, spot, &holds),
        4 => by::<T, 4>(items, spot, &holds),
        5 => by::<T, 5>(items, spot, &holds),
        _ => by::<T, HINT>(items, spot, &holds),
    }
}

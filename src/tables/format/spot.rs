//! Splits a key into a shard and a spot within it.

use antitb_rules::Color;

use crate::index::{Key, Order};

/// How many men stand still within a shard.
pub fn shard_men(order: &Order) -> usize {
    order.len().saturating_sub(3)
}

/// The number of shards in a file.
pub fn shard_count(order: &Order) -> usize {
    match shard_men(order) {
        0 => 2,
        men => (if order.has_pawns() { 48 } else { 20 }) << (6 * (men - 1)),
    }
}

/// The shard of a representative key, whose first man stands on files a to d and, without pawns,
/// in the triangle a1-d1-d4.
#[inline(always)]
pub fn shard_number(order: &Order, key: Key, turn: Color) -> usize {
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
pub struct Spot(u32);

impl Spot {
    pub const BITS: u32 = 19;

    #[inline(always)]
    pub fn new(key: Key, hint: bool) -> Spot {
        Spot((key & 63 | key >> 2 & 63 << 6 | key >> 4 & 63 << 12) as u32 | u32::from(hint) << 18)
    }

    /// The last three bytes of the key, and the hint.
    pub fn parts(self) -> (Key, bool) {
        let [a, b, c, .., hint] = self.features();
        (u32::from_le_bytes([a, b, c, 0]).into(), hint != 0)
    }

    /// The spot in the low bits of `bits`.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Spot {
        Spot(bits & ((1 << Spot::BITS) - 1))
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Features 0 to 2 are the three squares. Features 3 to 5 are the steps from one man to
    /// another, as `16 * (ranks + 7) + files + 7`. Feature 6 is the hint.
    #[inline(always)]
    pub fn features(self) -> [u8; FEATURES] {
        let [a, b, c] = [self.0 as u8 & 63, (self.0 >> 6) as u8 & 63, (self.0 >> 12) as u8 & 63];
        let step = |from: u8, to: u8| 119 + (to + (to & 56)) - (from + (from & 56));
        [a, b, c, step(a, b), step(a, c), step(b, c), (self.0 >> 18) as u8]
    }
}

pub(crate) const FEATURES: usize = 7;
pub const HINT: usize = 6;

/// The bytes of a set of each feature's values.
pub const SET_BYTES: [usize; FEATURES] = [8, 8, 8, 30, 30, 30, 1];

/// Moves the items for which `is_first` holds to the front, and counts them. The tests of a batch
/// come first, so that they can run on vectors, and the moves that follow have no branch.
#[inline(always)]
pub fn partition<T: Copy>(items: &mut [T], is_first: impl Fn(T) -> bool) -> usize {
    const BATCH: usize = 128;
    let (mut count, mut tested) = (0, [false; BATCH]);
    for start in (0..items.len()).step_by(BATCH) {
        let end = items.len().min(start + BATCH);
        for (tested, &item) in tested.iter_mut().zip(&items[start..end]) {
            *tested = is_first(item);
        }
        for (at, &is_first) in (start..end).zip(&tested) {
            items.swap(at, count);
            count += usize::from(is_first);
        }
    }
    count
}

/// The spots that take a split's first branch.
pub struct Members {
    feature: usize,
    set: [u32; 8],
}

impl Members {
    #[inline(always)]
    pub fn new(feature: usize, bytes: &[u8]) -> Members {
        let mut set = [0; 8];
        for (at, &byte) in bytes.iter().enumerate() {
            set[at / 4] |= u32::from(byte) << (8 * (at % 4));
        }
        Members { feature, set }
    }

    /// Moves the members to the front, and counts them.
    #[inline(always)]
    pub fn partition<T: Copy>(&self, items: &mut [T], spot: impl Fn(T) -> Spot) -> usize {
        // Selects instead of a table look-up, which would not vectorise.
        let [s0, s1, s2, s3, s4, s5, s6, s7] = self.set;
        let pick =
            |value: u32, bit: u32, clear: u32, set: u32| if value & bit == 0 { clear } else { set };
        if !(3..HINT).contains(&self.feature) {
            let shift = 6 * self.feature.min(3);
            return partition(
                items,
                #[inline(always)]
                |item| {
                    let value = spot(item).0 >> shift;
                    pick(value, 32, s0, s1) >> (value & 31) & 1 != 0
                },
            );
        }
        let (from, to) = [(0, 6), (0, 12), (6, 12)][self.feature - 3];
        partition(
            items,
            #[inline(always)]
            |item| {
                let wide = |shift: u32| (spot(item).0 >> shift & 63) + (spot(item).0 >> shift & 56);
                let value = 119 + wide(to) - wide(from);
                let low = pick(value, 64, pick(value, 32, s0, s1), pick(value, 32, s2, s3));
                let high = pick(value, 64, pick(value, 32, s4, s5), pick(value, 32, s6, s7));
                pick(value, 128, low, high) >> (value & 31) & 1 != 0
            },
        )
    }
}

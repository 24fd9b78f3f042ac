//! Sends many spots through one node of a tree at once.

use super::spot::{FIRST_STEP, HINT, STEPS, Spot};

/// Items that are tested before any is moved. More would keep the vector loop running for longer,
/// and need a larger buffer to be cleared for each call.
const BLOCK: usize = 128;

/// Moves the items for which `is_first` holds to the front, and counts them.
///
/// This is Lomuto's partition without its branch: each item is exchanged with the first of the
/// second kind, which does no harm if it is of that kind too, and only the count depends on the
/// test. The tests of a block come first, so that they can run on vectors.
#[inline(always)]
pub(super) fn partition<T: Copy>(items: &mut [T], is_first: impl Fn(T) -> bool) -> usize {
    let (mut count, mut tested) = (0, [false; BLOCK]);
    for start in (0..items.len()).step_by(BLOCK) {
        let end = items.len().min(start + BLOCK);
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

/// The values of one feature that take a split's first branch.
pub struct FeatureSet {
    feature: usize,
    /// Value `v` is bit `v % 32` of part `v / 32`.
    parts: [u32; 8],
}

impl FeatureSet {
    /// The set as a tree stores it.
    #[inline(always)]
    pub fn new(feature: usize, bytes: &[u8]) -> FeatureSet {
        let mut parts = [0; 8];
        for (at, &byte) in bytes.iter().enumerate() {
            parts[at / 4] |= u32::from(byte) << (8 * (at % 4));
        }
        FeatureSet { feature, parts }
    }

    /// Moves the items whose spots are in the set to the front, and counts them.
    #[inline(always)]
    pub fn partition<T: Copy>(&self, items: &mut [T], spot: impl Fn(T) -> Spot) -> usize {
        // Indexing the parts would not vectorise, so each high bit of a value selects among them.
        let [p0, p1, p2, p3, p4, p5, p6, p7] = self.parts;
        let pick =
            |value: u32, bit: u32, clear: u32, set: u32| if value & bit == 0 { clear } else { set };
        if !(FIRST_STEP..HINT).contains(&self.feature) {
            let man = self.feature.min(FIRST_STEP);
            return partition(
                items,
                #[inline(always)]
                |item| {
                    let value = spot(item).digit(man);
                    pick(value, 32, p0, p1) >> (value & 31) & 1 != 0
                },
            );
        }
        let men = STEPS[self.feature - FIRST_STEP];
        partition(
            items,
            #[inline(always)]
            |item| {
                let value = spot(item).step(men);
                let low = pick(value, 64, pick(value, 32, p0, p1), pick(value, 32, p2, p3));
                let high = pick(value, 64, pick(value, 32, p4, p5), pick(value, 32, p6, p7));
                pick(value, 128, low, high) >> (value & 31) & 1 != 0
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use antitb_rules::testing::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::super::spot::{FEATURES, SET_BYTES};
    use super::*;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_split_keeps_every_spot_and_puts_its_members_first(
            feature in 0..FEATURES, set: [u8; 30], mut before in vec(0..1u32 << Spot::BITS, 0..400),
        ) {
            let mut after = before.clone();
            let members = FeatureSet::new(feature, &set[..SET_BYTES[feature]]);
            let count = members.partition(&mut after, Spot::from_bits);
            for (at, &bits) in after.iter().enumerate() {
                let value = usize::from(Spot::from_bits(bits).features()[feature]);
                prop_assert_eq!(at < count, set[value / 8] >> (value % 8) & 1 != 0);
            }
            before.sort();
            after.sort();
            prop_assert_eq!(before, after);
        }
    }
}

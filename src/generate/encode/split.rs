//! Finds the split that tells most about the symbols at a node of a shard's tree.
//!
//! For two classes, the best set of a feature's values is a cut through those values in the order
//! of one class's odds. Rough *grades* of the odds stand in for that order, and spare a sort.

use std::cmp::Reverse;

use antitb_tables::format::spot::{HINT, SET_BYTES};

use super::entropy::{CLASSES, ClassCounts, FRACTION_BITS, information, rough_log2_ratio};
use super::tally::Tally;

/// Feature values are ranked into this many grades, and a split cuts between two of them.
const GRADES: usize = 16;
/// A split must save its own bits and this many more, for its tag and a second leaf. A higher price
/// gives shallower trees and longer ribbons.
const NODE_BITS: f32 = 80.0;
/// It must also save so much for each spot that it sorts, which prices the time that this takes.
const BITS_PER_SPOT: f32 = 0.008;
/// Where symbols mix, each spot of the commonest must go through the sieve, in this encoder and in
/// bulk decoders. This is the price of that time, which makes splits seek sides of a single class.
const BITS_PER_SIFTED_SPOT: f32 = 0.1;
/// A node that costs less is not searched. A lower bound spends time on small savings.
const LEAST_BITS: f32 = 300.0;
/// The least information for a search among the steps, which have most of the values to search, and the longest sets.
const LEAST_BITS_FOR_STEPS: f32 = 2800.0;
/// Where the third class is this many times rarer than the second, only the first one's order is
/// tried, which the second's then nearly reverses. A higher ratio tries all three more often.
const NEGLIGIBLE_RATIO: i32 = 8;
/// A feature is tried in another class's order only if so many times its gain so far would be the
/// best. That saves nearly half of the search, and costs a quarter of a percent in size.
const MOST_IMPROVEMENT: f32 = 1.1;
/// Neighbouring values often share a grade, so this many separate sums keep their additions from
/// waiting for each other. More would take longer to add up.
const SUMS: usize = 4;

/// The largest set is that of a step, the last feature before the hint.
const MOST_SET_BYTES: usize = SET_BYTES[HINT - 1];

/// Spots take the first branch if this feature's value is in the set.
pub(super) struct Split {
    pub(super) feature: usize,
    pub(super) set: [u8; MOST_SET_BYTES],
}

/// What a node with so many spots of each class costs if it is not split, in bits.
#[inline(always)]
fn cost([a, b, c]: [i32; CLASSES]) -> f32 {
    let most = a.max(b).max(c);
    let sifted = if most < a + b + c { most } else { 0 };
    information([a as f32, b as f32, c as f32]) + BITS_PER_SIFTED_SPOT * sifted as f32
}

/// Whether a node of so many spots has enough to gain.
pub(super) fn is_worth_a_search(total: ClassCounts) -> bool {
    cost(total.by_class()) >= LEAST_BITS
}

/// Whether it has enough for a search among the steps too.
pub(super) fn is_worth_the_steps(total: ClassCounts) -> bool {
    total.information() >= LEAST_BITS_FOR_STEPS
}

/// The split that saves most, if any saves more than it costs.
#[inline(always)]
pub(super) fn best_split(tally: &Tally, total: ClassCounts) -> Option<Split> {
    let mut classes: [usize; CLASSES] = std::array::from_fn(|class| class);
    classes.sort_by_key(|&class| Reverse(total.within(class)));
    let is_negligible = NEGLIGIBLE_RATIO * total.within(classes[2]) < total.within(classes[1]);
    let (unsplit, mut most_saved, mut best) = (cost(total.by_class()), 0.0, None);
    let features = tally.features(is_worth_the_steps(total));
    let node_bits = NODE_BITS + BITS_PER_SPOT * (total.within(0) + total.outside(0)) as f32;
    let mut gains = [None::<f32>; HINT];
    for &class in &classes[..if is_negligible { 1 } else { CLASSES }] {
        for (feature, set_bytes) in SET_BYTES[..features].iter().enumerate() {
            let price = (8 * set_bytes) as f32 + node_bits;
            if gains[feature].is_some_and(|gain| MOST_IMPROVEMENT * gain - price < most_saved) {
                continue;
            }
            let (bits, cut) = best_cut(tally.values(feature), total, class);
            let gain = unsplit - bits;
            gains[feature] = Some(gains[feature].map_or(gain, |before| before.max(gain)));
            if gain - price > most_saved {
                (most_saved, best) = (gain - price, Some((feature, class, cut)));
            }
        }
    }
    let (feature, class, cut) = best?;
    Some(Split { feature, set: values_up_to(cut, tally.values(feature), total, class) })
}

/// The grade of each value: the odds of a class there, in half doublings from its odds at the whole
/// node, with never and always at the ends.
#[inline(always)]
fn grades(values: &[ClassCounts], total: ClassCounts, class: usize) -> [u8; 8 * MOST_SET_BYTES] {
    let (usual, last) =
        (rough_log2_ratio(total.within(class), total.outside(class)), GRADES as i32 - 1);
    let (mut grades, mut low, mut high) =
        ([0; 8 * MOST_SET_BYTES], [0; 8 * MOST_SET_BYTES], [0; 8 * MOST_SET_BYTES]);
    take_apart(values, &mut low, &mut high);
    let only = |one: usize| -i32::from(class == one);
    for at in 0..values.len().min(grades.len()) {
        let [a, b, c] = ClassCounts::from_halves(low[at], high[at]);
        let within = a & only(0) | b & only(1) | c & only(2);
        let outside = a + b + c - within;
        let between = ((rough_log2_ratio(within, outside) - usual) >> (FRACTION_BITS - 1))
            + GRADES as i32 / 2;
        let sometimes = if outside == 0 { last } else { between.clamp(1, last - 1) };
        grades[at] = if within == 0 { 0 } else { sometimes as u8 };
    }
    grades
}

/// Fills in the halves of up to `N` counts. A loop that read whole counts would run on half as many lanes.
#[inline(always)]
fn take_apart<const N: usize>(counts: &[ClassCounts], low: &mut [u32; N], high: &mut [u32; N]) {
    for ((low, high), counts) in low.iter_mut().zip(high).zip(counts) {
        (*low, *high) = counts.halves();
    }
}

/// The fewest bits that a cut through one feature's values leaves, and the last grade below it.
#[inline(always)]
fn best_cut(values: &[ClassCounts], total: ClassCounts, class: usize) -> (f32, u8) {
    let (grades, mut sums) = (grades(values, total, class), [[ClassCounts::ZERO; GRADES]; SUMS]);
    for (grades, values) in grades.as_chunks::<16>().0.iter().zip(values.as_chunks::<16>().0) {
        for lane in 0..16 {
            sums[lane % SUMS][usize::from(grades[lane]) % GRADES] += values[lane];
        }
    }
    let (mut below, mut so_far) = ([ClassCounts::ZERO; GRADES], ClassCounts::ZERO);
    for cut in 0..GRADES {
        so_far += sums.iter().fold(ClassCounts::ZERO, |sum, lane| sum + lane[cut]);
        below[cut] = so_far;
    }
    // Positive floats compare as their bits do. The cut rides in the lowest of those.
    let (mut least, mut low, mut high) = (u32::MAX, [0; GRADES], [0; GRADES]);
    take_apart(&below, &mut low, &mut high);
    let (low, high) = std::hint::black_box((&low, &high));
    let all = total.by_class();
    for cut in 0..GRADES {
        let [a, b, c] = ClassCounts::from_halves(low[cut], high[cut]);
        let bits = cost([a, b, c]) + cost([all[0] - a, all[1] - b, all[2] - c]);
        least = least.min(bits.abs().to_bits() / GRADES as u32 * GRADES as u32 + cut as u32);
    }
    (f32::from_bits(least), (least % GRADES as u32) as u8)
}

/// The set of the values whose grade is at most `cut`.
#[inline(always)]
fn values_up_to(
    cut: u8,
    values: &[ClassCounts],
    total: ClassCounts,
    class: usize,
) -> [u8; MOST_SET_BYTES] {
    let (mut set, mut members) = ([0; MOST_SET_BYTES], grades(values, total, class));
    members.iter_mut().for_each(|member| *member = u8::from(*member <= cut));
    // The product has the low bit of each byte in its own top byte.
    for (bits, members) in set.iter_mut().zip(members.as_chunks().0) {
        *bits = (u64::from_le_bytes(*members).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    set
}

//! Finds the split that tells most about the symbols at a node of a shard's tree.
//!
//! Floats meet only the basic operations, in a fixed order, so every machine grows the same tree.

use antitb_tables::format::Spot;
use antitb_tables::format::spot::{HINT, SET_BYTES};

/// The most spots of the rarer symbols that a node looks at.
const RARE_SAMPLE: usize = 2000;
/// It looks at this many of the commonest symbol, and twice as many more as of the rarer.
const COMMON_SAMPLE: usize = 500;
/// A split must save its own bits and this many more, for its tag and a second leaf.
const NODE_BITS: f32 = 64.0;
/// A node with less information is not worth a search.
const LEAST_BITS: f32 = 300.0;
/// Feature values are ranked into this many grades, and a split cuts between two of them.
const GRADES: usize = 16;

/// `count * log2(total / count)`, to about three digits.
#[inline(always)]
fn surprise(count: f32, total: f32) -> f32 {
    let bits = (total.max(1.0) / count.max(1.0)).to_bits();
    let fraction = f32::from_bits(bits & 0x7f_ffff | 0x3f80_0000) - 1.0;
    let whole = (bits as i32 >> 23) - 127;
    count * (whole as f32 + fraction * (1.4235 + fraction * (-0.5878 + fraction * 0.1643)))
}

/// The bits in a sequence with these counts of three classes.
#[inline(always)]
fn information([a, b, c]: [f32; 3]) -> f32 {
    surprise(a, a + b + c) + surprise(b, a + b + c) + surprise(c, a + b + c)
}

/// Counts of three classes of symbol, 21 bits each, so that one addition counts a spot.
#[inline(always)]
fn count(counts: u64, class: usize) -> i32 {
    (counts >> (21 * class)) as i32 & 0x1f_ffff
}

#[inline(always)]
fn classes(counts: u64) -> [f32; 3] {
    [count(counts, 0) as f32, count(counts, 1) as f32, count(counts, 2) as f32]
}

/// The odds of a class in doublings from `usual`, with never and always at the ends.
#[inline(always)]
fn grade(counts: u64, class: usize, usual: i32) -> u8 {
    let within = count(counts, class);
    let without = count(counts, 0) + count(counts, 1) + count(counts, 2) - within;
    let middle = ((odds(within, without) - usual) >> 23) + GRADES as i32 / 2;
    let always = if without == 0 { GRADES as i32 - 1 } else { middle.clamp(1, GRADES as i32 - 2) };
    if within == 0 { 0 } else { always as u8 }
}

/// A float's bits are nearly its logarithm, times 2^23.
#[inline(always)]
fn odds(within: i32, without: i32) -> i32 {
    (within as f32).to_bits() as i32 - (without as f32).to_bits() as i32
}

pub(super) struct Split {
    pub(super) feature: usize,
    pub(super) set: [u8; 30],
}

/// The split that saves most, if any saves more than it costs. `groups` has the spots of each
/// symbol, the commonest first. All symbols after the second count as one.
#[inline(always)]
pub(super) fn best_split<'a>(groups: impl Iterator<Item = &'a [Spot]> + Clone) -> Option<Split> {
    let mut sizes = [0; 3];
    groups.clone().enumerate().for_each(|(rank, spots)| sizes[rank.min(2)] += spots.len());
    if information([sizes[0] as f32, sizes[1] as f32, sizes[2] as f32]) < LEAST_BITS {
        return None;
    }
    let rare = sizes[1] + sizes[2];
    let strides = [sizes[0] / (COMMON_SAMPLE + 2 * rare.min(RARE_SAMPLE)), rare / RARE_SAMPLE];
    let mut counts = [[0u64; 256]; HINT];
    for (rank, spots) in groups.enumerate() {
        // An odd stride does not fall in step with the board.
        let stride = strides[rank.min(1)] | 1;
        let weight = (stride as u64) << (21 * rank.min(2));
        for spot in spots.iter().step_by(stride) {
            let features = spot.features();
            for feature in 0..HINT {
                counts[feature][usize::from(features[feature])] += weight;
            }
        }
    }
    let total: u64 = counts[0][..64].iter().sum();
    let usual = |class| {
        odds(
            count(total, class),
            count(total, 0) + count(total, 1) + count(total, 2) - count(total, class),
        )
    };

    let mut best = (information(classes(total)), None);
    for (feature, counts) in counts.iter().enumerate() {
        let counts = &counts[..8 * SET_BYTES[feature]];
        // With two classes, the order of one is that of the other.
        for class in 0..if 8 * sizes[2] < sizes[1] { 1 } else { 3 } {
            let (bits, cut) = best_cut(counts, total, class, usual(class));
            let bits = bits + (8 * SET_BYTES[feature]) as f32 + NODE_BITS;
            if bits < best.0 {
                best = (bits, Some((feature, class, cut)));
            }
        }
    }
    let (feature, class, cut) = best.1?;
    let mut set = [0; 30];
    for (value, &counts) in counts[feature][..8 * SET_BYTES[feature]].iter().enumerate() {
        // A value that the sample missed is likeliest to be like the whole.
        let counts = if counts == 0 { total } else { counts };
        set[value / 8] |= u8::from(grade(counts, class, usual(class)) <= cut) << (value % 8);
    }
    Some(Split { feature, set })
}

/// The fewest bits that a cut through one feature's values leaves, and the last grade below it.
#[inline(always)]
fn best_cut(counts: &[u64], total: u64, class: usize, usual: i32) -> (f32, u8) {
    let mut grades = [0; 240];
    for (slot, &counts) in grades.iter_mut().zip(counts) {
        *slot = grade(counts, class, usual);
    }
    // Neighbours often share a grade, so four sums keep them from waiting for each other.
    let mut sums = [[0; GRADES]; 4];
    for (grades, counts) in grades.as_chunks::<4>().0.iter().zip(counts.as_chunks::<4>().0) {
        for lane in 0..4 {
            sums[lane][usize::from(grades[lane]) % GRADES] += counts[lane];
        }
    }
    let (mut below, mut sum) = ([0; GRADES], 0);
    for cut in 0..GRADES {
        sum += sums[0][cut] + sums[1][cut] + sums[2][cut] + sums[3][cut];
        below[cut] = sum;
    }
    let mut bits = [0.0; GRADES];
    for cut in 0..GRADES {
        bits[cut] = information(classes(below[cut])) + information(classes(total - below[cut]));
    }
    (0..)
        .zip(bits)
        .fold((f32::MAX, 0), |best, (cut, bits)| if bits < best.0 { (bits, cut) } else { best })
}

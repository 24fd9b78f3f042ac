//! Finds the split that tells most about the symbols at a node of a shard's tree.
//!
//! All sums are integers, so every machine grows the same tree.

use super::Entry;
use super::spot::{HINT, SET_BYTES};

/// Costs are in 1/256 of a bit.
pub(super) const BIT: i64 = 256;

/// A sample of about this much information shows the best split well enough.
const SAMPLE_INFORMATION: i64 = 3000 * BIT;
/// A split must save its own bytes and this much more, for its tag and a second leaf.
const NODE_COST: i64 = 64 * BIT;
/// Feature values are ranked into this many grades, and a split cuts between two of them.
const GRADES: usize = 24;

/// `256 * log2(1 + i / 256)`.
static LOG_FRACTION: [u8; 256] = {
    let mut table = [0; 256];
    let mut i = 0;
    while i < 256 {
        // Each squaring yields one more bit of the logarithm.
        let (mut x, mut bit) = ((256 + i as u64) << 22, 0);
        while bit < 8 {
            x = (x * x) >> 30;
            table[i] = table[i] << 1 | (x >> 31) as u8;
            x >>= x >> 31;
            bit += 1;
        }
        i += 1;
    }
    table
};

#[inline(always)]
fn log(n: u32) -> i64 {
    let whole = (n | 1).ilog2();
    i64::from(whole) * BIT + i64::from(LOG_FRACTION[(u64::from(n) << 8 >> whole) as usize & 255])
}

/// The information in a sequence with these counts of symbols.
#[inline(always)]
pub(super) fn information(counts: impl Iterator<Item = u32> + Clone) -> i64 {
    let total: u32 = counts.clone().sum();
    // The commonest symbol's term is too fine for the table when it is nearly all of them.
    let term = |count: u32| match total - count {
        rest if rest < total / 16 => i64::from(rest) * 369,
        _ => i64::from(count) * (log(total) - log(count)),
    };
    counts.map(term).sum()
}

/// Counts of three classes of symbol, 21 bits each, so that one addition counts an entry.
#[derive(Clone, Copy, Default)]
struct Counts(u64);

impl Counts {
    #[inline(always)]
    fn of(self, class: usize) -> u32 {
        (self.0 >> (21 * class)) as u32 & 0x1f_ffff
    }

    #[inline(always)]
    fn information(self) -> i64 {
        information([0, 1, 2].map(|class| self.of(class)).into_iter())
    }
}

pub(super) struct Split {
    pub(super) feature: usize,
    pub(super) set: [u8; 30],
}

/// The split that saves most, if any saves more than it costs. `commonest` are the two commonest
/// symbols, and `information` is that of all entries.
#[inline(always)]
pub(super) fn best_split(
    entries: &[Entry],
    commonest: [u16; 2],
    information: i64,
) -> Option<Split> {
    if information < 4 * NODE_COST {
        return None;
    }
    let stride = (information / SAMPLE_INFORMATION) as usize | 1;
    let mut counts = [[Counts::default(); 256]; HINT];
    for entry in entries.iter().step_by(stride) {
        let class =
            u32::from(entry.symbol() != commonest[0]) << u32::from(entry.symbol() != commonest[1]);
        for (counts, value) in counts.iter_mut().zip(entry.spot().features()) {
            counts[usize::from(value)].0 += 1 << (21 * class);
        }
    }
    let total = Counts(counts[0][..64].iter().map(|counts| counts.0).sum());
    let (before, classes) = (total.information(), if total.of(2) == 0 { 1 } else { 3 });

    let mut best = (0, None);
    for (feature, counts) in counts.iter().enumerate() {
        let counts = &counts[..8 * SET_BYTES[feature]];
        for class in 0..classes {
            let mut graded = [0; GRADES];
            for counts in counts {
                graded[grade(*counts, class)] += counts.0;
            }
            let mut below = 0;
            for (cut, counts) in graded.into_iter().enumerate().filter(|&(_, counts)| counts != 0) {
                below += counts;
                let saved =
                    before - Counts(below).information() - Counts(total.0 - below).information();
                let gain = saved * stride as i64 - 8 * BIT * SET_BYTES[feature] as i64 - NODE_COST;
                if gain > best.0 {
                    best = (gain, Some((feature, class, cut)));
                }
            }
        }
    }
    let (feature, class, cut) = best.1?;
    let mut set = [0; 30];
    for (value, &counts) in counts[feature][..8 * SET_BYTES[feature]].iter().enumerate() {
        // A value that the sample missed is likeliest to be like the whole.
        let counts = if counts.0 == 0 { total } else { counts };
        set[value / 8] |= u8::from(grade(counts, class) <= cut) << (value % 8);
    }
    Some(Split { feature, set })
}

/// The odds of a class on a logarithmic scale, with never and always at its ends.
#[inline(always)]
fn grade(counts: Counts, class: usize) -> usize {
    let within = counts.of(class);
    let without = counts.of(0) + counts.of(1) + counts.of(2) - within;
    let odds = ((log(within) - log(without)) * 3 / (2 * BIT) + GRADES as i64 / 2)
        .clamp(1, GRADES as i64 - 2);
    let always = if without == 0 { GRADES - 1 } else { odds as usize };
    if within == 0 { 0 } else { always }
}

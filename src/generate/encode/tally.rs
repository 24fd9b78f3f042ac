//! Counts the spots of a node by class, at each value of each feature.

use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::format::Spot;
use antitb_tables::format::spot::{HINT, SET_BYTES};

use super::entropy::Counts;

/// The features of so many spots are worked out together, on vectors.
const BLOCK: usize = 128;

/// For each feature but the hint, which the root has split on, the counts at each value.
pub(super) struct Tally([[Counts; 256]; HINT]);

impl Tally {
    pub(super) fn new() -> Box<Tally> {
        Box::new(Tally([[Counts::ZERO; _]; _]))
    }

    #[inline(always)]
    pub(super) fn values(&self, feature: usize) -> &[Counts] {
        &self.0[feature][..8 * SET_BYTES[feature]]
    }

    /// Counts some spots of one class.
    #[inline(never)]
    pub(super) fn add(&mut self, spots: &[u32], class: usize, simd: Simd) {
        let (one, mut features) = (Counts::of(class, 1), [[0; BLOCK]; HINT]);
        kernel!(simd, tally_spots, || {
            for spots in spots.chunks(BLOCK) {
                for (at, &bits) in spots.iter().enumerate() {
                    let values = Spot::from_bits(bits).features();
                    (0..HINT).for_each(|feature| features[feature][at] = values[feature]);
                }
                for at in 0..spots.len() {
                    for (counts, values) in self.0.iter_mut().zip(&features) {
                        counts[usize::from(values[at])] += one;
                    }
                }
            }
        });
    }

    /// Turns a node's tally into that of its first branch, and `counted` into that of its second.
    ///
    /// `counted` has each class in one branch only: in the second, those that `in_second` keeps.
    /// The other branch has the rest of that class.
    #[inline(always)]
    pub(super) fn divide(&mut self, counted: &mut Tally, in_second: Counts) {
        for (feature, (whole, counted)) in self.0.iter_mut().zip(&mut counted.0).enumerate() {
            for (whole, counted) in whole.iter_mut().zip(counted).take(8 * SET_BYTES[feature]) {
                let first = (*whole - *counted).merge(*counted, in_second);
                (*whole, *counted) = (first, *whole - first);
            }
        }
    }
}

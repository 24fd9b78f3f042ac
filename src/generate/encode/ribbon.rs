//! Builds ribbons, by solving a system of equations modulo 2.
//!
//! Each bit of a ribbon is an unknown, and each question an equation over the 64 unknowns from its
//! start. Gaussian `elimination` leaves at most one equation for each start, and back substitution
//! then gives the bits.

use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::format::mix;
use antitb_tables::format::ribbon::WINDOW_BITS;

use super::elimination::{FREE, Pool};

// A ribbon has some more bits than questions. Fewer make the file smaller, and elimination slower
// and likelier to fail. A sieve never fails, but a crowded stretch of it lets more spots through.

/// The spare bits of a sieve, per thousand questions.
const SIEVE_SPARE: usize = 80;
/// Those of an exact ribbon, for each doubling of its questions, because the
/// chance that some stretch is overfull grows with the length.
const EXACT_SPARE_PER_DOUBLING: usize = 6;
/// Spare bits for the two ends, which fewer windows cover.
const END_BITS: usize = 16;
/// A ribbon without a solution grows by one part in so many. Smaller steps waste less space, and
/// take more tries.
const GROWTH: usize = 200;

/// Builds one ribbon after another. Questions are given as their numbers.
pub(super) struct RibbonBuilder {
    pivots: Vec<u64>,
    pool: Pool,
    simd: Simd,
}

impl RibbonBuilder {
    pub(super) fn new(simd: Simd) -> RibbonBuilder {
        RibbonBuilder { pivots: Vec::new(), pool: Pool::EMPTY, simd }
    }

    /// A ribbon that answers `false` to these questions. That always has a solution.
    pub(super) fn sieve(&mut self, questions: &[u32]) -> Vec<u8> {
        self.build(&[], questions, SIEVE_SPARE)
    }

    /// A ribbon that answers `true` to some questions and `false` to others. They must all differ.
    pub(super) fn exact(&mut self, affirmed: &[u32], denied: &[u32]) -> Vec<u8> {
        let doublings = (affirmed.len() + denied.len()).max(1).ilog2() as usize;
        self.build(affirmed, denied, EXACT_SPARE_PER_DOUBLING * doublings)
    }

    fn build(&mut self, affirmed: &[u32], denied: &[u32], spare_per_mille: usize) -> Vec<u8> {
        let (RibbonBuilder { pivots, pool, simd }, count) = (self, affirmed.len() + denied.len());
        if count == 0 {
            return Vec::new();
        }
        let bits = count + count * spare_per_mille / 1000 + END_BITS;
        let mut bytes = bits.max(WINDOW_BITS).div_ceil(8);
        loop {
            pivots.clear();
            pivots.resize(8 * bytes, FREE);
            if kernel!(*simd, eliminate_all, || pool.eliminate(affirmed, denied, pivots, *simd))
                .is_some()
            {
                return kernel!(*simd, substitute, || back_substitute(pivots));
            }
            // Another length gives other hashes.
            bytes += bytes / GROWTH + 1;
        }
    }
}

/// Works out the bits, last first.
///
/// A bit is its pivot's answer plus the later bits under its mask. `window` holds those bits, so
/// with a 1 shifted in under the answer, the parity of one AND gives the whole sum.
///
/// Each bit would wait for the one before. So its sum is first taken without that bit, which is
/// added afterwards if the mask has it.
///
/// Other questions must get random answers, and they do wherever their window holds a 1. A bit
/// without a pivot sees to that: read as an equation, [`FREE`] makes the parity of 64 bits odd.
#[inline(always)]
fn back_substitute(pivots: &[u64]) -> Vec<u8> {
    let mut ribbon = vec![0; pivots.len() / 8];
    // No equation reaches past the end, so any bits may stand there.
    let (mut window, mut last) = (mix(1), 0u64);
    for (byte, pivots) in ribbon.iter_mut().zip(pivots.as_chunks::<8>().0).rev() {
        for &pivot in pivots.iter().rev() {
            let sum = u64::from(((window << 2 | 1) & pivot).count_ones());
            window = window << 1 | last;
            last = (sum ^ last & pivot >> 1) & 1;
        }
        *byte = (window << 1 | last) as u8;
    }
    ribbon
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use antitb_rules::testing::seeded;
    use antitb_tables::format::Spot;
    use antitb_tables::format::ribbon::Question;
    use proptest::collection::btree_map;
    use proptest::prelude::*;

    use super::*;

    fn answer_bit_by_bit(ribbon: &[u8], question: u32) -> bool {
        let (start, mask) = Question::from_bits(question).equation(8 * ribbon.len() as u32);
        let under_mask =
            (0..WINDOW_BITS).filter(|i| mask >> i & 1 != 0).map(|i| start as usize + i);
        under_mask.fold(false, |sum, at| sum ^ (ribbon[at / 8] >> (at % 8) & 1 != 0))
    }

    /// Up to `2^doublings` spots, each with its answer.
    fn answers(doublings: u32) -> impl Strategy<Value = BTreeMap<u32, bool>> {
        btree_map(0..1u32 << Spot::BITS, any::<bool>(), 0..=1usize << doublings)
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn a_ribbon_solves_every_equation(answers in (0..12u32).prop_flat_map(answers)) {
            let [affirmed, denied] = [true, false].map(|wanted| {
                let spots = answers.iter().filter(|(_, answer)| **answer == wanted);
                Vec::from_iter(spots.map(|(&spot, _)| Question::new(Spot::from_bits(spot), 0, 0).bits()))
            });
            let mut ribbons = RibbonBuilder::new(Simd::detect());
            let (exact, sieve) = (ribbons.exact(&affirmed, &denied), ribbons.sieve(&denied));
            prop_assert!(affirmed.iter().all(|&question| answer_bit_by_bit(&exact, question)));
            for ribbon in [exact, sieve] {
                prop_assert!(!denied.iter().any(|&question| answer_bit_by_bit(&ribbon, question)));
            }
        }
    }
}

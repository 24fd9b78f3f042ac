//! Builds ribbons by Gaussian elimination and back substitution, modulo 2.
//!
//! Each bit of a ribbon is an unknown, and each question an equation over the 64 unknowns from its
//! start. The sum of two equations with one start begins later and ends no later, so an equation
//! always fits in a word. Its first coefficient is always 1, so that bit holds its answer instead.

use std::hint::select_unpredictable as select;

use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::format::ribbon::{Question, WINDOW_BITS};
use antitb_tables::planes::digest::mix;

/// Equations that are reduced in turns, so that each one's wait for memory hides the others'. More
/// would hide more, until they no longer fit in registers.
const LANES: usize = 4;

// A ribbon has some more bits than questions. Fewer make the file smaller, and elimination slower
// and likelier to fail. A sieve never fails, but a crowded stretch of it lets more spots through.

/// The spare bits of a sieve, per thousand questions.
const SIEVE_SPARE: usize = 70;
/// Those of an exact ribbon, for each doubling of its questions beyond the first few, because the
/// chance that some stretch is overfull grows with the length.
const EXACT_SPARE_PER_DOUBLING: usize = 9;
const FREE_DOUBLINGS: usize = 4;
/// Spare bits for the two ends, which fewer windows cover.
const END_BITS: usize = 16;
/// A ribbon without a solution grows by one part in so many. Smaller steps waste less space, and
/// take more tries.
const GROWTH: usize = 200;

/// In place of a pivot: no equation starts at this bit yet.
const FREE: u64 = !0;

/// A ribbon that answers `false` to these questions. That always has a solution.
pub(super) fn build_sieve(questions: &[Question], simd: Simd) -> Vec<u8> {
    build(&[], questions, SIEVE_SPARE, simd)
}

/// A ribbon that answers `true` to some questions and `false` to others. They must all differ.
pub(super) fn build_exact(affirmed: &[Question], denied: &[Question], simd: Simd) -> Vec<u8> {
    let doublings = (affirmed.len() + denied.len()).max(1).ilog2() as usize;
    build(
        affirmed,
        denied,
        EXACT_SPARE_PER_DOUBLING * doublings.saturating_sub(FREE_DOUBLINGS),
        simd,
    )
}

fn build(
    affirmed: &[Question],
    denied: &[Question],
    spare_per_mille: usize,
    simd: Simd,
) -> Vec<u8> {
    let count = affirmed.len() + denied.len();
    if count == 0 {
        return Vec::new();
    }
    let bits = count + count * spare_per_mille / 1000 + END_BITS;
    let mut bytes = bits.max(WINDOW_BITS).div_ceil(8);
    loop {
        let (starts, masks) =
            kernel!(simd, hash_questions, || equations(affirmed, denied, 8 * bytes as u32));
        let mut pivots = vec![FREE; 8 * bytes];
        // A sum has lost its top bit, so only a fresh equation could be mistaken for `FREE`.
        if kernel!(simd, eliminate_all, || !masks.contains(&FREE)
            && eliminate(&starts, &masks, &mut pivots))
        {
            return kernel!(simd, substitute, || back_substitute(&pivots));
        }
        // Another length gives other hashes.
        bytes += bytes / GROWTH + 1;
    }
}

/// The starts and masks of the questions in a ribbon of so many bits.
#[inline(always)]
fn equations(affirmed: &[Question], denied: &[Question], bits: u32) -> (Vec<u32>, Vec<u64>) {
    let count = affirmed.len() + denied.len();
    let (mut starts, mut masks) = (vec![0; count], vec![0; count]);
    for (questions, first, answer) in [(affirmed, 0, 1), (denied, affirmed.len(), 0)] {
        let places = starts[first..].iter_mut().zip(&mut masks[first..]);
        for ((start, mask), question) in places.zip(questions) {
            let equation = question.equation(bits);
            (*start, *mask) = (equation.0, equation.1 & !1 | answer);
        }
    }
    (starts, masks)
}

/// An equation on its way along the ribbon.
#[derive(Clone, Copy)]
struct Equation {
    start: usize,
    mask: u64,
}

impl Equation {
    /// Becomes the pivot of its start if there is none. Otherwise it adds that pivot, which cancels
    /// its first unknown, and moves on to its next. Returns whether it is done with, or `None` if
    /// it contradicts the others.
    ///
    /// Whether the place is free is unpredictable, so both cases are worked out.
    #[inline(always)]
    fn reduce(&mut self, pivots: &mut [u64]) -> Option<bool> {
        let pivot = pivots[self.start];
        let (is_free, sum) = (pivot == FREE, self.mask ^ pivot);
        pivots[self.start] = select(is_free, self.mask, pivot);
        // No unknown is left, and it reads 0 = 0 or 0 = 1.
        if sum <= 1 {
            return (is_free || sum == 0).then_some(true);
        }
        // The shift brings a 1 into the answer's place, which is flipped if the answer is 0.
        let skipped = (sum & !1).trailing_zeros();
        *self = Equation { start: self.start + skipped as usize, mask: sum >> skipped ^ !sum & 1 };
        Some(is_free)
    }
}

/// Brings the equations into echelon form, and says whether they have a solution.
#[inline(always)]
fn eliminate(starts: &[u32], masks: &[u64], pivots: &mut [u64]) -> bool {
    let masks = &masks[..starts.len()];
    let equation = |n: usize| Equation { start: starts[n] as usize, mask: masks[n] };
    let (mut next, mut unfinished) = (0, Vec::new());
    if starts.len() >= LANES {
        let mut lanes: [Equation; LANES] = std::array::from_fn(equation);
        next = LANES;
        while next + LANES <= starts.len() {
            for lane in &mut lanes {
                let Some(is_done) = lane.reduce(pivots) else { return false };
                let fresh = equation(next);
                lane.start = select(is_done, fresh.start, lane.start);
                lane.mask = select(is_done, fresh.mask, lane.mask);
                next += usize::from(is_done);
            }
        }
        unfinished.extend(lanes);
    }
    unfinished.into_iter().chain((next..starts.len()).map(equation)).all(|mut equation| {
        loop {
            match equation.reduce(pivots) {
                Some(false) => {}
                end => return end.is_some(),
            }
        }
    })
}

/// Works out the bits, last first.
///
/// A bit is its pivot's answer plus the later bits under its mask. `window` holds those bits, so
/// with a 1 shifted in under the answer, the parity of one AND gives the whole sum.
#[inline(always)]
fn back_substitute(pivots: &[u64]) -> Vec<u8> {
    let (mut ribbon, mut window) = (vec![0; pivots.len() / 8], 0u64);
    let bytes = ribbon.iter_mut().zip(pivots.as_chunks::<8>().0);
    for (number, (byte, pivots)) in bytes.enumerate().rev() {
        let noise = mix(number as u64 + 1);
        for (bit, &pivot) in pivots.iter().enumerate().rev() {
            // A free bit is random, so that other questions get random answers.
            let pivot = select(pivot == FREE, noise >> bit & 1, pivot);
            window = window << 1 | u64::from(((window << 1 | 1) & pivot).count_ones() & 1);
        }
        *byte = window as u8;
    }
    ribbon
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use antitb_rules::testing::seeded;
    use antitb_tables::format::Spot;
    use proptest::collection::btree_map;
    use proptest::prelude::*;

    use super::*;

    fn answer_bit_by_bit(ribbon: &[u8], question: Question) -> bool {
        let (start, mask) = question.equation(8 * ribbon.len() as u32);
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
                Vec::from_iter(spots.map(|(&spot, _)| Question::new(Spot::from_bits(spot), 0, 0)))
            });
            let (exact, sieve) = (build_exact(&affirmed, &denied, Simd::detect()), build_sieve(&denied, Simd::detect()));
            prop_assert!(affirmed.iter().all(|&question| answer_bit_by_bit(&exact, question)));
            for ribbon in [exact, sieve] {
                prop_assert!(!denied.iter().any(|&question| answer_bit_by_bit(&ribbon, question)));
            }
        }
    }
}

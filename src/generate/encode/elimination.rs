//! Gaussian elimination for the equations of a ribbon.
//!
//! An equation is a start, and a mask of the 64 unknowns from there. The sum of two equations with
//! one start begins later and ends no later, so an equation always fits in a word. Its first
//! coefficient is always 1, so that bit holds its answer instead.
//!
//! The order in which equations meet changes neither which starts get a pivot nor the solution.

use antitb_support::simd::Simd;
use antitb_tables::format::equations;
use antitb_tables::format::ribbon::Question;

/// In place of a pivot: no equation starts at this bit yet. Its high half is enough to tell it by.
pub(super) const FREE: u64 = !0;

/// So many equations take a step in each round, so that no step waits for another.
const POOL: usize = 256;
/// The equations that move on together.
const LANES: usize = 8;
/// The last equations take many rounds. So few are quicker singly, since a vector must wait for
/// the single words that were just written.
const FEWEST_FOR_VECTORS: usize = 16;

/// Equations on their way along the ribbon. Each list has room to write a vector past its end.
#[repr(C, align(64))]
pub(super) struct Pool {
    starts: [u32; POOL + LANES],
    masks: [u64; POOL + LANES],
    /// The pivot that each has replaced.
    met: [u64; POOL + LANES],
    len: usize,
}

#[inline(always)]
fn is_free(pivot: u64) -> bool {
    pivot >> 32 == FREE >> 32
}

/// The sum of an equation and the pivot that it has `met`: how much later it starts, its mask, and
/// whether there is any. Fails if there is no solution.
#[inline(always)]
fn step(mask: u64, met: u64) -> Option<(u32, u64, bool)> {
    let sum = mask ^ met;
    if sum < 2 {
        std::hint::cold_path();
        // It has no unknown left, and so reads 0 = 0 or 0 = 1.
        return (sum == 0).then_some((0, 0, false));
    }
    let skipped = (sum & !1).trailing_zeros();
    // The shift brings a 1 into the answer's place, which is flipped if the answer is 0.
    Some((skipped, sum >> skipped ^ !sum & 1, !is_free(met)))
}

impl Pool {
    pub(super) const EMPTY: Pool = Pool { starts: [0; _], masks: [0; _], met: [0; _], len: 0 };

    /// Leaves in `pivots` the equation that starts at each bit, if the equations have a solution.
    #[inline(always)]
    pub(super) fn eliminate(
        &mut self,
        affirmed: &[u32],
        denied: &[u32],
        pivots: &mut [u64],
        simd: Simd,
    ) -> Option<()> {
        self.len = 0;
        for (mut questions, answer) in [(affirmed, true), (denied, false)] {
            while !questions.is_empty() {
                // Whole vectors of them are quicker to hash.
                let room = (POOL - self.len) / LANES * LANES;
                let fresh = questions.split_off(..questions.len().min(room))?;
                self.add(fresh, answer, pivots.len() as u32, simd)?;
                self.meet_pivots(pivots);
                self.move_on(simd)?;
            }
        }
        while self.len >= FEWEST_FOR_VECTORS {
            self.meet_pivots(pivots);
            self.move_on(simd)?;
        }
        self.finish(pivots)
    }

    /// Takes the last equations to their places. The ribbon is nearly full by now, so some go on
    /// for hundreds of steps. They take turns in a ring, which has no rounds whose ends the
    /// processor would mispredict.
    #[inline(always)]
    fn finish(&mut self, pivots: &mut [u64]) -> Option<()> {
        let (mut next, mut end) = (0, self.len);
        while next != end {
            let (start, mask) = (self.starts[next % POOL], self.masks[next % POOL]);
            let met = std::mem::replace(&mut pivots[start as usize], mask);
            let (skipped, sum, stays) = step(mask, met)?;
            (self.starts[end % POOL], self.masks[end % POOL]) = (start.wrapping_add(skipped), sum);
            (next, end) = (next + 1, end + usize::from(stays));
        }
        Some(())
    }

    /// Fails if an equation could be mistaken for [`FREE`]. A sum never can, having lost its top bit.
    #[inline(always)]
    fn add(&mut self, questions: &[u32], answer: bool, bits: u32, simd: Simd) -> Option<()> {
        let masks = &mut self.masks[self.len..][..questions.len()];
        equations(
            (questions, Question::from_bits),
            (bits, simd),
            &mut self.starts[self.len..],
            masks,
        );
        // A mask comes with a 1 in the place of the answer.
        let mut any_free = false;
        for mask in masks {
            *mask ^= u64::from(!answer);
            any_free |= is_free(*mask);
        }
        self.len += questions.len();
        (!any_free).then_some(())
    }

    /// Each equation becomes the pivot of its start.
    #[inline(always)]
    fn meet_pivots(&mut self, pivots: &mut [u64]) {
        let len = self.len.min(POOL);
        let mut meet = |at: usize| {
            self.met[at] = std::mem::replace(&mut pivots[self.starts[at] as usize], self.masks[at]);
        };
        for vector in 0..len / LANES {
            for lane in 0..LANES {
                meet(LANES * vector + lane);
            }
        }
        for at in len / LANES * LANES..len {
            meet(at);
        }
    }

    /// Replaces each equation by its sum with the pivot that it met, if it met one. Fails if there is
    /// no solution.
    #[inline(always)]
    fn move_on(&mut self, simd: Simd) -> Option<()> {
        let (mut kept, mut next) = (0, 0);
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() && self.len >= FEWEST_FOR_VECTORS {
            // SAFETY: the processor has the instructions.
            (kept, next) = unsafe { self.move_vectors_on() };
        }
        let _ = simd;
        while next < self.len {
            let (skipped, sum, stays) = step(self.masks[next], self.met[next])?;
            (self.starts[kept], self.masks[kept]) = (self.starts[next].wrapping_add(skipped), sum);
            (kept, next) = (kept + usize::from(stays), next + 1);
        }
        self.len = kept;
        Some(())
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use antitb_support::simd::x86::{MIDDLE, high_halves, load, low_halves, store, to_front};

    use super::{LANES, POOL, Pool};
    use crate::encode::entropy::{EXPONENT_BIAS, FRACTION_BITS};

    impl Pool {
        /// Moves on the first equations, up to a vector in which a sum has no unknown among its next 30.
        /// Gives how many are kept, and how many were moved.
        #[target_feature(enable = "avx2,popcnt")]
        pub(super) fn move_vectors_on(&mut self) -> (usize, usize) {
            let (all, len, mut kept) = (|bits| _mm256_set1_epi32(bits), self.len.min(POOL), 0);
            let both = |words: &[u64], at: usize| {
                let words = words[at..at + LANES].as_chunks::<4>().0;
                (load(&words[0]), load(&words[1]))
            };
            let signs = |lanes| _mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as u8;
            // The lanes past the end leave, as if they had met no pivot.
            self.met[len..len + LANES].fill(super::FREE);
            self.masks[len..len + LANES].fill(0);
            for vector in 0..len.div_ceil(LANES) {
                let next = LANES * vector;
                let (own, met) = (both(&self.masks, next), both(&self.met, next));
                let sums = (_mm256_xor_si256(own.0, met.0), _mm256_xor_si256(own.1, met.1));
                let (low, high) = (low_halves(sums.0, sums.1), high_halves(sums.0, sums.1));
                let stays = !signs(_mm256_cmpeq_epi32(high_halves(met.0, met.1), all(-1)));
                // The number of the lowest unknown is its exponent as a float.
                let unknowns = _mm256_and_si256(low, all(i32::MAX - 1));
                let lowest = _mm256_and_si256(unknowns, _mm256_sub_epi32(all(0), unknowns));
                let float = _mm256_castps_si256(_mm256_cvtepi32_ps(lowest));
                let exponent = _mm256_srli_epi32::<{ FRACTION_BITS as i32 }>(float);
                let skipped = _mm256_sub_epi32(exponent, all(EXPONENT_BIAS));
                if signs(skipped) & stays != 0 {
                    return (kept, next);
                }
                let carried = _mm256_sllv_epi32(high, _mm256_sub_epi32(all(32), skipped));
                let shifted = _mm256_or_si256(_mm256_srlv_epi32(low, skipped), carried);
                let low = _mm256_xor_si256(shifted, _mm256_andnot_si256(low, all(1)));
                let high = _mm256_srlv_epi32(high, skipped);
                let starts = load(&self.starts.as_chunks::<LANES>().0[vector]);
                let starts = _mm256_add_epi32(_mm256_permute4x64_epi64::<MIDDLE>(starts), skipped);

                let (order, to) = (to_front(stays), kept % POOL);
                let room = &mut self.starts[to..to + LANES].as_chunks_mut::<LANES>().0[0];
                store(room, _mm256_permutevar8x32_epi32(starts, order));
                let order = _mm256_permute4x64_epi64::<MIDDLE>(order);
                let (low, high) = (
                    _mm256_permutevar8x32_epi32(low, order),
                    _mm256_permutevar8x32_epi32(high, order),
                );
                let room = self.masks[to..to + LANES].as_chunks_mut::<4>().0;
                store(&mut room[0], _mm256_unpacklo_epi32(low, high));
                store(&mut room[1], _mm256_unpackhi_epi32(low, high));
                kept += stays.count_ones() as usize;
            }
            (kept, len)
        }
    }
}

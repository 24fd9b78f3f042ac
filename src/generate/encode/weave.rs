//! Builds ribbons by Gaussian elimination, which stays within a band of 64 bits.

use std::hint::select_unpredictable as select;

use antitb_tables::format::ribbon::Question;
use antitb_tables::planes::digest::mix;

/// Equations that are reduced in turns, so that each one's wait for memory hides the others'.
const LANES: usize = 4;
/// No equation starts at this bit yet.
const FREE: u64 = !0;

/// A ribbon that answers `false` to these questions. That always has a solution, so it can be
/// tight: a crowded stretch only lets more other questions through.
#[inline(always)]
pub(super) fn build_sieve(questions: &[Question]) -> Vec<u8> {
    build(&[], questions, 50)
}

/// A ribbon that answers `true` to some questions and `false` to others. They must all differ.
#[inline(always)]
pub(super) fn build_exact(affirmed: &[Question], denied: &[Question]) -> Vec<u8> {
    // The chance that some stretch is overfull grows with the length.
    let doublings = (affirmed.len() + denied.len()).max(1).ilog2() as usize;
    build(affirmed, denied, 7 * doublings.saturating_sub(4))
}

#[inline(always)]
fn build(affirmed: &[Question], denied: &[Question], spare_per_mille: usize) -> Vec<u8> {
    let count = affirmed.len() + denied.len();
    if count == 0 {
        return Vec::new();
    }
    let mut bytes = (count + count * spare_per_mille / 1000 + 32).div_ceil(8).max(8);
    loop {
        // A mask's lowest bit is always set, so the answer is kept in its place.
        let (mut starts, mut masks) = (vec![0u32; count], vec![0u64; count]);
        for (questions, first, answer) in [(affirmed, 0, 1), (denied, affirmed.len(), 0)] {
            for ((start, mask), question) in
                starts[first..].iter_mut().zip(&mut masks[first..]).zip(questions)
            {
                let equation = question.equation(8 * bytes);
                (*start, *mask) = (equation.0 as u32, equation.1 & !1 | answer);
            }
        }
        let mut pivots = vec![FREE; 8 * bytes];
        if !masks.contains(&FREE) && eliminate(&starts, &masks, &mut pivots) {
            return substitute(&pivots);
        }
        // Another length gives other hashes.
        bytes += bytes / 200 + 1;
    }
}

/// An equation on its way along the band.
#[derive(Clone, Copy)]
struct Lane {
    at: usize,
    mask: u64,
}

impl Lane {
    /// Settles the equation here if the place is free, or else cancels its first bit and moves on.
    /// Returns whether it is done with, or `None` if it contradicts the others.
    #[inline(always)]
    fn step(&mut self, pivots: &mut [u64]) -> Option<bool> {
        let pivot = pivots[self.at];
        let (free, sum) = (pivot == FREE, self.mask ^ pivot);
        pivots[self.at] = select(free, self.mask, pivot);
        if sum <= 1 {
            return (free || sum == 0).then_some(true);
        }
        let skipped = (sum & !1).trailing_zeros();
        *self = Lane { at: self.at + skipped as usize, mask: sum >> skipped ^ !sum & 1 };
        Some(free)
    }
}

/// Brings the equations into echelon form, and says whether they have a solution.
#[inline(always)]
fn eliminate(starts: &[u32], masks: &[u64], pivots: &mut [u64]) -> bool {
    let masks = &masks[..starts.len()];
    let lane = |next: usize| Lane { at: starts[next] as usize, mask: masks[next] };
    let (mut next, mut unfinished) = (0, Vec::new());
    if starts.len() >= LANES {
        let mut lanes: [Lane; LANES] = std::array::from_fn(lane);
        next = LANES;
        while next + LANES <= starts.len() {
            for current in &mut lanes {
                let Some(done) = current.step(pivots) else { return false };
                let fresh = lane(next);
                current.at = select(done, fresh.at, current.at);
                current.mask = select(done, fresh.mask, current.mask);
                next += usize::from(done);
            }
        }
        unfinished.extend(lanes);
    }
    unfinished.into_iter().chain((next..starts.len()).map(lane)).all(|mut lane| {
        loop {
            match lane.step(pivots) {
                Some(false) => {}
                end => return end.is_some(),
            }
        }
    })
}

/// Works out the bits, last first.
#[inline(always)]
fn substitute(pivots: &[u64]) -> Vec<u8> {
    let (mut ribbon, mut window) = (vec![0; pivots.len() / 8], 0u64);
    for (number, (byte, pivots)) in
        ribbon.iter_mut().zip(pivots.as_chunks::<8>().0).enumerate().rev()
    {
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

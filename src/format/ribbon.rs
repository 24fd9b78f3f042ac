//! A ribbon gives one chosen bit for each of a set of questions, in little more than one bit each.
//!
//! It does not store the questions. Each hashes to a window of 64 bits and a mask, and its answer
//! is the parity of the window under the mask; building one solves those equations. Any other
//! question gets a random answer. The method is Dillinger and Walzer's ribbon retrieval.

use super::Spot;
use crate::planes::digest::mix;

/// A spot, and which of its questions is asked.
#[derive(Clone, Copy)]
pub(super) struct Question(u32);

impl Question {
    /// Test number `test` of the choice that follows `depth` others on the spot's path.
    #[inline(always)]
    pub(super) fn new(spot: Spot, depth: u32, test: u32) -> Question {
        Question(spot.bits() | (depth << 4 | test) << Spot::BITS)
    }

    /// The first bit of the window, and the mask, in a ribbon of at least 64 bits.
    #[inline(always)]
    fn equation(self, bits: usize) -> (usize, u64) {
        let hash = mix(u64::from(self.0) | (bits as u64) << 32);
        let spread = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (((spread * (bits as u64 - 63)) >> 32) as usize, hash | 1)
    }
}

/// Bits, lowest first in each byte: none, or from 8 bytes to under 512 MiB.
#[derive(Clone, Copy)]
pub(super) struct Ribbon<'a>(&'a [u8]);

impl<'a> Ribbon<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8]) -> Option<Ribbon<'a>> {
        (8..1 << 29).contains(&bytes.len()).then_some(Ribbon(bytes))
    }

    #[inline(always)]
    pub(super) fn answer(self, question: Question) -> bool {
        let (start, mask) = question.equation(8 * self.0.len());
        let (byte, shift) = (start / 8, start % 8);
        let low = u64::from_le_bytes(self.0[byte..byte + 8].try_into().expect("eight bytes"));
        // A window that starts on a byte needs no ninth one, and the last may have none.
        let high = u64::from(self.0[(byte + 8).min(self.0.len() - 1)]);
        let window = low >> shift | high << 1 << (63 - shift);
        (window & mask).count_ones() & 1 != 0
    }
}

#[cfg(feature = "generate")]
pub(super) use build::{build_exact, build_sieve};

#[cfg(feature = "generate")]
mod build {
    use super::{Question, mix};

    /// A ribbon that answers `false` to these questions. That always has a solution, so it can be
    /// tight: a crowded stretch only lets more other questions through.
    #[inline(always)]
    pub(in crate::format) fn build_sieve(questions: &[Question]) -> Vec<u8> {
        if questions.is_empty() {
            return Vec::new();
        }
        let bytes = (questions.len() + questions.len() / 24 + 24).div_ceil(8).max(8);
        solve(questions.iter().map(|&question| (question, false)), bytes)
            .expect("zero is a solution")
    }

    /// A ribbon that gives these answers. The questions must differ.
    #[inline(always)]
    pub(in crate::format) fn build_exact(answers: &[(Question, bool)]) -> Vec<u8> {
        if answers.is_empty() {
            return Vec::new();
        }
        // The chance that some stretch is overfull grows with the length; this keeps it near 1 in 5.
        let spare_per_mille = 6 * answers.len().ilog2().saturating_sub(4) as usize;
        let mut bytes =
            (answers.len() + answers.len() * spare_per_mille / 1000 + 32).div_ceil(8).max(8);
        loop {
            if let Some(ribbon) = solve(answers.iter().copied(), bytes) {
                return ribbon;
            }
            bytes += bytes / 200 + 1;
        }
    }

    /// Gaussian elimination, which stays within the band because each mask is 64 bits wide.
    #[inline(always)]
    fn solve(equations: impl Iterator<Item = (Question, bool)>, bytes: usize) -> Option<Vec<u8>> {
        let bits = 8 * bytes;
        let (mut masks, mut answers) = (vec![0u64; bits], vec![false; bits]);
        for (question, mut answer) in equations {
            let (mut at, mut mask) = question.equation(bits);
            while masks[at] != 0 {
                mask ^= masks[at];
                answer ^= answers[at];
                if mask == 0 {
                    break;
                }
                at += mask.trailing_zeros() as usize;
                mask >>= mask.trailing_zeros();
            }
            if mask != 0 {
                (masks[at], answers[at]) = (mask, answer);
            } else if answer {
                return None;
            }
        }
        let (mut ribbon, mut window) = (vec![0; bytes], 0u64);
        for byte in (0..bytes).rev() {
            let noise = mix(byte as u64 + 1);
            for at in (8 * byte..8 * byte + 8).rev() {
                // A free bit is random, so that other questions get random answers.
                let free = u64::from(masks[at] == 0) & noise >> (at % 8);
                window <<= 1;
                window |= u64::from((window & masks[at]).count_ones() & 1)
                    ^ u64::from(answers[at])
                    ^ free;
            }
            ribbon[byte] = window as u8;
        }
        Some(ribbon)
    }
}

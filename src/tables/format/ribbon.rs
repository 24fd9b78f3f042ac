//! A ribbon gives one chosen bit for each of a set of questions, in little more than one bit each.
//!
//! It does not store the questions. Each hashes to a window of 64 bits and a mask, and its answer
//! is the parity of the window under the mask; building one solves those equations. Any other
//! question gets a random answer. The method is Dillinger and Walzer's ribbon retrieval.

use super::Spot;
use crate::planes::digest::mix;

/// A spot, and which of its questions is asked.
#[derive(Clone, Copy)]
pub struct Question(u32);

impl Question {
    /// Test number `test` of the choice that follows `depth` others on the spot's path.
    #[inline(always)]
    pub fn new(spot: Spot, depth: u32, test: u32) -> Question {
        Question(spot.bits() | (depth << 4 | test) << Spot::BITS)
    }

    /// The first bit of the window, and the mask, in a ribbon of at least 64 bits.
    #[inline(always)]
    pub fn equation(self, bits: usize) -> (usize, u64) {
        let hash = mix(u64::from(self.0) | (bits as u64) << 32);
        let spread = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (((spread * (bits as u64 - 63)) >> 32) as usize, hash | 1)
    }
}

/// Bits, lowest first in each byte: none, or from 8 bytes to under 512 MiB.
#[derive(Clone, Copy)]
pub(crate) struct Ribbon<'a>(&'a [u8]);

impl<'a> Ribbon<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Option<Ribbon<'a>> {
        (8..1 << 29).contains(&bytes.len()).then_some(Ribbon(bytes))
    }

    #[inline(always)]
    pub fn answer(self, question: Question) -> bool {
        let (start, mask) = question.equation(8 * self.0.len());
        let (byte, shift) = (start / 8, start % 8);
        let low = u64::from_le_bytes(self.0[byte..byte + 8].try_into().expect("eight bytes"));
        // A window that starts on a byte needs no ninth one, and the last may have none.
        let high = u64::from(self.0[(byte + 8).min(self.0.len() - 1)]);
        let window = low >> shift | high << 1 << (63 - shift);
        (window & mask).count_ones() & 1 != 0
    }
}

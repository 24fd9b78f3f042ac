//! Helpers for the few loops that no compiler turns into good AVX2 code.

use std::arch::x86_64::*;

/// An array of integers that is exactly one vector long.
///
/// # Safety
///
/// It must have 32 bytes, all of which may have any value.
pub unsafe trait Lanes {}
// SAFETY: this is 32 bytes of integers.
unsafe impl Lanes for [u32; 8] {}
// SAFETY: so is this.
unsafe impl Lanes for [u64; 4] {}

/// The vector with these lanes.
#[inline(always)]
pub fn load(lanes: &impl Lanes) -> __m256i {
    // SAFETY: both types are 32 bytes that may have any value.
    unsafe { std::ptr::from_ref(lanes).cast::<__m256i>().read_unaligned() }
}

/// Writes out the lanes of a vector.
#[inline(always)]
pub fn store(lanes: &mut impl Lanes, vector: __m256i) {
    // SAFETY: as in `load`.
    unsafe { std::ptr::from_mut(lanes).cast::<__m256i>().write_unaligned(vector) }
}

/// The permutation that brings a set of eight lanes to the front, in their order.
#[inline(always)]
pub fn to_front(lanes: u8) -> __m256i {
    load(&super::BITS_OF_BYTE[usize::from(lanes)])
}

/// The permutation that exchanges the middle quarters of a vector. [`low_halves`] and
/// [`high_halves`] do that to the order of eight words, and so does unpacking them again.
pub const MIDDLE: i32 = 0b11_01_10_00;

/// The low 32 bits of each word of two vectors.
///
/// # Safety
///
/// The processor must have AVX2.
#[inline]
#[target_feature(enable = "avx2")]
pub fn low_halves(a: __m256i, b: __m256i) -> __m256i {
    _mm256_castps_si256(_mm256_shuffle_ps::<0x88>(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)))
}

/// Their high 32 bits.
///
/// # Safety
///
/// The processor must have AVX2.
#[inline]
#[target_feature(enable = "avx2")]
pub fn high_halves(a: __m256i, b: __m256i) -> __m256i {
    _mm256_castps_si256(_mm256_shuffle_ps::<0xdd>(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)))
}

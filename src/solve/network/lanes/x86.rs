//! Lanes for AVX2 and AVX-512.
//!
//! SAFETY: each type is used only in a kernel of its own instruction set. Each `transmute` is between
//! integers of as many bytes.

#![expect(clippy::undocumented_unsafe_blocks, reason = "one argument, above, holds for all")]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{LANES, Lanes, each};

macro_rules! lanes {
    ($name:ident, [$vector:ty; $count:literal], $half:ty, $widen:ident, $splat:ident, $add:ident, $sub:ident,
     $max:ident, $high:ident, $pairs:ident, $add_wide:ident, $positive:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name([$vector; $count]);

        impl Lanes for $name {
            type Products = $vector;
            const NO_PRODUCTS: $vector = unsafe { std::mem::zeroed() };

            #[inline(always)]
            fn load(lanes: &[i16; LANES]) -> Self {
                unsafe { transmute::<[i16; LANES], Self>(*lanes) }
            }

            #[inline(always)]
            fn widen(lanes: &[i8; LANES]) -> Self {
                let halves = unsafe { transmute::<[i8; LANES], [$half; $count]>(*lanes) };
                $name(each!(Self::splat(0).0, |at| unsafe { $widen(halves[at]) }))
            }

            #[inline(always)]
            fn splat(lane: i16) -> Self {
                $name([unsafe { $splat(lane) }; _])
            }

            #[inline(always)]
            fn to_array(self) -> [i16; LANES] {
                unsafe { transmute::<Self, [i16; LANES]>(self) }
            }

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                $name(each!(self.0, |at| unsafe { $add(self.0[at], other.0[at]) }))
            }

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                $name(each!(self.0, |at| unsafe { $sub(self.0[at], other.0[at]) }))
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                $name(each!(self.0, |at| unsafe { $max(self.0[at], other.0[at]) }))
            }

            #[inline(always)]
            fn scale(self, factor: i16) -> Self {
                $name(each!(self.0, |at| unsafe { $high(self.0[at], $splat(factor)) }))
            }

            #[inline(always)]
            fn positive(self) -> u64 {
                $positive(self.0)
            }

            #[inline(always)]
            fn dot(self, other: Self, mut so_far: $vector) -> $vector {
                for at in 0..$count {
                    so_far = unsafe { $add_wide(so_far, $pairs(self.0[at], other.0[at])) };
                }
                so_far
            }

            #[inline(always)]
            fn total(products: $vector) -> i32 {
                let parts = unsafe { transmute::<$vector, [i32; LANES / 2 / $count]>(products) };
                parts.into_iter().fold(0, i32::wrapping_add)
            }
        }
    };
}

lanes! {
    Avx2, [__m256i; 4], __m128i, _mm256_cvtepi8_epi16, _mm256_set1_epi16, _mm256_add_epi16, _mm256_sub_epi16,
    _mm256_max_epi16, _mm256_mulhi_epi16, _mm256_madd_epi16, _mm256_add_epi32, positive_avx2
}

lanes! {
    Avx512, [__m512i; 2], __m256i, _mm512_cvtepi8_epi16, _mm512_set1_epi16, _mm512_add_epi16, _mm512_sub_epi16,
    _mm512_max_epi16, _mm512_mulhi_epi16, _mm512_madd_epi16, _mm512_add_epi32, positive_avx512
}

#[inline(always)]
fn positive_avx2(vectors: [__m256i; 4]) -> u64 {
    let [low, high] = each!([0; 2], |at| unsafe {
        // Packing keeps each sign, but takes eight lanes from each vector in turn.
        let bytes = _mm256_packs_epi16(vectors[2 * at], vectors[2 * at + 1]);
        let bytes = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
        _mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, _mm256_setzero_si256())) as u32
    });
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn positive_avx512(vectors: [__m512i; 2]) -> u64 {
    let [low, high] =
        each!([0; 2], |at| unsafe { _mm512_cmpgt_epi16_mask(vectors[at], _mm512_setzero_si512()) });
    u64::from(high) << 32 | u64::from(low)
}

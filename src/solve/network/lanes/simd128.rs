//! Lanes for WebAssembly.

use std::arch::wasm32::*;
use std::mem::transmute;

use super::{LANES, Lanes, each};

#[derive(Clone, Copy)]
pub struct Portable([v128; LANES / 8]);

impl Lanes for Portable {
    type Products = v128;
    const NO_PRODUCTS: v128 = i32x4(0, 0, 0, 0);

    #[inline(always)]
    fn load(lanes: &[i16; LANES]) -> Self {
        // SAFETY: both types are as many bytes, which may have any value.
        unsafe { transmute(*lanes) }
    }

    #[inline(always)]
    fn widen(lanes: &[i8; LANES]) -> Self {
        // SAFETY: each load takes 8 of the bytes, and needs no alignment.
        Portable(each!(Self::splat(0).0, |at| unsafe {
            i16x8_load_extend_i8x8(lanes.as_ptr().add(8 * at))
        }))
    }

    #[inline(always)]
    fn splat(lane: i16) -> Self {
        Portable([i16x8_splat(lane); _])
    }

    #[inline(always)]
    fn to_array(self) -> [i16; LANES] {
        // SAFETY: as in `load`.
        unsafe { transmute(self) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Portable(each!(self.0, |at| i16x8_add(self.0[at], other.0[at])))
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Portable(each!(self.0, |at| i16x8_sub(self.0[at], other.0[at])))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Portable(each!(self.0, |at| i16x8_max(self.0[at], other.0[at])))
    }

    /// No instruction gives a high half, so the even lanes and the odd ones each take a dot product.
    #[inline(always)]
    fn scale(self, factor: i16) -> Self {
        let for_even = u32x4_splat((factor as u16).into());
        let for_odd = i32x4_shl(for_even, 16);
        Portable(each!(self.0, |at| v128_or(
            u32x4_shr(i32x4_dot_i16x8(self.0[at], for_even), 16),
            v128_and(i32x4_dot_i16x8(self.0[at], for_odd), u32x4_splat(0xffff_0000)),
        )))
    }

    #[inline(always)]
    fn positive(self) -> u64 {
        u64::from_le_bytes(each!([0; 8], |at| i16x8_bitmask(i16x8_gt(self.0[at], i16x8_splat(0)))))
    }

    #[inline(always)]
    fn dot(self, other: Self, mut so_far: v128) -> v128 {
        for at in 0..self.0.len() {
            so_far = i32x4_add(so_far, i32x4_dot_i16x8(self.0[at], other.0[at]));
        }
        so_far
    }

    #[inline(always)]
    fn total(four: v128) -> i32 {
        let two = i32x4_add(four, i32x4_shuffle::<2, 3, 0, 1>(four, four));
        i32x4_extract_lane::<0>(two).wrapping_add(i32x4_extract_lane::<1>(two))
    }
}

//! Lanes for any processor.

use super::{LANES, Lanes, each};

#[derive(Clone, Copy)]
pub struct Portable([i16; LANES]);

impl Lanes for Portable {
    type Products = i32;
    const NO_PRODUCTS: i32 = 0;

    #[inline(always)]
    fn load(lanes: &[i16; LANES]) -> Self {
        Portable(*lanes)
    }

    #[inline(always)]
    fn widen(lanes: &[i8; LANES]) -> Self {
        Portable(each!([0; LANES], |at| lanes[at].into()))
    }

    #[inline(always)]
    fn splat(lane: i16) -> Self {
        Portable([lane; _])
    }

    #[inline(always)]
    fn to_array(self) -> [i16; LANES] {
        self.0
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Portable(each!(self.0, |at| self.0[at].wrapping_add(other.0[at])))
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Portable(each!(self.0, |at| self.0[at].wrapping_sub(other.0[at])))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Portable(each!(self.0, |at| self.0[at].max(other.0[at])))
    }

    #[inline(always)]
    fn scale(self, factor: i16) -> Self {
        Portable(each!(self.0, |at| ((i32::from(self.0[at]) * i32::from(factor)) >> 16) as i16))
    }

    #[inline(always)]
    fn positive(self) -> u64 {
        (0..LANES).fold(0, |set, lane| set | u64::from(self.0[lane] > 0) << lane)
    }

    #[inline(always)]
    fn dot(self, other: Self, so_far: i32) -> i32 {
        let product = |lane: usize| i32::from(self.0[lane]) * i32::from(other.0[lane]);
        (0..LANES).map(product).fold(so_far, i32::wrapping_add)
    }

    #[inline(always)]
    fn total(products: i32) -> i32 {
        products
    }
}

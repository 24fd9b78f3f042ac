//! The network's innermost loops. For a processor the compiler finds the right instructions itself,
//! and for WebAssembly they must be spelt out. Both give the same bits.

#[cfg(not(all(target_family = "wasm", target_feature = "simd128")))]
pub(super) use plain::*;
#[cfg(all(target_family = "wasm", target_feature = "simd128"))]
pub(super) use simd128::*;

#[cfg(not(all(target_family = "wasm", target_feature = "simd128")))]
mod plain {
    /// So many sums fit in the registers.
    pub const TILE: usize = 256;

    #[inline(always)]
    pub fn dot<const N: usize>(a: &[i16; N], b: &[i16; N]) -> i32 {
        let mut sum = 0i32;
        for lane in 0..N {
            sum = sum.wrapping_add(i32::from(a[lane]) * i32::from(b[lane]));
        }
        sum
    }

    /// A bit for each lane that is not 0.
    #[inline(always)]
    pub fn nonzero(lanes: &[i16; 64]) -> u64 {
        let mut set = 0;
        for (lane, &value) in lanes.iter().enumerate() {
            set |= u64::from(value != 0) << lane;
        }
        set
    }

    /// Adds to each sum the high half of `factor` times its shifted weight.
    #[inline(always)]
    pub fn add_high_products<const N: usize>(
        sums: &mut [i16; N],
        factor: i16,
        weights: &[i16; N],
        shift: u32,
    ) {
        for (sum, &weight) in sums.iter_mut().zip(weights) {
            *sum =
                sum.wrapping_add(((i32::from(factor) * i32::from(weight << shift)) >> 16) as i16);
        }
    }
}

#[cfg(all(target_family = "wasm", target_feature = "simd128"))]
mod simd128 {
    use std::arch::wasm32::*;

    pub const TILE: usize = 64;

    #[inline(always)]
    fn vectors(lanes: &[i16]) -> impl Iterator<Item = v128> {
        // SAFETY: both types are 16 bytes that may have any value.
        lanes
            .as_chunks()
            .0
            .iter()
            .map(|&eight| unsafe { std::mem::transmute::<[i16; 8], v128>(eight) })
    }

    #[inline(always)]
    fn lanes(vector: v128) -> [i16; 8] {
        // SAFETY: as in `vectors`.
        unsafe { std::mem::transmute(vector) }
    }

    #[inline(always)]
    pub fn dot<const N: usize>(a: &[i16; N], b: &[i16; N]) -> i32 {
        let products = vectors(a).zip(vectors(b)).map(|(a, b)| i32x4_dot_i16x8(a, b));
        let four = products.fold(i32x4_splat(0), |sum, product| i32x4_add(sum, product));
        let two = i32x4_add(four, i32x4_shuffle::<2, 3, 0, 1>(four, four));
        i32x4_extract_lane::<0>(two).wrapping_add(i32x4_extract_lane::<1>(two))
    }

    #[inline(always)]
    pub fn nonzero(lanes: &[i16; 64]) -> u64 {
        let byte = |eight| u64::from(i16x8_bitmask(i16x8_ne(eight, i16x8_splat(0))));
        vectors(lanes).enumerate().fold(0, |set, (at, eight)| set | byte(eight) << (8 * at))
    }

    /// No instruction gives a high half, so the even lanes and the odd ones each take a dot product.
    #[inline(always)]
    pub fn add_high_products<const N: usize>(
        sums: &mut [i16; N],
        factor: i16,
        weights: &[i16; N],
        shift: u32,
    ) {
        let for_even = u32x4_splat((factor as u16).into());
        let for_odd = i32x4_shl(for_even, 16);
        for (eight, weights) in sums.as_chunks_mut::<8>().0.iter_mut().zip(vectors(weights)) {
            let weights = i16x8_shl(weights, shift);
            let even = u32x4_shr(i32x4_dot_i16x8(weights, for_even), 16);
            let odd = v128_and(i32x4_dot_i16x8(weights, for_odd), u32x4_splat(0xffff_0000));
            *eight = lanes(vectors(eight).fold(v128_or(even, odd), |a, b| i16x8_add(a, b)));
        }
    }
}

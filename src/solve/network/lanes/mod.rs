//! The network's arithmetic, on 64 numbers at a time. Left to itself, the compiler sends the sums through
//! memory, so the instructions are spelt out where that pays. Every kind gives the same bits.

#[cfg(not(all(target_family = "wasm", target_feature = "simd128")))]
mod plain;
#[cfg(all(target_family = "wasm", target_feature = "simd128"))]
mod simd128;
#[cfg(target_arch = "x86_64")]
pub(super) mod x86;

#[cfg(not(all(target_family = "wasm", target_feature = "simd128")))]
pub(super) use plain::Portable;
#[cfg(all(target_family = "wasm", target_feature = "simd128"))]
pub(super) use simd128::Portable;

pub(super) const LANES: usize = 64;

/// Sums wrap.
pub(super) trait Lanes: Copy {
    /// Parts of a dot product, which cost less to add to than to add up.
    type Products: Copy;
    const NO_PRODUCTS: Self::Products;

    fn load(lanes: &[i16; LANES]) -> Self;
    fn widen(lanes: &[i8; LANES]) -> Self;
    fn splat(lane: i16) -> Self;
    fn to_array(self) -> [i16; LANES];
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// The high half of each product.
    fn scale(self, factor: i16) -> Self;
    /// A bit for each lane that is over 0.
    fn positive(self) -> u64;
    fn dot(self, other: Self, so_far: Self::Products) -> Self::Products;
    fn total(products: Self::Products) -> i32;
}

/// An array like the first, with a value for each place. A closure would lack its kernel's instructions.
macro_rules! each {
    ($first:expr, |$at:ident| $value:expr) => {{
        let mut all = $first;
        for $at in 0..all.len() {
            all[$at] = $value;
        }
        all
    }};
}
use each;

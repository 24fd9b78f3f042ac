//! Runs one piece of source on the widest vectors that the processor has.
//!
//! A *kernel* is a plain loop over words. [`kernel!`](crate::kernel) compiles it once for each
//! instruction set, so it has a single definition, and every path gives the same bits.

#[cfg(target_arch = "x86_64")]
pub mod x86;

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(InstructionSet);

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    /// The best that the processor has, or less if `ANTITB_SIMD` is `portable` or `avx2`.
    pub fn detect() -> Simd {
        let most = match std::env::var("ANTITB_SIMD").as_deref() {
            Ok("portable") => 1,
            Ok("avx2") => 2,
            _ => usize::MAX,
        };
        Simd::available().take(most).last().unwrap_or(Simd(InstructionSet::Portable))
    }

    /// Every path that runs here, narrowest first.
    pub fn available() -> impl Iterator<Item = Simd> {
        #[cfg(target_arch = "x86_64")]
        let vector = {
            use std::arch::is_x86_feature_detected as has;
            let avx2 =
                has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            let avx512 = has!("avx512f")
                && has!("avx512cd")
                && has!("avx512bw")
                && has!("avx512dq")
                && has!("avx512vl");
            [
                avx2.then_some(InstructionSet::Avx2),
                (avx2 && avx512).then_some(InstructionSet::Avx512),
            ]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let vector = [None];
        std::iter::once(InstructionSet::Portable).chain(vector.into_iter().flatten()).map(Simd)
    }

    /// Whether functions with the target features `avx2`, `bmi1`, `bmi2` and `popcnt` may be called.
    #[inline(always)]
    pub fn has_avx2(self) -> bool {
        self.0 != InstructionSet::Portable
    }

    /// Whether kernels use AVX-512.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn has_avx512(self) -> bool {
        self.0 == InstructionSet::Avx512
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn instruction_set(self) -> InstructionSet {
        self.0
    }
}

/// For each byte, the numbers of its bits that are set, rising, and then zeros.
pub static BITS_OF_BYTE: &[[u32; 8]; 256] = {
    #[repr(align(32))]
    struct Aligned([[u32; 8]; 256]);
    static TABLE: Aligned = {
        let (mut table, mut byte) = ([[0; 8]; 256], 0);
        while byte < 256 {
            let (mut rest, mut at) = (byte as u32, 0);
            while rest != 0 {
                table[byte][at] = rest.trailing_zeros();
                (rest, at) = (rest & (rest - 1), at + 1);
            }
            byte += 1;
        }
        Aligned(table)
    };
    &TABLE.0
};

/// Starts to bring a value into the processor's cache.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
}

/// Runs a closure with the instructions of a [`Simd`]. A profile shows it as `…::NAME::avx2`, and
/// so on.
///
/// Only what is inlined into the closure gains, so mark what it calls `#[inline(always)]`. Code that
/// spells out its instructions gives an expression for each set in place of the closure.
///
/// ```
/// use antitb_support::{kernel, simd::Simd};
///
/// let words = [0b1011_u64; 64];
/// let bits: u32 = kernel!(Simd::detect(), count_bits, || words.map(u64::count_ones).iter().sum());
/// assert_eq!(bits, 192);
/// ```
#[macro_export]
macro_rules! kernel {
    ($simd:expr, $name:ident, || $body:expr $(,)?) => {{
        let instruction_set = $crate::simd::Simd::instruction_set($simd);
        let kernel = $crate::kernel!(@inlined $body);
        $crate::kernel!(@choose instruction_set, $name, kernel, kernel, kernel)
    }};
    ($simd:expr, $name:ident, portable: $portable:expr, avx2: $avx2:expr, avx512: $avx512:expr $(,)?) => {
        $crate::kernel!(
            @choose $crate::simd::Simd::instruction_set($simd),
            $name,
            $crate::kernel!(@inlined $portable),
            $crate::kernel!(@inlined $avx2),
            $crate::kernel!(@inlined $avx512)
        )
    };
    (@inlined $body:expr) => {
        $crate::simd::once(
            #[inline(always)]
            || $body,
        )
    };
    (@choose $instruction_set:expr, $name:ident, $portable:expr, $avx2:expr, $avx512:expr) => {{
        // Each use has functions of its own, because a symbol does not show its type arguments.
        mod $name {
            #[inline(never)]
            pub(super) fn portable<T>(kernel: impl FnOnce() -> T) -> T {
                kernel()
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            pub(super) fn avx2<T>(kernel: impl FnOnce() -> T) -> T {
                kernel()
            }

            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            #[target_feature(enable = "avx512f,avx512cd,avx512bw,avx512dq,avx512vl")]
            pub(super) fn avx512<T>(kernel: impl FnOnce() -> T) -> T {
                kernel()
            }
        }
        match $instruction_set {
            $crate::simd::InstructionSet::Portable => $name::portable($portable),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::InstructionSet::Avx2 => {
                let kernel = $avx2;
                // SAFETY: `Simd::available` names a set only where the processor has its features.
                unsafe { $name::avx2(kernel) }
            }
            #[cfg(target_arch = "x86_64")]
            $crate::simd::InstructionSet::Avx512 => {
                let kernel = $avx512;
                // SAFETY: as above.
                unsafe { $name::avx512(kernel) }
            }
        }
    }};
}

/// Lets [`kernel!`](crate::kernel) mark its closure, for which an attribute needs an argument.
#[doc(hidden)]
#[inline(always)]
pub fn once<T, F: FnOnce() -> T>(kernel: F) -> F {
    kernel
}

//! Runs one piece of source on the widest vectors that the processor has.
//!
//! The kernels are plain loops over words. Compiling them once for each instruction set keeps a
//! single definition, so every path gives the same bits.

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    /// The best that the processor has, or less if `ANTITB_SIMD` is `portable` or `avx2`.
    pub(crate) fn detect() -> Simd {
        let most = match std::env::var("ANTITB_SIMD").as_deref() {
            Ok("portable") => 1,
            Ok("avx2") => 2,
            _ => usize::MAX,
        };
        Simd::available().take(most).last().unwrap_or(Simd(Level::Portable))
    }

    /// Every path that runs here, narrowest first.
    pub(crate) fn available() -> impl Iterator<Item = Simd> {
        #[cfg(target_arch = "x86_64")]
        let vector = {
            use std::arch::is_x86_feature_detected as has;
            let avx2 =
                has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            let avx512 = has!("avx512f")
                && has!("avx512bw")
                && has!("avx512dq")
                && has!("avx512vl")
                && has!("avx512vpopcntdq");
            [avx2.then_some(Level::Avx2), (avx2 && avx512).then_some(Level::Avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let vector = [None];
        std::iter::once(Level::Portable).chain(vector.into_iter().flatten()).map(Simd)
    }

    /// Calls `kernel`. Only what is inlined into it gains, so mark it `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Portable => portable(kernel),
            // SAFETY: `available` makes this level only where the processor has these features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512(kernel) },
        }
    }
}

#[inline(never)]
fn portable<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn avx2<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(
    enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq"
)]
fn avx512<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

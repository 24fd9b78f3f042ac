//! Atomic words that start as 0.

#[cfg(target_family = "wasm")]
pub(super) use heap::Words;
#[cfg(not(target_family = "wasm"))]
pub(super) use mapped::Words;

#[cfg(not(target_family = "wasm"))]
mod mapped {
    use std::io;
    use std::ops::Deref;
    use std::sync::atomic::AtomicU64;

    use memmap2::{MmapOptions, MmapRaw};

    /// They take memory only once they are touched.
    pub(in crate::search) struct Words(MmapRaw);

    impl Words {
        pub(in crate::search) fn new(count: usize) -> io::Result<Words> {
            let map =
                MmapOptions::new().len(count * size_of::<u64>()).no_reserve_swap().map_anon()?;
            // Only a hint. A short search is spared the clearing of a whole huge page.
            #[cfg(target_os = "linux")]
            if let Some(rest) = map.len().checked_sub(1 << 20) {
                let _ = map.advise_range(memmap2::Advice::HugePage, 1 << 20, rest);
            }
            Ok(Words(map.into()))
        }
    }

    impl Deref for Words {
        type Target = [AtomicU64];

        #[inline(always)]
        fn deref(&self) -> &[AtomicU64] {
            let count = self.0.len() / size_of::<u64>();
            // SAFETY: the mapping is aligned to a page, starts as zeros, lasts as long as `self`, and is
            // reached only through these atomics.
            unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), count) }
        }
    }
}

/// WebAssembly cannot map memory.
#[cfg(target_family = "wasm")]
mod heap {
    use std::io;
    use std::ops::Deref;
    use std::sync::atomic::AtomicU64;

    pub(in crate::search) struct Words(Vec<AtomicU64>);

    impl Words {
        pub(in crate::search) fn new(count: usize) -> io::Result<Words> {
            let mut words = Vec::new();
            words.try_reserve_exact(count)?;
            words.resize_with(count, AtomicU64::default);
            Ok(Words(words))
        }
    }

    impl Deref for Words {
        type Target = [AtomicU64];

        #[inline(always)]
        fn deref(&self) -> &[AtomicU64] {
            &self.0
        }
    }
}

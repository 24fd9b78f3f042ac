//! The memory that the threads of a search share: atomic words, handed out in order.

use std::io;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use memmap2::{MmapOptions, MmapRaw};

/// Records start here, so that lower numbers can stand for the leaves of strategies.
pub(super) const FIRST_WORD: usize = 256;
/// A thread claims so many words at a time. The largest record has under half as many.
const RUN_WORDS: usize = 1024;

/// Words that start as 0, and take memory only once they are touched.
pub(super) struct Words(MmapRaw);

impl Words {
    pub(super) fn new(count: usize) -> io::Result<Words> {
        let map = MmapOptions::new().len(count * size_of::<u64>()).no_reserve_swap().map_anon()?;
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

/// Nodes and wins, each known by the number of its first word.
pub(super) struct Arena {
    pub(super) words: Words,
    claimed: AtomicUsize,
}

impl Arena {
    pub(super) fn new(words: usize) -> io::Result<Arena> {
        let words = Words::new(words.clamp(16 * RUN_WORDS, u32::MAX as usize))?;
        Ok(Arena { words, claimed: FIRST_WORD.into() })
    }

    /// No later word is in use.
    pub(super) fn end(&self) -> usize {
        self.claimed.load(Relaxed).min(self.words.len())
    }

    pub(super) fn set_end(&mut self, end: usize) {
        self.claimed = end.into();
    }
}

/// What is left of the words that one thread has claimed.
#[derive(Default)]
pub(super) struct Run(Range<usize>);

impl Run {
    /// The first of `count` words, which may hold anything, unless the arena is full.
    #[inline(always)]
    pub(super) fn take(&mut self, arena: &Arena, count: usize) -> Option<u32> {
        if self.0.len() < count {
            let (length, last) = (RUN_WORDS.max(count), arena.words.len());
            let start = arena.claimed.fetch_add(length, Relaxed);
            self.0 = (start + length <= last).then_some(start..start + length)?;
        }
        self.0.start += count;
        Some((self.0.start - count) as u32)
    }
}

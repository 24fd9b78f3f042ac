//! The memory that the threads of a search share: atomic words, handed out in order.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::words::Words;

/// Records start here, so that lower numbers can stand for the leaves of strategies.
pub(super) const FIRST_WORD: usize = 256;
/// A thread claims so many words at a time. The largest record has under half as many.
const RUN_WORDS: usize = 1024;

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

//! Finds the node or the win of a position, in a hash table that threads share without a lock.
//!
//! A slot is two words, and the first holds part of the key XOR the second (Hyatt and Mann's trick).
//! If two threads write at once, the slot may get one word from each, and then has no one's key.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use antitb_proof::Key;

use super::edge::Link;
use super::words::Words;

/// The slots that fill a cache line.
const BUCKET_SLOTS: usize = 4;
const BUCKET_WORDS: usize = 2 * BUCKET_SLOTS;

/// A link, and 94 of the 96 bits of its position's key.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) key: u64,
    /// The rest of the key, above the link.
    pub(super) rest: u64,
}

impl Entry {
    #[inline(always)]
    pub(super) fn new(Key([a, b, c]): Key, link: Link) -> Entry {
        Entry {
            key: u64::from(a) << 32 | u64::from(b),
            rest: u64::from(c) << Link::BITS | link.to_bits(),
        }
    }

    #[inline(always)]
    fn read([first, second]: &[AtomicU64; 2]) -> Entry {
        let rest = second.load(Acquire);
        Entry { key: first.load(Relaxed) ^ rest, rest }
    }

    #[inline(always)]
    fn write(self, [first, second]: &[AtomicU64; 2]) {
        first.store(self.key ^ self.rest, Relaxed);
        second.store(self.rest, Release);
    }

    #[inline(always)]
    fn has_key_of(self, other: Entry) -> bool {
        (self.key == other.key) & ((self.rest ^ other.rest) >> Link::BITS == 0)
    }

    pub(super) fn link(self) -> Link {
        Link::of(self.rest)
    }

    pub(super) fn with_link(self, link: Link) -> Entry {
        Entry { rest: self.rest & !Link::MASK | link.to_bits(), ..self }
    }
}

pub(super) struct Transpositions(Words);

impl Transpositions {
    pub(super) fn new(words: usize) -> io::Result<Transpositions> {
        Words::new(words.next_multiple_of(BUCKET_WORDS)).map(Transpositions)
    }

    pub(super) fn words(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn bucket(&self, entry: Entry) -> &[[AtomicU64; 2]] {
        let buckets = self.0.as_chunks::<BUCKET_WORDS>().0;
        buckets[((u128::from(entry.key) * buckets.len() as u128) >> 64) as usize].as_chunks().0
    }

    /// Starts to fetch a key's slots, so that other work can hide the wait.
    #[inline(always)]
    pub(super) fn prefetch(&self, key: Key) {
        antitb_support::simd::prefetch(&self.bucket(Entry::new(key, Link::Untried))[0]);
    }

    /// Untried if the position is unknown.
    #[inline(always)]
    pub(super) fn get(&self, key: Key) -> Link {
        let (wanted, mut found) = (Entry::new(key, Link::Untried), 0);
        for slot in self.bucket(wanted) {
            let entry = Entry::read(slot);
            found = if entry.has_key_of(wanted) { entry.rest } else { found };
        }
        Link::of(found)
    }

    /// Takes the slot with the same key, or else an empty one, or else any.
    #[inline(always)]
    pub(super) fn put(&self, new: Entry) {
        let bucket = self.bucket(new);
        let (mut same, mut empty) = (None, new.key as usize % BUCKET_SLOTS);
        for (at, slot) in bucket.iter().enumerate() {
            let old = Entry::read(slot);
            same = if old.has_key_of(new) { Some(at) } else { same };
            empty = if old.rest == 0 { at } else { empty };
        }
        new.write(&bucket[same.unwrap_or(empty)]);
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        self.0.as_chunks().0.iter().map(Entry::read).filter(|entry| entry.rest != 0)
    }

    /// Changes or drops each entry.
    pub(super) fn revise(&self, change: impl Fn(Entry) -> Option<Entry>) {
        for slot in self.0.as_chunks().0 {
            let entry = Entry::read(slot);
            if entry.rest != 0 {
                change(entry).unwrap_or(Entry { key: 0, rest: 0 }).write(slot);
            }
        }
    }
}

//! What small searches have learnt about positions at clock 0, for later ones to start from.

use antitb_proof::Key;

use crate::hash_table::{self, Address, HashTable};

/// Two numbers for each position, shared by all threads.
pub(super) struct Transpositions(HashTable);

pub(super) struct Reading(hash_table::Reading);

impl Reading {
    #[inline(always)]
    pub(super) fn value(self) -> Option<[u32; 2]> {
        self.0.value().map(halves)
    }
}

impl Transpositions {
    /// Without the memory for it, a search does without.
    pub(super) fn new(bytes: usize) -> Transpositions {
        Transpositions(HashTable::new(bytes).unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn read(&self, key: Key) -> Reading {
        Reading(self.0.read(address(key)))
    }

    pub(super) fn set(&self, key: Key, value: [u32; 2]) {
        self.0.write(address(key), joined(value));
    }

    /// Drops every entry that `keep` refuses.
    pub(super) fn retain(&mut self, keep: impl Fn([u32; 2]) -> bool) {
        self.0.retain(|value| keep(halves(value)));
    }
}

/// A proof rests on what it finds, so the place and the key share none of their 96 bits.
#[inline(always)]
fn address(Key([a, b, c]): Key) -> Address {
    Address { place: joined([c, 0]), key: joined([a, b]) }
}

#[inline(always)]
fn joined([high, low]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn halves(word: u64) -> [u32; 2] {
    [(word >> 32) as u32, word as u32]
}

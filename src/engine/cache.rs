//! The transposition table, which search threads share without locks.

use std::collections::TryReserveError;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Position;
use crate::proof::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub score: i16,
    pub depth: i16,
    /// The best move's place among the position's legal moves.
    pub best: u16,
    /// The true score is at least `score`.
    pub is_lower_bound: bool,
    /// The true score is at most `score`.
    pub is_upper_bound: bool,
}

impl Entry {
    fn pack(self) -> u64 {
        u64::from(self.score as u16)
            | u64::from(self.depth as u16) << 16
            | u64::from(self.best) << 32
            | u64::from(self.is_lower_bound) << 48
            | u64::from(self.is_upper_bound) << 49
    }

    fn unpack(word: u64) -> Entry {
        Entry {
            score: word as i16,
            depth: (word >> 16) as i16,
            best: (word >> 32) as u16,
            is_lower_bound: word >> 48 & 1 != 0,
            is_upper_bound: word >> 49 & 1 != 0,
        }
    }
}

/// Each slot holds an entry and its key XOR that entry, so a torn write matches no key.
#[derive(Default)]
pub(super) struct Cache {
    slots: Vec<[AtomicU64; 2]>,
    /// Mixed into every key, so that changing it forgets everything at no cost.
    salt: u64,
}

impl Cache {
    pub fn new(mebibytes: u64) -> Result<Cache, TryReserveError> {
        let length = usize::try_from(mebibytes << 16).unwrap_or(usize::MAX);
        let mut slots = Vec::new();
        slots.try_reserve_exact(length)?;
        slots.resize_with(length, Default::default);
        Ok(Cache { slots, salt: 0 })
    }

    pub fn clear(&mut self) {
        self.salt = self.salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn slot(&self, key: u64) -> Option<&[AtomicU64; 2]> {
        self.slots.get(((u128::from(key) * self.slots.len() as u128) >> 64) as usize)
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Entry> {
        let [check, word] = self.slot(key)?;
        let word = word.load(Relaxed);
        (check.load(Relaxed) ^ word == key ^ self.salt).then(|| Entry::unpack(word))
    }

    #[inline]
    pub fn put(&self, key: u64, entry: Entry) {
        if let Some([check, word]) = self.slot(key) {
            check.store(key ^ self.salt ^ entry.pack(), Relaxed);
            word.store(entry.pack(), Relaxed);
        }
    }
}

/// A hash of everything but the counters.
#[inline]
pub(super) fn key(position: &Position) -> u64 {
    let Key([low, high, _]) = Key::of(position);
    u64::from(high) << 32 | u64::from(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_found_under_its_key_alone_until_the_cache_is_cleared() {
        let mut cache = Cache::new(1).unwrap();
        let entry =
            Entry { score: -7, depth: 9, best: 431, is_lower_bound: false, is_upper_bound: true };
        cache.put(5, entry);
        assert_eq!((cache.get(5), cache.get(6)), (Some(entry), None));
        cache.clear();
        assert_eq!(cache.get(5), None);
    }
}

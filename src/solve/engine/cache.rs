//! The transposition table, which search threads share without locks.

use std::collections::TryReserveError;

use antitb_proof::Key;
use antitb_rules::Position;

use crate::hash_table::{Address, HashTable};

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

/// What searches have found, by position.
#[derive(Default)]
pub struct Cache {
    table: HashTable,
    /// Mixed into every key, so that changing it forgets everything at no cost.
    salt: u64,
}

impl Cache {
    pub fn new(mebibytes: u64) -> Result<Cache, TryReserveError> {
        let bytes = usize::try_from(mebibytes << 20).unwrap_or(usize::MAX);
        Ok(Cache { table: HashTable::new(bytes)?, salt: 0 })
    }

    pub fn clear(&mut self) {
        self.salt = self.salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn address(&self, key: u64) -> Address {
        Address { place: key, key: key ^ self.salt }
    }

    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<Entry> {
        self.table.read(self.address(key)).value().map(Entry::unpack)
    }

    #[inline]
    pub(super) fn put(&self, key: u64, entry: Entry) {
        self.table.write(self.address(key), entry.pack());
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

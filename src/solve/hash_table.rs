//! A hash table that threads share without a lock, by Hyatt and Mann's XOR trick.
//!
//! A slot holds a value, and its key XOR that value. If two threads write at once, the slot may get
//! one word from each, and their XOR is then no one's key. A new entry replaces the old one.

use std::collections::TryReserveError;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Where an entry goes, and what tells it from others there.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    /// The slot, as a fraction of the table in units of 2^-64.
    pub(crate) place: u64,
    pub(crate) key: u64,
}

/// Values are never 0, which marks an empty slot.
#[derive(Default)]
pub(crate) struct HashTable(Vec<Slot>);

#[derive(Default)]
struct Slot {
    check: AtomicU64,
    value: AtomicU64,
}

/// A slot that has been fetched and not yet compared, so that other work can hide the cache miss.
#[derive(Default)]
pub(crate) struct Reading {
    expected: u64,
    value: u64,
}

impl Reading {
    #[inline(always)]
    pub(crate) fn value(self) -> Option<u64> {
        (self.expected == self.value && self.value != 0).then_some(self.value)
    }
}

impl HashTable {
    pub(crate) fn new(bytes: usize) -> Result<HashTable, TryReserveError> {
        let (mut slots, length) = (Vec::new(), (bytes / size_of::<Slot>()).max(1));
        slots.try_reserve_exact(length)?;
        slots.resize_with(length, Slot::default);
        Ok(HashTable(slots))
    }

    #[inline(always)]
    fn slot(&self, address: Address) -> Option<&Slot> {
        self.0.get(((u128::from(address.place) * self.0.len() as u128) >> 64) as usize)
    }

    #[inline(always)]
    pub(crate) fn read(&self, address: Address) -> Reading {
        let Some(Slot { check, value }) = self.slot(address) else { return Reading::default() };
        Reading { expected: check.load(Relaxed) ^ address.key, value: value.load(Relaxed) }
    }

    #[inline(always)]
    pub(crate) fn write(&self, address: Address, value: u64) {
        if let Some(slot) = self.slot(address) {
            slot.value.store(value, Relaxed);
            slot.check.store(address.key ^ value, Relaxed);
        }
    }

    /// Drops every value that `keep` refuses.
    pub(crate) fn retain(&mut self, keep: impl Fn(u64) -> bool) {
        for slot in &mut self.0 {
            if !keep(*slot.value.get_mut()) {
                *slot = Slot::default();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_torn_between_two_writers_matches_neither_key() {
        let table = HashTable::new(0).unwrap();
        let [first, second] = [0x1234, 0xabcd].map(|key| Address { place: 0, key });
        table.write(first, 7);
        assert_eq!((table.read(first).value(), table.read(second).value()), (Some(7), None));
        table.write(second, 9);
        table.0[0].value.store(7, Relaxed);
        assert_eq!((table.read(first).value(), table.read(second).value()), (None, None));
    }
}

//! What small searches have learnt about positions at clock 0, for later ones to start from.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::proof::Key;

/// A table that threads share without a lock. A new entry replaces the one in its place.
pub(super) struct Memo(Vec<Entry>);

/// `check` is mixed with `value`, so an entry that two threads wrote at once matches no key.
#[derive(Default)]
struct Entry {
    check: AtomicU64,
    value: AtomicU64,
}

/// An entry that has been fetched, and not yet compared with its key.
pub(super) struct Reading {
    difference: u64,
    value: u64,
}

impl Reading {
    #[inline(always)]
    pub(super) fn value(self) -> Option<[u32; 2]> {
        let is_match = self.difference == self.value && self.value != 0;
        is_match.then_some([(self.value >> 32) as u32, self.value as u32])
    }
}

impl Memo {
    pub(super) fn new(bytes: usize) -> Memo {
        let entries = (bytes / size_of::<Entry>()).clamp(1, u32::MAX as usize);
        Memo(std::iter::repeat_with(Entry::default).take(entries).collect())
    }

    #[inline(always)]
    fn entry(&self, Key([a, b, place]): Key) -> (&Entry, u64) {
        let place = (u64::from(place) * self.0.len() as u64) >> 32;
        (&self.0[place as usize], u64::from(a) << 32 | u64::from(b))
    }

    #[inline(always)]
    pub(super) fn read(&self, key: Key) -> Reading {
        let (entry, check) = self.entry(key);
        Reading { difference: entry.check.load(Relaxed) ^ check, value: entry.value.load(Relaxed) }
    }

    pub(super) fn set(&self, key: Key, [high, low]: [u32; 2]) {
        let ((entry, check), value) = (self.entry(key), u64::from(high) << 32 | u64::from(low));
        entry.value.store(value, Relaxed);
        entry.check.store(check ^ value, Relaxed);
    }

    /// Drops every entry that `keep` refuses.
    pub(super) fn retain(&mut self, keep: impl Fn([u32; 2]) -> bool) {
        for entry in &mut self.0 {
            let value = *entry.value.get_mut();
            if !keep([(value >> 32) as u32, value as u32]) {
                *entry = Entry::default();
            }
        }
    }
}

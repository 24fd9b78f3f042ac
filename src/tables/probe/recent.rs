//! Remembers recent results. An engine comes to a position many times, and neighbouring positions
//! share much of their searches.
//!
//! An entry is one word that holds the whole position and its result. So no two positions can be
//! confused, and no lock is needed. Yet passing entries from core to core costs more than it saves, so
//! each thread keeps to a *part* of its own, for as long as there are enough.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use antitb_rules::{Color, Wdl};

use crate::index::Key;

/// A larger part would fall out of the processor's cache, and cost more time than they save.
const PART_BYTES: usize = 256 << 10;
const MOST_PARTS: usize = 16;
/// The entries take at most one part in so many of the budget.
const SHARE: usize = 32;
/// No key uses its top byte. That has the result in its low three bits, and then the side to move.
const RESULT_SHIFT: u32 = 56;
const TURN_SHIFT: u32 = 59;

static THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static THREAD_NUMBER: usize = THREADS.fetch_add(1, Relaxed);
}

/// The number of a table, in the top two bits of each byte, which no square uses.
#[derive(Clone, Copy)]
pub(super) struct TableTag(u64);

impl TableTag {
    pub(super) fn new(number: u16) -> TableTag {
        TableTag((0..8).map(|byte| u64::from(number >> (2 * byte) & 3) << (8 * byte + 6)).sum())
    }
}

/// A position of any table. It is never 0, as an empty entry is, because its men stand apart.
#[derive(Clone, Copy)]
pub(super) struct Identity(u64);

impl Identity {
    #[inline(always)]
    pub(super) fn new(table: TableTag, key: Key, turn: Color) -> Identity {
        Identity(table.0 | key | (turn as u64) << TURN_SHIFT)
    }

    /// Multiplying by a large odd number stirs every square into the top bits.
    #[inline(always)]
    pub(super) fn hash(self) -> u32 {
        ((self.0 ^ self.0 >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }
}

pub(super) struct Recent {
    entries: Box<[AtomicU64]>,
    /// A power of two.
    parts: usize,
    entries_in_part: usize,
}

/// Where the result of one position is kept.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a>(&'a AtomicU64, Identity);

impl Recent {
    /// Takes its share of a budget. The system supplies the memory only as it comes into use.
    pub(super) fn within(budget: usize) -> Recent {
        let parts = 1 << (budget / SHARE / PART_BYTES).clamp(1, MOST_PARTS).ilog2();
        let entries_in_part = (budget / SHARE).min(PART_BYTES) / size_of::<u64>();
        let entries = vec![0; parts * entries_in_part].into_iter().map(AtomicU64::new).collect();
        Recent { entries, parts, entries_in_part }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.entries)
    }

    /// There is none without memory.
    #[inline(always)]
    pub(super) fn entry(&self, position: Identity) -> Option<Entry<'_>> {
        let part = THREAD_NUMBER.with(|number| number & (self.parts - 1));
        let within = (u64::from(position.hash()) * self.entries_in_part as u64) >> 32;
        Some(Entry(self.entries.get(part * self.entries_in_part + within as usize)?, position))
    }
}

impl Entry<'_> {
    #[inline(always)]
    pub(super) fn get(self) -> Option<Wdl> {
        let Entry(word, Identity(position)) = self;
        // Any bit that differs lands above those of the result.
        let result = (word.load(Relaxed) ^ position).rotate_right(RESULT_SHIFT);
        Wdl::ALL.get(usize::try_from(result).ok()?).copied()
    }

    #[inline(always)]
    pub(super) fn set(self, wdl: Wdl) {
        let Entry(word, Identity(position)) = self;
        word.store(position | (wdl.index() as u64) << RESULT_SHIFT, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_answers_only_for_its_own_table_squares_and_turn() {
        let recent = Recent::within(SHARE * size_of::<u64>());
        let (table, key) = (0x5a5a, 0x003f_0001_3e20_0b07);
        let entry = |table, key, turn| {
            recent.entry(Identity::new(TableTag::new(table), key, turn)).unwrap()
        };
        assert_eq!(entry(0, 1, Color::White).get(), None);
        for wdl in Wdl::ALL {
            entry(table, key, Color::White).set(wdl);
            assert_eq!(entry(table, key, Color::White).get(), Some(wdl));
            assert_eq!(entry(table, key, Color::Black).get(), None);
            for bit in 0..16 {
                assert_eq!(entry(table ^ 1 << bit, key, Color::White).get(), None);
            }
            for bit in (0..56).filter(|bit| bit % 8 < 6) {
                assert_eq!(entry(table, key ^ 1 << bit, Color::White).get(), None);
            }
        }
    }
}

//! Remembers recent results. An engine comes to a position many times, and neighbouring positions
//! share much of their searches.
//!
//! An entry is one word that holds the whole position and its result. So no two positions can be
//! confused, and threads share the entries without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_rules::{Color, Wdl};

use crate::index::Key;

/// More entries would fall out of the processor's cache, and cost more time than they save.
const MOST_BYTES: usize = 256 << 10;
/// The entries take at most one part in so many of the budget.
const SHARE: usize = 32;
/// No key uses its top byte. That has the result in its low three bits, and then the side to move.
const RESULT_SHIFT: u32 = 56;
const TURN_SHIFT: u32 = 59;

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

pub(super) struct Recent(Box<[AtomicU64]>);

impl Recent {
    /// Takes its share of a budget. The system supplies the memory only as it comes into use.
    pub(super) fn within(budget: usize) -> Recent {
        let entries = (budget / SHARE).min(MOST_BYTES) / size_of::<u64>();
        Recent(vec![0; entries].into_iter().map(AtomicU64::new).collect())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    #[inline(always)]
    fn entry(&self, position: Identity) -> Option<&AtomicU64> {
        self.0.get(((u64::from(position.hash()) * self.0.len() as u64) >> 32) as usize)
    }

    #[inline(always)]
    pub(super) fn get(&self, position: Identity) -> Option<Wdl> {
        // Any bit that differs lands above those of the result.
        let result = (self.entry(position)?.load(Relaxed) ^ position.0).rotate_right(RESULT_SHIFT);
        Wdl::ALL.get(usize::try_from(result).ok()?).copied()
    }

    #[inline(always)]
    pub(super) fn set(&self, position: Identity, wdl: Wdl) {
        if let Some(entry) = self.entry(position) {
            entry.store(position.0 | (wdl.index() as u64) << RESULT_SHIFT, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_answers_only_for_its_own_table_squares_and_turn() {
        let recent = Recent::within(SHARE * size_of::<u64>());
        let (table, key) = (0x5a5a, 0x003f_0001_3e20_0b07);
        let identity = |table, key, turn| Identity::new(TableTag::new(table), key, turn);
        assert_eq!(recent.get(identity(0, 1, Color::White)), None);
        for wdl in Wdl::ALL {
            recent.set(identity(table, key, Color::White), wdl);
            assert_eq!(recent.get(identity(table, key, Color::White)), Some(wdl));
            assert_eq!(recent.get(identity(table, key, Color::Black)), None);
            for bit in 0..16 {
                assert_eq!(recent.get(identity(table ^ 1 << bit, key, Color::White)), None);
            }
            for bit in (0..56).filter(|bit| bit % 8 < 6) {
                assert_eq!(recent.get(identity(table, key ^ 1 << bit, Color::White)), None);
            }
        }
    }
}
